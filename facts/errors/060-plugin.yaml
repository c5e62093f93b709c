code: plugin-missing
pulumis-own: true
pattern: '(?i)no (?:resource|language) plugin|could not automatically download|failed to (?:download|load|install) plugin'
cause: >-
  Pulumi cannot get a plugin.
samples:
  - "no resource plugin 'pulumi-resource-aws' found in the workspace"
counter-samples:
  - "the plugin said hello"
