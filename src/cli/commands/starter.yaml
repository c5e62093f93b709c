# Try it:   stackmend recipes test NAME.yaml
# Use it:   stackmend apply state.json -r NAME.yaml --dry-run
# Editors:  stackmend recipes schema
version: 1
name: "NAME"
summary: Say in one line what this repairs
risk: Say what can go wrong, and how to tell.
rules:
  # Every key of `match` must hold. Others: name, urn, id, provider-version.
  - match:
      type: "example:storage:Bucket"
      where: "@.outputs.legacyField"
    # `$` is the resource; `stackmend show state.json RESOURCE` lists its paths.
    # Most providers compare the program with `outputs`. If the resource has
    # `outputs.__inputs`, they compare with that: edit it together with `inputs`.
    steps:
      - move: {from: $.outputs.legacyField, to: $.outputs.newField}
tests:
  - name: renames the field
    before: {type: "example:storage/bucket:Bucket", outputs: {legacyField: a}}
    after: {outputs: {newField: a}}
  # With no `after`, nothing may change.
  - name: leaves a healthy bucket alone
    before: {type: "example:storage/bucket:Bucket", outputs: {newField: a}}
