version: 1
name: drop-raw-state-delta
summary: Remove the `__pulumi_raw_state_delta` that a bridged provider cannot apply
safety: review
evidence: source
description: >
  A bridged provider (aws, gcp, cloudflare and others) panics with `Failed to recover
  raw state` and `"__pulumi_raw_state_delta" does not apply cleanly to the resource
  state`. The key describes the outputs' shape, and no longer fits them. Once it is
  removed, the provider rebuilds it.

  This does not cure `failed recovering value for turnaround check`, which is about a
  new delta that is not in the state yet.
risk: Without the delta the provider reads the outputs the older way, which can show small diffs once.
advice: Refresh the resource, and upgrade the provider; newer ones fall back by themselves.
references:
  - https://github.com/pulumi/pulumi-terraform-bridge/issues/3225
  - https://github.com/pulumi/pulumi-terraform-bridge/pull/3612
needs-target: true
symptom:
  error:
    - pattern: __pulumi_raw_state_delta\S? does not apply|(?i:failed to recover raw state)
      unless: turnaround check
      sample: 'Data integrity error: "__pulumi_raw_state_delta" does not apply cleanly to the resource state' 
rules:
  - steps:
      - remove: $.outputs.__pulumi_raw_state_delta
tests:
  - name: removes only the target's delta
    target: r1
    before:
      - {type: "gcp:bigquery/table:Table", outputs: {__meta: "{}", __pulumi_raw_state_delta: {obj: {}}}}
      - {type: "gcp:bigquery/table:Table", outputs: {__pulumi_raw_state_delta: {obj: {}}}}
    after: {outputs: {__meta: "{}"}}
  - name: leaves other bookkeeping alone
    target: r1
    before: {type: "gcp:bigquery/table:Table", outputs: {__meta: "{}"}}
