version: 1
name: azuread-password-ids
summary: Give passwords the id format of azuread 2.3.0
safety: review
evidence: source
description: >
  A password's id was `OBJECT/KEY`, and azuread 2.3.0 and later want `OBJECT/password/KEY`.
risk: azuread before 2.3.0 cannot read the result.
advice: Refresh afterwards.
references:
  - https://github.com/pulumi/pulumi-azuread/issues/87
symptom:
  error:
    - pattern: Credential ID should be in the format \{objectId\}/\{keyType\}/\{keyId\}
      sample: Credential ID should be in the format {objectId}/{keyType}/{keyId} - but got "a/b"
      provider: azuread
      on: all
rules:
  - match: {type: ["azuread:index/servicePrincipalPassword:*", "azuread:index/applicationPassword:*"]}
    steps:
      - replace: {path: $.id, pattern: "^([^/]+)/([^/]+)$", with: "${1}/password/${2}"}
      - replace: {path: $.outputs.id, pattern: "^([^/]+)/([^/]+)$", with: "${1}/password/${2}"}
tests:
  - name: adds the key's type
    before: {type: "azuread:index/applicationPassword:ApplicationPassword", id: a/b}
    after: {id: a/password/b}
  - name: leaves a new id alone
    before: {type: "azuread:index/applicationPassword:ApplicationPassword", id: a/password/b}
