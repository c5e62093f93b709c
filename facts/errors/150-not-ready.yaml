code: not-the-state
pattern: '(?i)timed out waiting|failed to (?:fully )?initialize|timeout while waiting'
cause: >-
  The object was made or changed, and did not become ready.
hint: >-
  Look at the object in the cloud, fix it there or in the program, and run the update again.
samples:
  - "timed out waiting to be Ready"
counter-samples:
  - "the timeout must be positive"
