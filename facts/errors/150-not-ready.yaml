code: not-the-state
pattern: '(?i)timed out (?:waiting|progressing)|within allocated timeout|timeout while waiting'
cause: >-
  The provider waited for the object, and did not see it become ready.
hint: >-
  Look at the object in the cloud. If it is ready, run the update again; if not, fix it there or in the program first.
samples:
  - "timed out waiting to be Ready"
  - "it failed to become available within allocated timeout"
counter-samples:
  - "the timeout must be positive"
  - "it failed to fully initialize or become live: the patch is invalid"
