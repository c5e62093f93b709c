version: 1
name: clear-init-errors
summary: Remove stored `initErrors`, which force an update on every run
safety: review
evidence: provider
description: >
  The resource was made and never became ready, so Pulumi updates it until it does.
risk: If the object is still unhealthy, Pulumi no longer retries or says so.
advice: Fix the object first. A refresh often clears the errors by itself.
references:
  - https://github.com/pulumi/pulumi/issues/3091
needs-target: true
rules:
  - steps:
      - remove: $.initErrors
tests:
  - name: removes it
    before: {type: "a:b:C", initErrors: [timed out]}
    after: {initErrors: null}
  - name: leaves another resource alone
    before: {type: "a:b:C"}
