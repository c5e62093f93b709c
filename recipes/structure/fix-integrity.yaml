version: 1
name: fix-integrity
summary: Sort the resources, prune dangling references, drop exact duplicates and fix the magic
safety: safe
evidence: source
description: >
  Pulumi refuses the stack with `snapshot integrity failure`: a resource `refers to
  missing parent` or `missing resource`, `comes after` one that needs it, or is a
  `duplicate resource`; or there is a `magic cookie mismatch`.

  An orphan loses its `parent` and keeps its URN. `pulumi state repair` rewrites that
  URN, and the next `up` then recreates the resource. A valid state stays as it is,
  byte for byte. A cycle, duplicates that differ and a missing provider need a
  decision, so they are reported, each with the command that makes it.
advice: Preview before the next `up`; it records the program's parents and dependencies again.
references:
  - https://github.com/pulumi/pulumi/issues/10950
  - https://github.com/pulumi/pulumi/issues/17111
  - https://github.com/pulumi/pulumi/issues/18326
suggest: false
rules:
  - steps:
      - mend: [duplicates, references, order, magic]
tests:
  - name: prunes what is missing, and keeps an orphan's URN
    before:
      type: "a:b:C"
      urn: "urn:pulumi:dev::test::a:b:Gone$a:b:C::r1"
      parent: "urn:pulumi:dev::test::a:b:Gone::gone"
      dependencies: ["urn:pulumi:dev::test::a:b:Gone::gone"]
    after: {parent: null, dependencies: []}
  - name: drops an exact duplicate
    before:
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x", id: x}
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x", id: x}
    after: [{}, deleted]
  - name: does not choose between duplicates that differ
    before:
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x"}
      - {type: "a:b:C", urn: "urn:pulumi:dev::test::a:b:C::x"}
    error: differ in `id`
  - name: leaves a valid state alone
    before:
      - {type: "a:b:C"}
      - {type: "a:b:C", dependencies: ["urn:pulumi:dev::test::a:b:C::r1"]}
