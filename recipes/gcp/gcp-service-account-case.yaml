version: 1
name: gcp-service-account-case
summary: Change the module's case between `serviceAccount` (gcp 6) and `serviceaccount` (gcp 7)
safety: review
evidence: source
description: >
  gcp 7 renamed the module `serviceAccount` to `serviceaccount`. Where the state has
  one spelling and the program the other, the preview deletes and recreates service
  accounts and their keys, or the provider says "unrecognized resource type".

  By default this gives the state gcp 7's spelling. gcp 7 has aliases for the old
  tokens, so an upgrade seldom needs it. The thread is about the other way: a gcp 6
  program on a state that gcp 7 wrote. For that, pass `--set to=serviceAccount`.
risk: With the spelling that the program does not use, `up` recreates the accounts. Preview first.
advice: Pin one major version of the gcp SDK on every machine.
references:
  - https://github.com/pulumi/pulumi-gcp/issues/1517
params:
  to: {description: "The spelling that the program uses.", default: serviceaccount, pattern: "service[Aa]ccount"}
rules:
  - match: {type: ["gcp:serviceAccount/*", "gcp:serviceaccount/*"]}
    steps:
      - retype: {pattern: "^gcp:service[Aa]ccount/", with: "gcp:${to}/"}
tests:
  - name: gives gcp 7's spelling
    before: {type: "gcp:serviceAccount/account:Account"}
    after: {type: "gcp:serviceaccount/account:Account", urn: "urn:pulumi:dev::test::gcp:serviceaccount/account:Account::r1"}
  - name: goes back to gcp 6's
    set: {to: serviceAccount}
    before: {type: "gcp:serviceaccount/key:Key"}
    after: {type: "gcp:serviceAccount/key:Key", urn: "urn:pulumi:dev::test::gcp:serviceAccount/key:Key::r1"}
  - name: leaves a similar module alone
    before: {type: "gcp:servicenetworking/connection:Connection"}
