version: 1
name: azuread-principal-ids
summary: Give service principals the id format of azuread 6
safety: review
evidence: source
description: >
  azuread 6 writes a service principal's id as `/servicePrincipals/UUID`, and the state
  still has the bare UUID, which the program passes on to passwords, certificates,
  claims-mapping assignments and synchronization. There, another id forces a replacement.

  This prefixes the id and each `servicePrincipalId`, and records schema version 1, so
  that the provider does not try to prefix it again.
risk: azuread 5 cannot read the result.
advice: Try `pulumi refresh --run-program` (CLI 3.169.0 or later) on azuread 6 first, which migrates the ids with no edit.
references:
  - https://github.com/pulumi/pulumi-azuread/issues/1551
symptom:
  error:
    - pattern: "parsing the ServicePrincipal ID: the number of segments didn't match"
      sample: "parsing the ServicePrincipal ID: the number of segments didn't match"
      provider: azuread
      on: all
rules:
  - match: &bare {type: "azuread:index/servicePrincipal:ServicePrincipal", id: "????????-????-????-????-????????????"}
    use: set-schema-version
    with: {to: "1"}
  - match: *bare
    steps:
      - replace: {path: $.id, pattern: "^[0-9a-f-]{36}$", with: /servicePrincipals/$0}
      - replace: {path: $.outputs.id, pattern: "^[0-9a-f-]{36}$", with: /servicePrincipals/$0}
  - match:
      type:
        - "azuread:index/servicePrincipalCertificate:*"
        - "azuread:index/servicePrincipalClaimsMappingPolicyAssignment:*"
        - "azuread:index/servicePrincipalPassword:*"
        - "azuread:index/servicePrincipalTokenSigningCertificate:*"
        - "azuread:index/synchronizationJob:*"
        - "azuread:index/synchronizationJobProvisionOnDemand:*"
        - "azuread:index/synchronizationSecret:*"
    steps:
      - replace: {path: "$['inputs','outputs'].servicePrincipalId", pattern: "^[0-9a-f-]{36}$", with: /servicePrincipals/$0}
tests:
  - name: prefixes the id and what refers to it
    before:
      - {type: "azuread:index/servicePrincipal:ServicePrincipal", id: 11111111-2222-4333-8444-555555555555, outputs: {objectId: 11111111-2222-4333-8444-555555555555}}
      - {type: "azuread:index/servicePrincipalPassword:ServicePrincipalPassword", inputs: {servicePrincipalId: 11111111-2222-4333-8444-555555555555}}
    after:
      - {id: /servicePrincipals/11111111-2222-4333-8444-555555555555, outputs: {objectId: 11111111-2222-4333-8444-555555555555, __meta: '{"schema_version":"1"}'}}
      - {inputs: {servicePrincipalId: /servicePrincipals/11111111-2222-4333-8444-555555555555}}
  - name: prefixes it in every type that takes it
    before:
      - {type: "azuread:index/servicePrincipalCertificate:ServicePrincipalCertificate", inputs: &old {servicePrincipalId: 11111111-2222-4333-8444-555555555555}, outputs: *old}
      - {type: "azuread:index/servicePrincipalClaimsMappingPolicyAssignment:ServicePrincipalClaimsMappingPolicyAssignment", inputs: *old, outputs: *old}
      - {type: "azuread:index/servicePrincipalPassword:ServicePrincipalPassword", inputs: *old, outputs: *old}
      - {type: "azuread:index/servicePrincipalTokenSigningCertificate:ServicePrincipalTokenSigningCertificate", inputs: *old, outputs: *old}
      - {type: "azuread:index/synchronizationJob:SynchronizationJob", inputs: *old, outputs: *old}
      - {type: "azuread:index/synchronizationJobProvisionOnDemand:SynchronizationJobProvisionOnDemand", inputs: *old, outputs: *old}
      - {type: "azuread:index/synchronizationSecret:SynchronizationSecret", inputs: *old, outputs: *old}
    after:
      - &new
        inputs: {servicePrincipalId: /servicePrincipals/11111111-2222-4333-8444-555555555555}
        outputs: {servicePrincipalId: /servicePrincipals/11111111-2222-4333-8444-555555555555}
      - *new
      - *new
      - *new
      - *new
      - *new
      - *new
  - name: leaves an object id bare
    before: {type: "azuread:index/servicePrincipalDelegatedPermissionGrant:ServicePrincipalDelegatedPermissionGrant", inputs: {servicePrincipalObjectId: 11111111-2222-4333-8444-555555555555}}
  - name: leaves a new id alone
    before: {type: "azuread:index/servicePrincipal:ServicePrincipal", id: /servicePrincipals/11111111-2222-4333-8444-555555555555, outputs: {}}
