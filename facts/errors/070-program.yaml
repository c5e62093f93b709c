code: not-the-state
pattern: '(?i)Cannot find module|ModuleNotFoundError|(?:Syntax|Reference|Indentation|Name)Error|error TS\d+|Missing required configuration|failed to discover plugin requirements'
cause: >-
  The program's language, or its configuration, reports a fault.
samples:
  - "Error: Cannot find module 'left-pad'"
  - "Missing required configuration variable 'shop:size'"
counter-samples:
  - "the module was deleted"
  - "open dist/site.zip: no such file or directory"
  - "resource has a problem: expected a to be at least 0"
