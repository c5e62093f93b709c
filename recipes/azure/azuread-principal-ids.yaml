version: 1
name: azuread-principal-ids
summary: Give service principals the id format of azuread 6
safety: review
evidence: source
description: >
  azuread 6 writes a service principal's id as `/servicePrincipals/UUID`, and the state
  still has the bare UUID, which the program passes on to its passwords.

  This prefixes the id and its copies, and records schema version 1, so that the
  provider does not try to prefix it again.
risk: azuread 5 cannot read the result.
advice: Try `pulumi refresh --run-program` on azuread 6 first, which migrates the ids with no edit.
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
  - match: {type: ["azuread:index/servicePrincipalPassword:*", "azuread:index/servicePrincipalCertificate:*"]}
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
  - name: leaves a new id alone
    before: {type: "azuread:index/servicePrincipal:ServicePrincipal", id: /servicePrincipals/11111111-2222-4333-8444-555555555555, outputs: {}}
