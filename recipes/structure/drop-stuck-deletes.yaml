version: 1
name: drop-stuck-deletes
summary: Forget what an unfinished replacement left marked `delete` or `pendingReplacement`
safety: review
evidence: provider
description: >
  Every `up` tries to finish a replacement's delete, and fails; or a copy marked for
  deletion has the live resource's id, so that finishing would delete the live object.
  This forgets those leftovers. Live copies stay.
risk: An old object that still exists stays in the cloud, untracked.
advice: Delete by hand any old object that still exists.
references:
  - https://github.com/pulumi/pulumi/issues/2948
  - https://github.com/pulumi/pulumi/issues/12077
  - https://github.com/pulumi/pulumi-azure-native/issues/4824
suggest: false
expect-creates: true
rules:
  - match: {where: "@.delete == true || @.pendingReplacement == true"}
    steps:
      - delete: {detach: true, protected: true}
tests:
  - name: forgets the old copy and keeps the live one
    before:
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x"}
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x", delete: true}
      - {type: "a:b:C", dependencies: ["urn:pulumi:dev::test::a:b:C::x"]}
    after: [{}, deleted, {}]
  - name: leaves a flag that is false alone
    before: {type: "a:b:C", delete: false}
