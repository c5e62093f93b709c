code: import-blocks-replacement
pulumis-own: true
pattern: '(?i)previously-imported resources that still specify an ID may not be replaced|inputs to import do not match'
cause: >-
  The program's inputs differ from the imported object's, and Pulumi does not replace a resource that has `import`.
samples:
  - "previously-imported resources that still specify an ID may not be replaced"
counter-samples:
  - "import failed"
