version: 1
name: cloudflare-list-items
summary: Give a `List`'s items the shape of cloudflare 6
safety: review
evidence: source
description: >
  cloudflare 5 kept each item of a `List` under `value`. Version 6 does not look there, so
  all items seem equal to it.

  This moves `ip`, `asn`, and the one hostname or redirect up, as the provider's own
  migration does.
risk: cloudflare 5 cannot read the result.
advice: Upgrade to the latest cloudflare 6 (the report names 6.16.0), which needs no edit.
references:
  - https://github.com/pulumi/pulumi-cloudflare/issues/1549
symptom:
  error:
    - pattern: AttributeName\(\W*items\W*\).{0,10}Duplicate Set Element
      sample: '[AttributeName("items")] Duplicate Set Element: This attribute contains duplicate values'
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
tests:
  - name: moves each value up
    before:
      type: "cloudflare:index/list:List"
      outputs: {items: [{value: {ip: 192.0.2.1, asn: null, hostnames: []}}, {comment: c, value: {hostnames: [{urlHostname: h}]}}]}
    after:
      outputs: {items: [{ip: 192.0.2.1}, {comment: c, hostname: {urlHostname: h}}]}
  - name: leaves the new shape alone
    before: {type: "cloudflare:index/list:List", outputs: {items: [{ip: 192.0.2.1}]}}
