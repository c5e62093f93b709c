version: 1
name: forget-gone-resource
summary: Forget a resource whose cloud object is gone
safety: review
evidence: provider
description: >
  The object was deleted outside Pulumi, and the provider fails on it instead of
  noticing. This forgets the resource, and drops the dependencies on it.
risk: If the object does exist, as when the credentials are for another account or region, it stays in the cloud, untracked.
advice: If the program still declares it, the next `up` creates it again, empty.
references:
  - https://github.com/sst/sst/issues/3929
needs-target: true
expect-creates: true
rules:
  - match: {where: "@.custom == true"}
    steps:
      - delete: {detach: true}
tests:
  - name: forgets it, and keeps what depended on it
    target: r1
    before: [{type: "a:b:C"}, {type: "a:b:D", dependencies: ["urn:pulumi:dev::test::a:b:C::r1"]}]
    after: [deleted, {dependencies: []}]
  - name: leaves a component alone
    before: {type: "my:app:Site", custom: false}
