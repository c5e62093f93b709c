version: 1
name: replace-text
summary: Replace a literal text wherever it stands, such as an account id
safety: review
evidence: source
description: >
  This replaces `from` with `to` in ids, in the values of inputs and outputs, in the keys
  of their maps, and inside secrets. URNs stay; `rename` changes those.

  `stackmend find TEXT` shows the places first. A text that is given with `--set-file`
  is a secret: it is never shown, and what it goes into becomes a secret.
risk: Only the state changes. If the cloud and the program do not have the new text too, the next `up` changes or replaces resources.
advice: Preview before the next `up`.
references:
  - https://www.pulumi.com/docs/iac/cli/commands/pulumi_stack_export/
params:
  from: {description: "The text that is there."}
  to: {description: "What takes its place."}
rules:
  - steps:
      - replace-text: {path: "$['inputs','outputs']", old: "${from}", new: "${to}"}
  - match: {where: "!search(@.type, '^pulumi:providers:')"}
    steps:
      - replace-text: {path: "$['id','importID']", old: "${from}", new: "${to}"}
tests:
  - name: replaces in ids, values and keys
    set: {from: "111", to: "222"}
    before: {type: "a:b:C", id: a/111, outputs: {arn: "x:111:y", grants: {"111": read}, size: 111}}
    after: {id: a/222, outputs: {arn: "x:222:y", grants: {"222": read}, size: 111}}
  - name: takes the text literally
    set: {from: a.c, to: x}
    before: {type: "a:b:C", outputs: {name: abc}}
