version: 1
name: adopt-pending-create
summary: Turn an interrupted create into a resource, given the id of the object that it made
safety: review
evidence: provider
description: >
  An update was `interrupted while creating` a resource, and the object exists in the
  cloud. Import would drop the record, and the next `up` would create a second one.
  This adds the resource with the id that you give; -t picks among several. On a live
  stack, a refresh of that resource follows the import; it is tried on a copy first.
risk: With another object's id, Pulumi will change or delete that object.
advice: Refresh the resource before any preview or `up`, which may otherwise replace it.
references:
  - https://github.com/pulumi/docs/issues/1017
params:
  id: {description: "The object's id, as `pulumi import` would take it.", pattern: ".+"}
rules:
  - steps:
      - adopt-pending: {id: "${id}"}
tests:
  - name: adds the resource
    set: {id: db-1}
    before: {type: "a:b:C"}
    deployment:
      pending_operations:
        - type: creating
          resource:
            {urn: "urn:pulumi:dev::test::a:b:C::db", type: "a:b:C", custom: true, provider: "urn:pulumi:dev::test::pulumi:providers:a::default::p"}
    after: [{}, {urn: "urn:pulumi:dev::test::a:b:C::db", id: db-1}]
    deployment-after: {pending_operations: null}
  - name: leaves a pending update alone
    set: {id: db-1}
    before: {type: "a:b:C"}
    deployment:
      pending_operations: [{type: updating, resource: {urn: "urn:pulumi:dev::test::a:b:C::r1", type: "a:b:C", custom: true, id: id-1}}]
