code: already-exists
pattern: '(?i)already ?exists|AlreadyOwnedByYou|cannot re-use a name'
cause: >-
  The cloud has an object of that name already.
samples:
  - "EntityAlreadyExists: Role with name x already exists"
counter-samples:
  - "the role does not exist"
