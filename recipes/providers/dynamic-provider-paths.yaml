version: 1
name: dynamic-provider-paths
summary: Change a moved module's path inside a Node.js dynamic provider's stored code
safety: review
evidence: source
description: >
  A dynamic resource fails with `Cannot find module` after a folder or a package
  moved: its provider's code is stored in `__provider`, with the paths of that time.
  This replaces the text `from` with `to` there.

  Python's dynamic providers are stored as a pickle, which text replacement would
  corrupt; they are left alone.
risk: Pulumi runs this code. Every occurrence changes, so give enough of the path to be exact; if `to` contains `from`, run it only once.
advice: Run `pulumi up` afterwards, which stores the current code.
references:
  - https://github.com/pulumi/pulumi/issues/9085
params:
  from: {description: "The old path, as the error shows it.", pattern: ".+"}
  to: {description: "The new path, with no quotes or backslashes.", pattern: "[^\"'`\\\\]*"}
rules:
  - match: {type: ["pulumi-nodejs:dynamic:Resource", "pulumi-nodejs:dynamic/*"]}
    steps:
      - replace: {path: "$['inputs','outputs'].__provider", pattern: "${from}", with: "${to}"}
tests:
  - name: changes the path in both copies
    set: {from: ./lib/a.js, to: ./src/a.js}
    before:
      type: "pulumi-nodejs:dynamic:Resource"
      inputs: {__provider: 'require("./lib/a.js"); require("./lib/aXjs")'}
      outputs: {__provider: 'require("./lib/a.js")'}
    after:
      inputs: {__provider: 'require("./src/a.js"); require("./lib/aXjs")'}
      outputs: {__provider: 'require("./src/a.js")'}
  - name: leaves a Python provider alone
    set: {from: gASV, to: x}
    before: {type: "pulumi-python:dynamic:Resource", inputs: {__provider: gASV}}
