code: secrets-closed
pattern: '(?i)incorrect passphrase|passphrase must be set|constructing secrets manager|failed to decrypt|decrypting secret|message authentication failed|InvalidCiphertext|IncorrectKeyException|ciphertext is invalid|could not decrypt|decrypting (?:\w+ )?(?:value|config)|bad ciphertext'
cause: >-
  Pulumi cannot open the stack's secrets.
samples:
  - "constructing secrets manager of type \"passphrase\": incorrect passphrase"
  - "decrypting value: InvalidCiphertextException"
counter-samples:
  - "reading secret: not found"
  - "the service was unable to decrypt the environment variables"
