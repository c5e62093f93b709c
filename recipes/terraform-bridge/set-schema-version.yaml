version: 1
name: set-schema-version
summary: Set the Terraform schema version that a resource's `__meta` records
safety: review
description: >
  A bridged provider says `State version 2 is greater than schema version 1` after a
  downgrade, or runs a state migration that does not fit. The version is a quoted
  number inside the JSON string `outputs.__meta`; the rest of that string is kept.
risk: Only the number changes. If the outputs do not have that version's shape, the provider misreads them or migrates them twice.
advice: Prefer the provider version that wrote the state. Otherwise refresh straight after the import.
references:
  - https://github.com/pulumi/pulumi-azure/issues/2134
  - https://github.com/pulumi/pulumi-cloudflare/issues/1156
needs-target: true
params:
  to: {description: "The schema version that the provider expects.", pattern: "[0-9]+"}
rules:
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
  - name: makes up no __meta
    target: r1
    set: {to: 1}
    before: {type: "azure:storage/account:Account", outputs: {name: a}}
