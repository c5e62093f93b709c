code: plugin-missing
pulumis-own: true
pattern: 'no resource plugin |Could not automatically download and install|failed to download plugin: \S+ .*HTTP error fetching plugin'
cause: >-
  Pulumi cannot get a plugin.
samples:
  - "no resource plugin 'pulumi-resource-aws' found in the workspace"
  - "failed to download plugin: a-1.0.0: 403 HTTP error fetching plugin"
counter-samples:
  - "the plugin said hello"
  - "failed to install plugin: the dashboard service refuses it"
  - "failed to load plugin a: exit status 2"
