code: state-error
pulumis-own: true
pattern: '(?:failed to load checkpoint|could not deserialize deployment): .*(?:unexpected (?:end of JSON|EOF)|invalid character)'
cause: >-
  The backend's own checkpoint is empty, cut short or no JSON.
hint: >-
  Earlier copies are in the `.bak` file beside it, and under `.pulumi/history` and `.pulumi/backups`. Keep the damaged
  file, put the newest whole copy in its place, and preview a refresh.
samples:
  - "failed to load checkpoint: unexpected end of JSON input"
counter-samples:
  - "failed to load checkpoint: AccessDenied"
  - "reading Deployment: unexpected EOF"
  - "failed to read deployment: invalid character"
