version: 1
name: forget-secrets
summary: Recover a stack whose passphrase or key is lost, without its secrets
safety: review
evidence: source
description: >
  Nothing can open the stack's secrets, so every command fails. This removes each
  secret and the secrets provider, and the plan lists them. The resources stay.
risk: >
  The secrets are gone for good. Where one was a generated password or key, or an input
  that forces a replacement, the next `up` replaces the resource: preview with care.
advice: >
  In the stack's configuration file, remove `secretsprovider`, `encryptedkey`,
  `encryptionsalt` and each `secure` value; while `secretsprovider` stays, Pulumi asks the
  lost key again. Import, set those values again, and refresh with `--run-program` (CLI
  3.169.0 or later). The stack then has its backend's default secrets provider, and
  `pulumi stack change-secrets-provider` gives it another.
references:
  - https://www.pulumi.com/docs/iac/concepts/secrets/
suggest: false
rules:
  - steps:
      - forget-secrets: {}
tests:
  - name: removes what cannot be opened
    before:
      type: "a:b:C"
      outputs: {name: db, password: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, ciphertext: "v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}}
    after: {outputs: {name: db}}
    deployment-after: {secrets_providers: null}
  - name: refuses secrets that can be read
    before: {type: "a:b:C", outputs: {password: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '"x"'}}}
    error: none is lost
  - name: leaves a state without a secrets provider alone
    before: {type: "a:b:C"}
    deployment: {secrets_providers: null}
