code: not-the-state
pattern: '(?i)conflict|DependencyViolation|\bin ?use\b|being used|has dependencies|(?:code|error|status|http)\W{0,3}409\b|deletion ?protection|termination ?protection'
cause: >-
  The cloud will not change the object as things are.
hint: >-
  Find out what is in the way, and whose it is, before you remove anything. Forgetting the resource would leave it behind, untracked.
samples:
  - "DependencyViolation: the vpc has dependencies and cannot be deleted"
counter-samples:
  - "unknown user"
