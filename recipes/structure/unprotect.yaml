version: 1
name: unprotect
summary: Take `protect` off a resource that is really meant to go
safety: review
evidence: provider
description: >
  `protect` in the state stops the delete, as it is meant to.
risk: The next `up` or `destroy` then deletes the cloud object, with all that it holds.
advice: If the resource was only renamed or moved, use `stackmend refactor` instead. `pulumi state unprotect` does the same as this.
references:
  - https://www.pulumi.com/docs/iac/concepts/options/protect/
needs-target: true
symptom:
  error:
    - pattern: because it is protected|marked for protection
      unless: unable to replace
      sample: resource "urn:pulumi:dev::shop::a:b:C::db" cannot be deleted because it is protected.
rules:
  - steps:
      - remove: $.protect
tests:
  - name: removes it
    before: {type: "a:b:C", protect: true}
    after: {protect: null}
  - name: leaves another resource alone
    before: {type: "a:b:C"}
