version: 1
name: cloudflare-v6
summary: Reshape the outputs of zones, rulesets and Access applications from cloudflare 5 to 6
safety: review
evidence: source
description: >
  After an upgrade to cloudflare 6, previews replace a zone, or fail to read the
  state with errors such as "objectEncoder failed on property" and "Expected an Object
  PropertyValue": the outputs still have version 5's shape.

  A zone's `zone` becomes `name`, `accountId` becomes `account.id`, and `plan` becomes
  `{id}`. A ruleset's `headers` become a map by name, and its comma-separated `rules`
  become lists. An Access application's `corsHeaders` leave their list, and `policies`
  become `{id}`. The shapes are read from the provider's own migrations and test states.
risk: Version 5 cannot read the result, so upgrade the program in the same step.
advice: From 6.16.0 the provider does all this itself; take that version if you can.
references:
  - https://github.com/pulumi/pulumi-cloudflare/issues/1164
  - https://github.com/pulumi/pulumi-cloudflare/issues/1213
  - https://github.com/pulumi/pulumi-cloudflare/issues/1284
  - https://github.com/pulumi/pulumi-cloudflare/issues/1306
# These shapes are healthy under version 5, and a state does not show which version the program has.
suggest: false
symptom:
  error:
    - pattern: 'failed on property \W+(?:headers|cors_headers|plan)\W+ Expected an Object'
      sample: 'objectEncoder failed on property "action_parameters": objectEncoder failed on property "headers": Expected an Object PropertyValue, found []'
      provider: cloudflare
      on: all
    - pattern: 'failed on property \W+rules\W+ encMap failed'
      sample: 'objectEncoder failed on property "action_parameters": objectEncoder failed on property "rules": encMap failed on {a,b}'
      provider: cloudflare
      on: all
    - pattern: 'failed on property \W+policies\W+ encList failed while encoding element \d+ \([^()]*\): Expected an Object'
      sample: 'objectEncoder failed on property "policies": encList failed while encoding element 0 ({p}): Expected an Object PropertyValue, found string'
      provider: cloudflare
      on: all
rules:
  - match: {type: "cloudflare:index/zone:Zone"}
    steps:
      - move: {from: $.outputs.zone, to: $.outputs.name}
      - move: {from: $.outputs.accountId, to: $.outputs.account.id}
      - wrap: {path: $.outputs.plan, key: id}
        only: string
  - match: {type: "cloudflare:index/ruleset:Ruleset"}
    steps:
      - each:
          path: $.outputs.rules[?is(@.actionParameters.headers, 'list') && length(@.actionParameters.headers) == 0]
          steps: [remove: $.actionParameters.headers]
      - list-to-map: {path: "$.outputs.rules[*].actionParameters.headers", key: name}
      - replace: {path: "$.outputs.rules[*].actionParameters.rules.*", pattern: '\s*,\s*', with: ","}
      - split: {path: "$.outputs.rules[*].actionParameters.rules.*", on: ","}
  - match:
      type:
        - "cloudflare:index/accessApplication:AccessApplication"
        - "cloudflare:index/zeroTrustAccessApplication:ZeroTrustAccessApplication"
    steps:
      - unwrap: $.outputs.corsHeaders
      - wrap: {path: "$.outputs.policies[*]", key: id}
        only: string
tests:
  - name: reshapes a zone
    before: {type: "cloudflare:index/zone:Zone", outputs: {zone: a.example, accountId: "1", plan: free}}
    after: {outputs: {name: a.example, account: {id: "1"}, plan: {id: free}}}
  - name: reshapes a ruleset
    before:
      type: "cloudflare:index/ruleset:Ruleset"
      outputs:
        rules:
          - actionParameters: {headers: [{name: X-A, operation: set, value: b}]}
          - actionParameters: {headers: [], rules: {set: "a, b"}}
    after:
      outputs:
        rules:
          - actionParameters: {headers: {X-A: {operation: set, value: b}}}
          - actionParameters: {rules: {set: [a, b]}}
  - name: reshapes an Access application
    before: {type: "cloudflare:index/accessApplication:AccessApplication", outputs: {corsHeaders: [{maxAge: 3}], policies: [p]}}
    after: {outputs: {corsHeaders: {maxAge: 3}, policies: [{id: p}]}}
  - name: leaves version 6 alone
    before:
      - {type: "cloudflare:index/zone:Zone", outputs: {name: a.example, account: {id: "1"}, plan: {id: free}}}
      - {type: "cloudflare:index/ruleset:Ruleset", outputs: {rules: [{actionParameters: {headers: {}, rules: {set: [a]}}}]}}
