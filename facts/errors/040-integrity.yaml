code: state-error
pulumis-own: true
pattern: '(?i)snapshot integrity|resource \S+ refers to (?:unknown (?:provider|resource)|missing (?:parent|(?:property )?dependency))|dependency \S+ (?:\(from property \S+ )?refers to missing resource|duplicate resource \S+ \(not marked'
cause: >-
  The state itself is damaged.
samples:
  - "snapshot integrity failure; refusing to use it"
  - "resource a refers to unknown provider b"
  - "resource a's property dependency b (from property c) refers to missing resource"
counter-samples:
  - "integrity check of the download failed"
  - "the policy refers to unknown principal b"
  - "the upload was interrupted while sending a part"
  - "with 1 pending operations from previous deployment. * a, interrupted while creating"
