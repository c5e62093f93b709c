version: 1
name: clear-pending-operations
summary: Drop the record of operations that an interrupted update left pending
safety: review
evidence: source
description: >
  Pulumi says that `the current deployment has resource(s) with pending operations`:
  an update was interrupted, and did not learn how they ended. This drops the
  records, all of them or those of the targets, and names each pending create.
risk: If a pending create did finish, its object is untracked, and the next `up` makes a second one. Use `adopt-pending-create` for those.
advice: After the import, refresh those resources with `pulumi refresh --target URN`.
references:
  - https://github.com/pulumi/pulumi/issues/4265
suggest: false
rules:
  - steps:
      - clear-pending: {}
tests:
  - name: empties the list
    before: {type: "a:b:C"}
    deployment:
      pending_operations: [{type: creating, resource: {urn: "urn:pulumi:dev::test::a:b:C::new", type: "a:b:C", custom: true}}]
    deployment-after: {pending_operations: null}
  - name: leaves a pending replacement alone
    before: {type: "a:b:C", pendingReplacement: true}
