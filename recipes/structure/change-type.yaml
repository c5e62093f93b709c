version: 1
name: change-type
summary: Give resources the type token that took the place of their own
safety: review
evidence: source
description: >
  A new version of the provider has the type under another token, and no longer knows the
  old one. This changes the type, the URNs and every reference to them. Inputs and outputs stay.
risk: If the new type has other properties, the provider misreads the stored ones.
advice: Take the token from the provider's upgrade guide, or from a create in the preview.
references:
  - https://github.com/pulumi/pulumi-azure-native/issues/4113
params:
  from: {description: "The stored type token."}
  type: {description: "The new type token, such as `azure-native:cosmosdb:DatabaseAccount`.", pattern: "[^:$]+:[^:$]*:[^:$]+"}
rules:
  - match: {type: "${from}"}
    steps:
      - retype: "${type}"
tests:
  - name: changes the type and the URN
    set: {from: "a:old:Thing", type: "a:new:Thing"}
    before: {type: "a:old:Thing"}
    after: {type: "a:new:Thing", urn: "urn:pulumi:dev::test::a:new:Thing::r1"}
  - name: leaves another type alone
    set: {from: "a:old:Thing", type: "a:new:Thing"}
    before: {type: "a:old:Other"}
