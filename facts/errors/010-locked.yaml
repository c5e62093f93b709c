code: stack-locked
pattern: '(?i)stack is currently locked|another update is currently in progress'
cause: >-
  Another update holds the stack, or was killed while it did.
samples:
  - "the stack is currently locked by 1 lock(s)"
  - "[409] Conflict: Another update is currently in progress."
counter-samples:
  - "the account is locked"
