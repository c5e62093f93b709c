code: state-error
pulumis-own: true
pattern: '(?i)snapshot integrity|refers to (?:unknown|missing)|duplicate resource \S+ \(not marked|with pending operations|interrupted while'
cause: >-
  The state itself is damaged.
samples:
  - "snapshot integrity failure; refusing to use it"
  - "resource a refers to unknown provider b"
counter-samples:
  - "integrity check of the download failed"
