code: not-the-state
# The `[^f]` leaves out a Job's BackoffLimitExceeded.
pattern: '(?i)throttl|rate ?(?:limit|exceeded)|too many requests|(?:code|error|status|http)\W{0,3}429\b|\bquotas?\b.{0,80}(?:exceed|reached)|(?:exceed\w*|insufficient).{0,80}\bquota\b|QuotaExceeded|(?:^|[^f])LimitExceeded|limit (?:reached|exceeded)'
cause: >-
  The message says that a rate or a quota is exceeded.
hint: >-
  Try again later or with a lower `--parallel`, or raise the quota. Forget nothing.
samples:
  - "ThrottlingException: Rate exceeded"
  - "googleapi: Error 429: too many requests"
  - "Quota NAME exceeded. Limit: 8.0 in region a"
  - "NatGatewayLimitExceeded: no more"
counter-samples:
  - "the rate is 5"
  - "Error 500: internal error"
  - "expected daily_quota_gb to be at least 0"
  - "it requires a quota project"
  - "job failed: BackoffLimitExceeded"
