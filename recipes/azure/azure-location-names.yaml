version: 1
name: azure-location-names
summary: Turn a location's display name, such as `West Europe`, into `westeurope`
safety: review
evidence: inferred
description: >
  Some Azure services answer with a location's display name. A refresh or an import
  stores it, and azure-native then replaces the resource over `~location`.

  The edit is inferred from the provider's source, as is that versions from about
  1.97.0 compare the two as equal. So it is offered only on a preview's evidence.
risk: If the program says `West Europe`, this brings the diff that it is meant to cure.
advice: Upgrade azure-native, and use the short name in the program.
references:
  - https://github.com/pulumi/pulumi-azure-native/issues/1005
symptom: {path: location, cause: case-and-spaces}
rules:
  - match:
      type: "azure-native:*"
      where: "search(@.inputs.location, ' ') || search(@.outputs.__inputs.location, ' ') || search(@.outputs.location, ' ')"
    steps:
      - lowercase: [$.inputs.location, $.outputs.location, $.outputs.__inputs.location]
      - replace: {path: "$['inputs','outputs'].location", pattern: " ", with: ""}
      - replace: {path: $.outputs.__inputs.location, pattern: " ", with: ""}
tests:
  - name: shortens every copy
    before:
      type: "azure-native:web:WebApp"
      inputs: {location: West US 2}
      outputs: {location: West US 2, __inputs: {location: West US 2}}
    after:
      inputs: {location: westus2}
      outputs: {location: westus2, __inputs: {location: westus2}}
  - name: leaves a name without spaces alone
    before: {type: "azure-native:network:Zone", inputs: {location: Global}}
