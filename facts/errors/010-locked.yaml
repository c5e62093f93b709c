code: stack-locked
pulumis-own: true
pattern: 'the stack is currently locked by|\[409\] Conflict: Another update is currently in progress|A concurrent update was detected on the app'
cause: >-
  Another update holds the stack, or was killed while it did.
samples:
  - "the stack is currently locked by 1 lock(s)"
  - "[409] Conflict: Another update is currently in progress."
  - "A concurrent update was detected on the app. Run `sst unlock` to remove the lock and try again."
counter-samples:
  - "the account is locked"
  - "updating Cluster: InvalidState: another update is currently in progress"
