version: 1
name: forget-removed-type
summary: Forget resources of a type that their provider no longer has
safety: review
evidence: source
description: >
  A new version of the provider dropped the type, so it can neither read nor delete
  these resources. This forgets them, and drops the dependencies on them.
risk: Whatever they made stays in the cloud, untracked.
advice: To delete the objects too, pin the provider's old version and remove them with that.
references:
  - https://github.com/pulumi/pulumi-eks/issues/1547
needs-target: true
rules:
  - match: {where: "@.custom == true"}
    steps:
      - delete: {detach: true}
tests:
  - name: forgets it
    before: {type: "aws:opsworks/stack:Stack"}
    after: [deleted]
  - name: leaves a component alone
    before: {type: "my:app:Site", custom: false}
