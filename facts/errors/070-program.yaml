code: not-the-state
pattern: '(?i)Cannot find module|ModuleNotFoundError|(?:Syntax|Reference|Indentation|Name)Error|error TS\d+|Missing required (?:configuration|property|argument)|has a problem: Conflicting|failed to discover plugin requirements'
cause: >-
  The message says that the program cannot run, or lacks a value or gives two that exclude each other.
samples:
  - "Error: Cannot find module 'left-pad'"
  - "Missing required configuration variable 'shop:size'"
  - "it has a problem: Missing required argument"
counter-samples:
  - "the module was deleted"
  - "open dist/site.zip: no such file or directory"
  - "resource has a problem: expected a to be at least 0"
