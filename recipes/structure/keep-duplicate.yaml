version: 1
name: keep-duplicate
summary: Of a URN's live copies that differ, keep one
safety: review
evidence: source
description: >
  Pulumi refuses the stack with `duplicate resource (not marked for deletion)`, and
  the copies differ. `stackmend show STATE URN` prints them in order.
risk: If a dropped copy names another cloud object, Pulumi no longer tracks that object.
advice: Refresh the resource, and look in the cloud for what the other copies named.
references:
  - https://github.com/pulumi/pulumi/issues/10950
needs-target: true
params:
  copy: {description: "The number of the live copy to keep, from 1.", pattern: "[0-9]+"}
rules:
  - steps:
      - keep-copy: "${copy}"
tests:
  - name: keeps the second copy
    target: x
    set: {copy: 2}
    before:
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x"}
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x"}
    after: [deleted, {}]
  - name: does not count a copy that is marked for deletion
    target: x
    set: {copy: 1}
    before:
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x"}
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x", delete: true}
