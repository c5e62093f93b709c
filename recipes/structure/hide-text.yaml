version: 1
name: hide-text
summary: Make a secret of each value that holds a text that you give
safety: review
evidence: source
description: >
  For a password that is a secret nowhere in the state, or too short for
  `hide-leaked-secrets`. A copy counts in any letter case, escaped as in JSON or a
  URL, and in Base64. `stackmend find --text-file FILE` shows the places first.
risk: The program or the provider may write the plain copy again at the next `up` or refresh.
advice: Mark the value in the program, with `pulumi.secret` or `additionalSecretOutputs`, and replace it.
references:
  - https://www.pulumi.com/docs/iac/concepts/secrets/
params:
  text: {description: "The password.", secret: true, pattern: '(?s).*\S.*'}
rules:
  - steps:
      - hide-leaks: {text: "${text}"}
tests:
  - name: hides a copy in a URL
    set: {text: "a/b+c12"}
    before: {type: "a:b:C", inputs: {url: "pg://u:a%2Fb%2Bc12@h", size: 1}}
    after: {inputs: {url: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '"pg://u:a%2Fb%2Bc12@h"'}, size: 1}}
  - name: leaves other values alone
    set: {text: "a/b+c12"}
    before: {type: "a:b:C", inputs: {url: "pg://u@h"}}
