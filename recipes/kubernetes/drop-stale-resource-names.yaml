version: 1
name: drop-stale-resource-names
summary: Remove a Helm release's `resourceNames` input, which this machine cannot render
safety: review
evidence: source
description: >
  Older providers fill `resourceNames` by rendering the chart locally, so a machine
  with a broken Helm configuration previews `-resourceNames`. The listed objects are
  not being deleted.

  This removes the key from `inputs` and `outputs.__inputs`, and keeps the output.
  Every healthy 3.x release has the key, so it is offered only on a preview's
  evidence. From 4.6.0 it is a harmless leftover.
risk: Before 4.6.0, machines that can render the chart then preview `+resourceNames`.
advice: >
  First repair this machine's Helm repository configuration (`helm repo update`), or
  upgrade the provider to 4.6.0.
references:
  - https://github.com/pulumi/pulumi-kubernetes/issues/2578
fixed-in: 4.6.0
symptom: {path: resourceNames, kind: delete, cause: [server-added, real-change, computed-value]}
rules:
  - match: {type: "kubernetes:helm.sh/v3:Release"}
    steps:
      - remove: [$.inputs.resourceNames, $.outputs.__inputs.resourceNames]
tests:
  - name: removes both input copies and keeps the output
    before:
      type: "kubernetes:helm.sh/v3:Release"
      inputs: {chart: c, resourceNames: {"ConfigMap/v1": [a/b]}}
      outputs: {resourceNames: {"ConfigMap/v1": [a/b]}, __inputs: {chart: c, resourceNames: {"ConfigMap/v1": [a/b]}}}
    after:
      inputs: {chart: c}
      outputs: {resourceNames: {"ConfigMap/v1": [a/b]}, __inputs: {chart: c}}
  - name: leaves a chart value of that name alone
    before: {type: "kubernetes:helm.sh/v3:Release", inputs: {values: {resourceNames: [a]}}}
