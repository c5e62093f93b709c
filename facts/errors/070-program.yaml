code: not-the-state
pattern: '(?i)Cannot find module|ModuleNotFoundError|(?:Syntax|Reference|Indentation|Name)Error|error TS\d+|Missing required (?:configuration|property|argument)|no such file or directory|(?:command|executable file) not found|failed to discover plugin requirements|has a problem: (?:Invalid|expected|Missing|Conflicting)'
cause: >-
  The words point to the program, or to this machine.
samples:
  - "Error: Cannot find module 'left-pad'"
  - "Missing required configuration variable 'shop:size'"
counter-samples:
  - "the module was deleted"
