code: not-the-state
pulumis-own: true
pattern: '(?i)^no changes were expected\b'
cause: >-
  `--expect-no-changes` fails any run that has changes, whatever their cause.
hint: >-
  This says nothing of the state. A preview, with `--run-preview` or `--preview FILE`, has the changes explained.
samples:
  - "no changes were expected for preview but changes were proposed"
  - "no changes were expected but changes occurred"
counter-samples:
  - "the update made no changes"
