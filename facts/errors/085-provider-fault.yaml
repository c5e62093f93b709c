code: not-the-state
pattern: '(?i)turnaround check|produced (?:an )?(?:inconsistent|invalid) (?:result|plan|final plan)'
cause: >-
  The provider fails on a value that it has just made itself, and that is not in the state.
hint: >-
  Try the provider's latest release, or the one that last worked, and report it there. If it was creating something,
  look for that in the cloud.
samples:
  - "failed recovering value for turnaround check: Data integrity error"
  - "Provider produced inconsistent result after apply"
counter-samples:
  - "Failed to recover raw state"
