version: 1
name: rds-legacy-name
summary: Remove an RDS instance's old `name` output where it repeats `dbName`
safety: review
evidence: source
description: >
  aws 6 replaced an instance's `name` with `dbName`. A state from aws 5 has both,
  and the preview plans to replace the database over `name`. This removes
  `outputs.name` where it equals `dbName`.

  A state so old that it has only `name` is left alone. There, move it:
  `-e 'move: {from: $.outputs.name, to: $.outputs.dbName}'`.
risk: It is for aws 6 and later, with `dbName` in the program. On aws 5 a program that sets `name` then replaces the database.
advice: Use `dbName` in the program, take the latest aws 6, and give the instance `protect` before you preview.
references:
  - https://github.com/pulumi/pulumi-aws/issues/2682
suggest: false
rules:
  - match: {type: ["aws:rds/instance:Instance", "aws:index/dbInstance:DbInstance"], where: "@.outputs.name == @.outputs.dbName"}
    steps:
      - remove: $.outputs.name
tests:
  - name: removes the repeated name
    before: {type: "aws:rds/instance:Instance", outputs: {name: shop, dbName: shop}}
    after: {outputs: {dbName: shop}}
  - name: keeps a name that differs
    before: {type: "aws:rds/instance:Instance", outputs: {name: old, dbName: shop}}
