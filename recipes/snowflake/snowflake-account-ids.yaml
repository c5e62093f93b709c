version: 1
name: snowflake-account-ids
summary: Give accounts the `ORGANIZATION.NAME` id of snowflake 1
safety: review
evidence: inferred
description: >
  An account's id was its locator, and snowflake 1 wants `ORGANIZATION.NAME`. The state
  has the name; the organisation is yours to give.
risk: With another organisation's name, a refresh finds no account, and forgets the resource.
advice: Try `pulumi refresh --run-program` first (CLI 3.169.0 or later), in which the provider looks the id up by itself.
references:
  - https://github.com/pulumi/pulumi-snowflake/issues/927
params:
  organization: {description: "The name of your Snowflake organisation."}
symptom:
  error:
    - pattern: expected 2 in a form of \W*<organization_name>\.<account_name>
      sample: unexpected number of parts 1 in identifier AB12345, expected 2 in a form of "<organization_name>.<account_name>"
      provider: snowflake
      on: all
rules:
  - match: {type: "snowflake:index/account:Account", where: "!search(@.id, '[.]')"}
    steps:
      - join: {path: $.id, parts: ["${organization}", ".", $.outputs.name]}
      - join: {path: $.outputs.id, parts: $.id}
        only: string
tests:
  - name: builds the id
    set: {organization: ACME}
    before: {type: "snowflake:index/account:Account", id: AB1, outputs: {id: AB1, name: SALES}}
    after: {id: ACME.SALES, outputs: {id: ACME.SALES, name: SALES}}
  - name: leaves a new id alone
    set: {organization: ACME}
    before: {type: "snowflake:index/account:Account", id: OTHER.SALES, outputs: {name: SALES}}
