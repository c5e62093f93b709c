version: 1
name: lift-deletion-protection
summary: Turn a provider's own delete guard off in the state
safety: review
evidence: source
description: >
  The provider itself refuses the delete, because the state has `deletionProtection: true`
  or `deletionPolicy: PREVENT`. A guard that the cloud enforces is another matter, and no
  edit lifts it.
risk: The next `up` or `destroy` deletes the object, with all that it holds.
advice: Turn the guard off in the program and run `up`, before you remove the resource. Edit the state only where that cannot be done.
references:
  - https://github.com/pulumi/pulumi-gcp/issues/1394
  - https://github.com/pulumi/pulumi-gcp/issues/3818
needs-target: true
symptom:
  error:
    - pattern: 'deletion_protection(?: is set to true|=false)'
      sample: Cannot destroy cluster because deletion_protection is set to true. Set it to false to proceed with cluster deletion.
    - pattern: 'deletion_policy(?: is set to PREVENT|=\S?DELETE)'
      sample: Cannot destroy project as deletion_policy is set to PREVENT.
rules:
  - match: {where: "@.outputs.deletionProtection == true"}
    steps:
      - set: {path: "$['inputs','outputs'].deletionProtection", value: false}
        only: boolean
  - match: {where: "@.outputs.deletionPolicy == 'PREVENT'"}
    steps:
      - set: {path: "$['inputs','outputs'].deletionPolicy", value: DELETE}
        only: string
tests:
  - name: lifts both guards
    before: [{type: "gcp:a:B", outputs: {deletionProtection: true}}, {type: "gcp:a:C", outputs: {deletionPolicy: PREVENT}}]
    after: [{outputs: {deletionProtection: false}}, {outputs: {deletionPolicy: DELETE}}]
  - name: leaves an object that is to be abandoned alone
    before: {type: "gcp:a:C", outputs: {deletionPolicy: ABANDON}}
