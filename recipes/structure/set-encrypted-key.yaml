version: 1
name: set-encrypted-key
summary: Put back the `encryptedkey` of a key service's secrets provider
safety: review
evidence: inferred
description: >
  The stack's key in `secrets_providers.state` is not in the form that the key service
  takes. Pulumi 3.104.0 wrote it so for Azure Key Vault.

  Take `encryptedkey` from an export or a checkpoint from before the failure.
risk: With any other key than the one that the secrets were encrypted with, none of them opens.
advice: Upgrade the Pulumi CLI first; later versions fix this by themselves. Otherwise take the key from an earlier export.
references:
  - https://github.com/pulumi/pulumi/issues/15329
params:
  key: {description: "The `encryptedkey` of an earlier export."}
symptom:
  error:
    - pattern: secrets manager of type \S?cloud\S?.*(?:illegal base64|not base64url)
      sample: 'constructing secrets manager of type "cloud": illegal base64 data at input byte 0'
rules:
  - steps:
      - deployment:
          - set: {path: $.secrets_providers.state.encryptedkey, value: "${key}"}
            only: string
tests:
  - name: sets the key
    set: {key: QUJD}
    before: {type: "a:b:C"}
    deployment: {secrets_providers: {type: cloud, state: {url: "azurekeyvault://v/keys/k", encryptedkey: WFla}}}
    deployment-after: {secrets_providers: {type: cloud, state: {url: "azurekeyvault://v/keys/k", encryptedkey: QUJD}}}
  - name: leaves a passphrase stack alone
    set: {key: QUJD}
    before: {type: "a:b:C"}
