version: 1
name: set-missing-output
summary: Store an output that the provider never read, with the value that you see in the cloud
safety: review
evidence: inferred
description: >
  An import or a refresh left an output out, so the provider takes its own default, or the
  program's value, for a change. This stores the value. An output that has one stays as it is.
risk: If the cloud has another value, the state hides that from every later preview.
advice: Read the value in the cloud, and not in the preview. A later refresh may drop it again.
references:
  - https://github.com/pulumi/pulumi-gitlab/issues/1162
needs-target: true
params:
  key: {description: "The output's name."}
  value: {description: "The text that the cloud has for it."}
rules:
  - match: {where: "@.custom == true && (!@.outputs['${key}'] || @.outputs['${key}'] == null || @.outputs['${key}'] == '')"}
    steps:
      - set: {path: "$.outputs['${key}']", value: "${value}"}
tests:
  - name: stores it
    set: {key: level, value: high}
    before: {type: "a:b:C", outputs: {name: x}}
    after: {outputs: {name: x, level: high}}
  - name: leaves a stored value alone
    set: {key: level, value: high}
    before: {type: "a:b:C", outputs: {level: low}}
