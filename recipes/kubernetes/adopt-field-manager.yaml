version: 1
name: adopt-field-manager
summary: Give an adopted object the field manager that really owns its fields
safety: review
evidence: provider
description: >
  A refresh of an adopted or imported object made up a new `__fieldManager`, so the next
  change conflicts with the manager that applied it. This takes that manager from
  `metadata.managedFields`.
risk: If another stack still manages the object, the two then overwrite each other without a conflict.
advice: Preview, and make sure that no other stack declares the object.
references:
  - https://www.pulumi.com/registry/packages/kubernetes/how-to-guides/managing-resources-with-server-side-apply/
suggest: true
symptom:
  error:
    - pattern: conflicts? with \S?pulumi-kubernetes
      sample: 'Apply failed with 1 conflict: conflict with "pulumi-kubernetes-bcd11821": .spec.replicas'
      provider: kubernetes
rules:
  - match:
      type: "kubernetes:*"
      where: >-
        !search(@.type, 'Patch$') && @.external != true && search(@.outputs.__fieldManager, '^pulumi-kubernetes-')
        && count(@.outputs.metadata.managedFields[?@.operation == 'Apply' && search(@.manager, '^pulumi-kubernetes-')]) == 1
    steps:
      - copy:
          from: $.outputs.metadata.managedFields[?@.operation == 'Apply' && search(@.manager, '^pulumi-kubernetes-')].manager
          to: $.outputs.__fieldManager
tests:
  - name: takes the manager that applied the object
    before:
      type: "kubernetes:apps/v1:Deployment"
      outputs: {__fieldManager: pulumi-kubernetes-new, metadata: {managedFields: [{manager: pulumi-kubernetes-old, operation: Apply}]}}
    after:
      outputs: {__fieldManager: pulumi-kubernetes-old, metadata: {managedFields: [{manager: pulumi-kubernetes-old, operation: Apply}]}}
  - name: leaves what kubectl made alone
    before:
      type: "kubernetes:apps/v1:Deployment"
      outputs: {__fieldManager: pulumi-kubernetes-new, metadata: {managedFields: [{manager: kubectl, operation: Update}]}}
