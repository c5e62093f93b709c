version: 1
name: name-final-snapshot
summary: Name the last snapshot of an RDS, DocumentDB, Neptune or Redshift database, without which it cannot be deleted
safety: review
evidence: inferred
description: >
  The delete uses the stored settings, which ask for a final snapshot and give it no
  name. This names it, so that the data outlives the database.
risk: The next `up` or `destroy` deletes the database. The snapshot stays, and is billed.
advice: Set `finalSnapshotIdentifier` in the program and run `up` before you remove the database, which needs no edit.
references:
  - https://github.com/pulumi/pulumi-aws/issues/2020
needs-target: true
params:
  name: {description: "A name that no snapshot has yet: a letter, then letters, digits and hyphens."}
symptom:
  error:
    - pattern: (?i)final_?snapshot_?identifier is required when
      sample: final_snapshot_identifier is required when skip_final_snapshot is false
      provider: aws
rules:
  - match:
      type: ["aws:rds/cluster:Cluster", "aws:rds/instance:Instance", "aws:docdb/cluster:Cluster", "aws:neptune/cluster:Cluster", "aws:redshift/cluster:Cluster"]
      where: "@.outputs.skipFinalSnapshot != true"
    steps:
      - set: {path: $.outputs.finalSnapshotIdentifier, value: "${name}"}
tests:
  - name: names it
    set: {name: last}
    before: {type: "aws:rds/cluster:Cluster", outputs: {skipFinalSnapshot: false}}
    after: {outputs: {skipFinalSnapshot: false, finalSnapshotIdentifier: last}}
  - name: names it for DocumentDB, Neptune and Redshift
    set: {name: last}
    before:
      - {type: "aws:docdb/cluster:Cluster", outputs: {}}
      - {type: "aws:neptune/cluster:Cluster", outputs: {}}
      - {type: "aws:redshift/cluster:Cluster", outputs: {}}
    after: [&named {outputs: {finalSnapshotIdentifier: last}}, *named, *named]
  - name: leaves a database alone that is to have none
    set: {name: last}
    before: {type: "aws:rds/instance:Instance", outputs: {skipFinalSnapshot: true}}
