version: 1
name: set-secrets-owner
summary: Name the new organisation in a Pulumi Cloud secrets provider
safety: review
evidence: source
description: >
  After an organisation is renamed, commands fail to decrypt with `Stack not found` or
  a 404: `secrets_providers.state.owner` still has the old name.
risk: The secrets open only under the stack that encrypted them, so this helps after a rename and not after a copy to another stack.
advice: Preview to see that the secrets open.
references:
  - https://github.com/pulumi/pulumi/issues/3086
params:
  owner: {description: "The organisation's new name.", pattern: "[A-Za-z0-9_.-]+"}
rules:
  - steps:
      - deployment:
          - replace: {path: $.secrets_providers.state.owner, pattern: "^.*$", with: "${owner}"}
tests:
  - name: changes the owner
    set: {owner: new}
    before: {type: "a:b:C"}
    deployment: {secrets_providers: {type: service, state: {owner: old, stack: dev}}}
    deployment-after: {secrets_providers: {type: service, state: {owner: new, stack: dev}}}
  - name: leaves a passphrase provider alone
    set: {owner: new}
    before: {type: "a:b:C"}
