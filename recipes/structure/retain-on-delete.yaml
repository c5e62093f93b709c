version: 1
name: retain-on-delete
summary: Set `retainOnDelete` without a deployment
safety: review
evidence: source
description: >
  A resource must leave the stack and stay in the cloud, but the program no longer
  runs or no longer declares it, so the option cannot be set there. This sets the flag
  in the state; a delete then only forgets the resource.
risk: After a delete the object stays in the cloud, untracked. An `up` of a program that declares it without the option clears the flag.
advice: If the program still declares the resource, set the option there too.
references:
  - https://github.com/pulumi/pulumi/issues/17324
needs-target: true
rules:
  - match: {where: "@.custom == true"}
    steps:
      - set: {path: $.retainOnDelete, value: true}
tests:
  - name: sets the flag on the target only
    target: r1
    before: [{type: "a:b:C"}, {type: "a:b:C"}]
    after: [{retainOnDelete: true}, {}]
  - name: leaves a component alone
    target: r1
    before: {type: "a:b:Component", custom: false}
