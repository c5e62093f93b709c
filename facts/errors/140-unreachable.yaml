code: unreachable
pattern: '(?i)unreachable|connection refused|no such host|i/o timeout|dial tcp|no route to host|x509:'
cause: >-
  The provider cannot reach its service. That does not show that anything is gone.
samples:
  - "dial tcp 10.0.0.1:443: i/o timeout"
counter-samples:
  - "the host name is invalid"
