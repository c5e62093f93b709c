version: 1
name: untaint
summary: Take the `taint` mark off, so that the resource is not replaced
safety: review
evidence: provider
description: >
  `pulumi state taint` marked the resource, and the next `up` replaces it.
risk: Whoever marked it may have had a reason.
advice: "`pulumi state untaint` does the same as this."
references:
  - https://www.pulumi.com/docs/iac/cli/commands/pulumi_state_untaint/
needs-target: true
rules:
  - steps:
      - remove: $.taint
tests:
  - name: removes it
    before: {type: "a:b:C", taint: true}
    after: {taint: null}
  - name: leaves another resource alone
    before: {type: "a:b:C"}
