code: differs-from-cloud
pattern: '(?i)PreconditionFailed|InvalidIfMatch|\betag\b.{0,40}(?:not match|mismatch|stale|outdated)'
cause: >-
  The request named a version of the object that the cloud no longer has, so the stored one is stale.
hint: >-
  Run `pulumi refresh --target URN`, and then the same command again.
samples:
  - "PreconditionFailed: The request failed, status code: 412"
  - "the given etag does not match"
counter-samples:
  - "FAILED_PRECONDITION: billing is off"
  - "412 items"
  - "Error 412: Request violates constraint, conditionNotMet"
