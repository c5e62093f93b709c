code: not-the-state
pattern: '(?i)throttl|rate ?(?:limit|exceeded)|too many requests|(?:code|error|status|http)\W{0,3}(?:429|50[0234])\b|quota|LimitExceeded|limit (?:reached|exceeded)'
cause: >-
  The cloud turned the request down for now, or a quota is used up.
hint: >-
  Try again later or with a lower `--parallel`, or raise the quota. Forget nothing.
samples:
  - "ThrottlingException: Rate exceeded"
  - "googleapi: Error 429: too many requests"
counter-samples:
  - "the rate is 5"
