code: not-the-state
pattern: '(?i)field conflict|DependencyViolation|DeleteConflict|\bin ?use\b|being used|has dependencies|deletion ?protection|termination ?protection'
cause: >-
  The message says that something else uses, manages or guards the object.
hint: >-
  Find out what is in the way, and whose it is, before you remove anything. Forgetting the resource would leave it behind, untracked.
  If an update fails so, it may be deleting a part that the state lacks: `pulumi refresh --preview-only` shows that.
samples:
  - "DependencyViolation: the vpc has dependencies and cannot be deleted"
  - "DeleteConflict: must detach all policies first"
counter-samples:
  - "unknown user"
  - "a conflicts with b"
  - "Error 409: Conflict"
