version: 1
name: azuread-client-id
summary: Copy `applicationId` to the `clientId` that azuread 6 reads
safety: review
evidence: source
description: >
  After an upgrade from an early azuread 5, an application's `clientId` is undefined in the
  program, since the state has it only as `applicationId`.
risk: None is known; later versions of the provider make the same copy.
advice: Upgrade the provider, or refresh, and no edit is needed.
references:
  - https://github.com/pulumi/pulumi-azuread/issues/2368
suggest: false
rules:
  - match:
      type: ["azuread:index/application:Application", "azuread:index/servicePrincipal:ServicePrincipal"]
      where: "exposed(@.outputs.applicationId) && (!@.outputs.clientId || @.outputs.clientId == '')"
    steps:
      - copy: {from: $.outputs.applicationId, to: $.outputs.clientId}
tests:
  - name: copies it
    before: {type: "azuread:index/application:Application", outputs: {applicationId: a}}
    after: {outputs: {applicationId: a, clientId: a}}
  - name: leaves a client id alone
    before: {type: "azuread:index/application:Application", outputs: {applicationId: a, clientId: b}}
