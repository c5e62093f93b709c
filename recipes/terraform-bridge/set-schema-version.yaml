version: 1
name: set-schema-version
summary: Set the Terraform schema version that a resource's `__meta` records
safety: review
evidence: provider
description: >
  The schema version that the state records is missing, or is not one that this
  provider can read, as after a downgrade.

  The version is a quoted number inside the JSON string `outputs.__meta`. The rest of
  that string is kept, and a resource without one gets it.
risk: Only the number changes. If the outputs do not have that version's shape, the provider misreads them or migrates them twice.
advice: Prefer the provider version that wrote the state. Otherwise refresh straight after the import.
references:
  - https://github.com/pulumi/pulumi-azure/issues/2134
  - https://github.com/pulumi/pulumi-cloudflare/issues/1156
needs-target: true
params:
  to: {description: "The schema version that the provider expects.", pattern: "[0-9]+"}
symptom:
  error:
    - pattern: cannot be downgraded from resource schema version \d+ to (?<to>\d+)
      sample: was created by a newer provider version  and cannot be downgraded from resource schema version 9 to 1. Please upgrade the provider
    - pattern: State version \d+ is greater than schema version (?<to>\d+)
      sample: State version 2 is greater than schema version 1 for resource azurerm_storage_account
    - pattern: expecting an implementation for version 0 upgrade
      sample: Terraform was expecting an implementation for version 0 upgrade.
rules:
  - match: {where: "@.custom == true && @.outputs && !@.outputs.__meta"}
    steps:
      - set: {path: $.outputs.__meta, value: "{}"}
  - steps:
      - json:
          path: $.outputs.__meta
          steps: [set: {path: $.schema_version, value: "${to}"}]
tests:
  - name: changes the version and keeps the timeouts
    target: r1
    set: {to: 1}
    before: {type: "azure:storage/account:Account", outputs: {__meta: '{"e2bf":{"create":3600000000000},"schema_version":"2"}'}}
    after: {outputs: {__meta: '{"e2bf":{"create":3600000000000},"schema_version":"1"}'}}
  - name: creates a missing __meta
    set: {to: 1}
    before: {type: "azure:storage/account:Account", outputs: {name: a}}
    after: {outputs: {name: a, __meta: '{"schema_version":"1"}'}}
  - name: leaves a component alone
    set: {to: 1}
    before: {type: "my:app:Site", custom: false, outputs: {name: a}}
