version: 1
name: atlas-tags-to-maps
summary: Turn an AdvancedCluster's `tags` and `labels` from lists into maps
safety: review
evidence: inferred
description: >
  After a major upgrade of the mongodbatlas provider, it cannot read a cluster whose
  `tags` and `labels` are lists of `{key, value}`: it expects an object. This makes
  maps of them, and takes `connectionStrings` out of its list of one.

  The shapes are inferred from the provider's schemas before and after; the bug
  thread could not be read. Other properties may have changed shape too.
risk: The earlier provider cannot read the result, so upgrade the program in the same step.
advice: Write `tags` and `labels` as maps in the program, then refresh.
references:
  - https://github.com/pulumi/pulumi-mongodbatlas
suggest: false
rules:
  - match: {type: "mongodbatlas:index/advancedCluster:AdvancedCluster"}
    steps:
      - list-to-map: {path: "$['inputs','outputs']['tags','labels']", key: key, value: value}
      - unwrap: $.outputs.connectionStrings
tests:
  - name: makes maps
    before:
      type: "mongodbatlas:index/advancedCluster:AdvancedCluster"
      inputs: {tags: [{key: env, value: prod}]}
      outputs: {tags: [{key: env, value: prod}], labels: [], connectionStrings: [{standard: s}]}
    after:
      inputs: {tags: {env: prod}}
      outputs: {tags: {env: prod}, labels: {}, connectionStrings: {standard: s}}
  - name: leaves the older Cluster type alone
    before: {type: "mongodbatlas:index/cluster:Cluster", outputs: {tags: [{key: env, value: prod}]}}
