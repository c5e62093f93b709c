version: 1
name: roll-back-replacement
summary: Take a half-finished replacement back, and keep the old object
safety: review
evidence: provider
description: >
  An `up` made the new object, and stopped before it deleted the old one, which may be the only
  one with the data. This makes the old copy the live one again, and forgets the new one.
risk: The new object stays in the cloud, untracked. If the program still asks for the replacement, the next `up` makes it again, and deletes the old object.
advice: Take the change back in the program, and run `stackmend check --run-preview --gate` before the next `up`.
references:
  - https://github.com/pulumi/pulumi/issues/2948
needs-target: true
rules:
  - match: {where: "@.delete == true"}
    steps:
      - roll-back: {}
tests:
  - name: keeps the old copy, and what depends on the URN
    before:
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x", id: old, custom: true, delete: true}
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x", id: new, custom: true}
      - {type: "a:b:C", dependencies: ["urn:pulumi:dev::test::a:b:C::x"]}
    after: [{delete: null}, deleted, {}]
  - name: leaves an old copy without a live one alone
    before: {type: "a:b:C", delete: true}
