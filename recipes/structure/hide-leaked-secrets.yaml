version: 1
name: hide-leaked-secrets
summary: Make a secret of each value that holds a secret in plain text
safety: review
evidence: source
description: >
  A value is a secret in one place and stands in the open in another, as in a connection
  string. This makes secrets of those copies. Short and common values are passed over;
  for one of those, or one that is a secret nowhere, use `stackmend find --text-file`.
risk: The program or the provider may write the plain copy again at the next `up` or refresh.
advice: Mark the value in the program, with `pulumi.secret` or `additionalSecretOutputs`, and replace it.
references:
  - https://www.pulumi.com/docs/iac/concepts/secrets/
suggest: false
rules:
  - steps:
      - hide-leaks: {}
tests:
  - name: hides a copy within a longer text
    before:
      - {type: "a:b:Db", outputs: {password: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '"k3y-of-the-db"'}}}
      - {type: "a:b:App", inputs: {url: "pg://me:k3y-of-the-db@host"}}
    after: [{}, {inputs: {url: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '"pg://me:k3y-of-the-db@host"'}}}]
  - name: leaves a common word alone
    before:
      - {type: "a:b:Db", outputs: {password: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '"postgres"'}}}
      - {type: "a:b:App", inputs: {engine: postgres}}
