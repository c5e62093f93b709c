version: 1
name: cloudflare-list-items
summary: Give a `List`'s items the shape of cloudflare 6
safety: review
evidence: source
description: >
  cloudflare 5 kept each item of a `List` under `value`. Version 6 does not look there, so
  all items seem equal to it.

  This moves `ip`, `asn`, and the one hostname or redirect up, as the provider's own
  migration does. A redirect's `enabled` and `disabled` become the booleans that version 6
  wants, which that migration leaves as they are.
risk: cloudflare 5 cannot read the result.
advice: Upgrade to the latest cloudflare 6 (the report names 6.16.0), which needs no edit for a list without redirects.
references:
  - https://github.com/pulumi/pulumi-cloudflare/issues/1549
symptom:
  error:
    - pattern: AttributeName\(\W*items\W*\).{0,10}Duplicate Set Element
      sample: '[AttributeName("items")] Duplicate Set Element: This attribute contains duplicate values'
      provider: cloudflare
      on: all
    - pattern: 'failed on property \W+(?:include_subdomains|subpath_matching|preserve_query_string|preserve_path_suffix)\W+ Expected a Boolean'
      sample: 'objectEncoder failed on property "redirect": objectEncoder failed on property "include_subdomains": Expected a Boolean'
      provider: cloudflare
      on: all
rules:
  - match: {type: "cloudflare:index/list:List"}
    steps:
      - each:
          path: $['inputs','outputs'].items[?is(@.value, 'object')]
          steps:
            - remove: $.value.*
              only: "null"
            - move: {from: $.value.ip, to: $.ip}
            - move: {from: $.value.asn, to: $.asn}
            - copy: {from: "$.value.hostnames[0]", to: $.hostname}
            - copy: {from: "$.value.redirects[0]", to: $.redirect}
            - remove: $.value
      - replace:
          path: &switches "$['inputs','outputs'].items[*].redirect['includeSubdomains','subpathMatching','preserveQueryString','preservePathSuffix']"
          pattern: ^enabled$
          with: "true"
      - replace: {path: *switches, pattern: ^disabled$, with: "false"}
      - convert: {path: *switches, to: boolean, empty: remove}
tests:
  - name: moves each value up
    before:
      type: "cloudflare:index/list:List"
      outputs: {items: [{value: {ip: 192.0.2.1, asn: null, hostnames: []}}, {comment: c, value: {hostnames: [{urlHostname: h}]}}]}
    after:
      outputs: {items: [{ip: 192.0.2.1}, {comment: c, hostname: {urlHostname: h}}]}
  - name: makes booleans of a redirect's switches
    before:
      type: "cloudflare:index/list:List"
      inputs: {items: [{redirect: {preserveQueryString: enabled}}]}
      outputs: {items: [{value: {redirects: [{sourceUrl: a, includeSubdomains: enabled, subpathMatching: disabled, preservePathSuffix: ""}]}}]}
    after:
      inputs: {items: [{redirect: {preserveQueryString: true}}]}
      outputs: {items: [{redirect: {sourceUrl: a, includeSubdomains: true, subpathMatching: false}}]}
  - name: leaves the new shape alone
    before: {type: "cloudflare:index/list:List", outputs: {items: [{ip: 192.0.2.1}, {redirect: {includeSubdomains: true}}]}}
