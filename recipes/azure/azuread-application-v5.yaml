version: 1
name: azuread-application-v5
summary: Give an `Application` of azuread 4 the shape of azuread 5
safety: review
evidence: source
description: >
  azuread 5 made `publicClient` an object and `groupMembershipClaims` a list, and crashes
  on an `Application` that azuread 4 stored.

  This does what the provider's own migration does, and records schema version 1.
risk: azuread 4 cannot read the result.
advice: Refresh with azuread 5.
references:
  - https://github.com/pulumi/pulumi-azuread/issues/185
  - https://github.com/pulumi/pulumi-azuread/issues/1338
symptom:
  error:
    - pattern: "Unknown kind:? bool|interface conversion: interface \\{\\} is nil, not string"
      sample: "panic: Unknown kind: bool"
      provider: azuread
      on: all
rules:
  - match: &old
      type: "azuread:index/application:Application"
      where: is(@.outputs.publicClient, 'boolean') || is(@.outputs.groupMembershipClaims, 'string')
    use: set-schema-version
    with: {to: "1"}
  - match: {type: "azuread:index/application:Application", where: "@.outputs.publicClient == true && !@.outputs.fallbackPublicClientEnabled"}
    steps:
      - set: {path: $.outputs.fallbackPublicClientEnabled, value: true}
  - match: *old
    steps:
      - remove: $.outputs.publicClient
        only: boolean
      - split: {path: $.outputs.groupMembershipClaims, on: ","}
tests:
  - name: reshapes the outputs
    before: {type: "azuread:index/application:Application", outputs: {publicClient: true, groupMembershipClaims: None}}
    after: {outputs: {fallbackPublicClientEnabled: true, groupMembershipClaims: [None], __meta: '{"schema_version":"1"}'}}
  - name: leaves the new shape alone
    before: {type: "azuread:index/application:Application", outputs: {publicClient: {}, groupMembershipClaims: [None]}}
