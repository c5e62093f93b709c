code: not-the-state
pulumis-own: true
pattern: '(?i)Duplicate resource URN'
cause: >-
  The program declares two resources with one name, type and parent.
hint: >-
  Give one of them another name in the program.
samples:
  - "Duplicate resource URN 'x'; try giving it a unique name"
counter-samples:
  - "duplicate key in map"
