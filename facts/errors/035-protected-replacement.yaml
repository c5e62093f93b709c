code: replacement-stopped
pulumis-own: true
pattern: '(?i)unable to replace resource.*marked for protection'
cause: >-
  `protect` stopped a replacement, as it is meant to.
samples:
  - "unable to replace resource \"x\" as it is currently marked for protection"
counter-samples:
  - "resource \"x\" cannot be deleted because it is protected"
