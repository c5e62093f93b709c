version: 1
name: rename-stack
summary: Give every URN another stack or project name
safety: review
evidence: source
description: >
  Import says that a resource `is from a different stack`, or a preview recreates
  everything after the project was renamed. This changes every URN and reference, and
  the root's name. Cloud ids and ordinary strings stay.
risk: Names that the program builds from the stack or project name change too, and those resources are replaced.
advice: Update the stack references that point at the old name, and preview.
references:
  - https://github.com/pulumi/pulumi/issues/950
  - https://github.com/pulumi/pulumi/issues/14518
params:
  stack: {description: "The new stack name, without the organisation.", default: ""}
  project: {description: "The new project name.", default: ""}
rules:
  - steps:
      - rename-stack: {stack: "${stack}", project: "${project}"}
tests:
  - name: changes the URNs and not the id
    set: {stack: prod}
    before: {type: "a:b:C", id: "urn:pulumi:dev::test::a:b:C::r1"}
    after: {urn: "urn:pulumi:prod::test::a:b:C::r1", provider: "urn:pulumi:prod::test::pulumi:providers:a::default::p"}
  - name: changes nothing for the same names
    set: {stack: dev, project: test}
    before: {type: "a:b:C"}
