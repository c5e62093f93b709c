code: not-the-state
pattern: '(?i)already ?exists|AlreadyOwnedByYou|cannot re-use a name'
cause: >-
  The cloud has an object of that name already.
hint: >-
  If it is the one that the program means, bring it in with `pulumi import`. If this follows a rename, `stackmend
  check STATE --preview FILE` finds the pair.
samples:
  - "EntityAlreadyExists: Role with name x already exists"
counter-samples:
  - "the role does not exist"
