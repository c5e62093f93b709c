code: program-crashed
pattern: '(?i)unhandled exception|Traceback \(most recent|TypeError'
cause: >-
  The program crashed.
samples:
  - "Program failed with an unhandled exception: KeyError: 'host'"
  - "TypeError: Cannot read properties of undefined"
counter-samples:
  - "the exception was handled"
