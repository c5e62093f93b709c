code: differs-from-cloud
pattern: '(?i)PreconditionFailed.{0,80}pre-?conditions|InvalidIfMatch|fingerprint either invalid|\betag\b.{0,40}(?:not match|mismatch|stale|outdated)'
cause: >-
  The request named a version of the object that the cloud no longer has, so the stored one is stale.
hint: >-
  Run `pulumi refresh --target URN`, and then the same command again.
samples:
  - "PreconditionFailed: it does not meet the preconditions in a header"
  - "the given etag does not match"
  - "Labels fingerprint either invalid or resource labels have changed"
counter-samples:
  - "FAILED_PRECONDITION: billing is off"
  - "412 items"
  - "Error 412: Request violates constraint, conditionNotMet"
  - "PreconditionFailed: there is an operation in progress"
