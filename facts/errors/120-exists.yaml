code: already-exists
pattern: '(?i)already ?exists|AlreadyOwnedByYou|cannot re-use a name'
cause: >-
  The message says that the name is taken.
samples:
  - "EntityAlreadyExists: Role with name x already exists"
counter-samples:
  - "the role does not exist"
