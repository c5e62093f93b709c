version: 1
name: aws-assume-roles
summary: Turn a stored `assumeRole` into the `assumeRoles` list of aws 7
safety: review
evidence: inferred
description: >
  A provider of version 7 still has `assumeRole` in the state, which that version replaced
  with the list `assumeRoles`.
risk: If the stack's configuration still says `aws:assumeRole`, the next `up` fails the same way.
advice: Change the configuration, and run `pulumi up --refresh --run-program` (CLI 3.172.0 or later), which needs no edit.
references:
  - https://www.pulumi.com/registry/packages/aws/how-to-guides/7-0-migration/
symptom:
  error:
    - pattern: invalid config key 'aws:assumeRole'|'assumeRole' mapped non-uniquely
      sample: invalid config key 'aws:assumeRole', should be 'aws:assumeRoles'
      on: all
rules:
  - match: {type: "pulumi:providers:aws", provider-version: ">=7.0.0", where: "@.inputs.assumeRole && !@.inputs.assumeRoles"}
    steps:
      - move: {from: $.inputs.assumeRole, to: $.inputs.assumeRoles}
      - move: {from: $.outputs.assumeRole, to: $.outputs.assumeRoles}
      - replace: {path: "$['inputs','outputs'].assumeRoles", pattern: '(?s)^(\{.*\})$', with: "[$1]"}
      - wrap: {path: "$['inputs','outputs'].assumeRoles"}
        only: object
tests:
  - name: wraps the role, which is stored as JSON text
    before: {type: "pulumi:providers:aws", inputs: {version: 7.1.0, assumeRole: '{"roleArn":"r"}'}}
    after: {inputs: {version: 7.1.0, assumeRoles: '[{"roleArn":"r"}]'}}
  - name: leaves aws 6 alone
    before: {type: "pulumi:providers:aws", inputs: {version: 6.66.0, assumeRole: '{"roleArn":"r"}'}}
