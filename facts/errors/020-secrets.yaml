code: secrets-closed
pattern: '(?i)incorrect passphrase|passphrase must be set|constructing secrets manager|failed to decrypt|decrypting secret|message authentication failed'
cause: >-
  Pulumi cannot open the stack's secrets.
samples:
  - "constructing secrets manager of type \"passphrase\": incorrect passphrase"
counter-samples:
  - "reading secret: not found"
