version: 1
name: random-string-schema-version
summary: Record schema version 1 for a `RandomString` that has none
safety: review
evidence: source
description: >
  An old `RandomString` has no schema version in `__meta`. random 4.11 reads that as 0,
  for which it has no upgrade; the version that it has is 1.
risk: None is known; later versions of the provider make the same assumption.
advice: Upgrade the provider, which then needs no edit.
references:
  - https://github.com/pulumi/pulumi-random/issues/272
symptom:
  error:
    - pattern: expecting an implementation for version 0 upgrade
      sample: however Terraform was expecting an implementation for version 0 upgrade.
      provider: random
      on: all
rules:
  - match: {type: "random:index/randomString:RandomString", where: "!search(@.outputs.__meta, 'schema_version')"}
    use: set-schema-version
    with: {to: "1"}
tests:
  - name: records the version
    before: {type: "random:index/randomString:RandomString", outputs: {length: 4}}
    after: {outputs: {length: 4, __meta: '{"schema_version":"1"}'}}
  - name: leaves a recorded version alone
    before: {type: "random:index/randomString:RandomString", outputs: {__meta: '{"schema_version":"2"}'}}
