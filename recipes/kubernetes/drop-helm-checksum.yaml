version: 1
name: drop-helm-checksum
summary: Remove the `checksum` input that providers 4.3.0 to 4.5.6 stored for a Helm release
safety: review
evidence: source
description: >
  Providers 4.3.0 to 4.5.6 stored a `checksum` of the chart among a release's
  inputs. After going back to an earlier version, previews show `-checksum`. This
  removes it from both input copies.

  On those versions themselves the edit is no cure: they compute it anew, and
  `~checksum` only becomes `+checksum`. From 4.6.0 it is ignored. The version bounds
  are read from the provider's source.
risk: On 4.3.0 to 4.5.6 the next preview adds the checksum again.
advice: 'Upgrade the provider to 4.6.0, or give the release `ignoreChanges: ["checksum"]`.'
references:
  - https://github.com/pulumi/pulumi-kubernetes/issues/2649
fixed-in: 4.6.0
symptom: {path: checksum, kind: delete, ignore-changes: true}
rules:
  - match: {type: "kubernetes:helm.sh/v3:Release"}
    steps:
      - remove: [$.inputs.checksum, $.outputs.__inputs.checksum]
tests:
  - name: removes both input copies
    before: {type: "kubernetes:helm.sh/v3:Release", inputs: {checksum: a}, outputs: {checksum: a, __inputs: {checksum: a}}}
    after: {inputs: {}, outputs: {checksum: a, __inputs: {}}}
  - name: leaves a chart value of that name alone
    before: {type: "kubernetes:helm.sh/v3:Release", inputs: {values: {checksum: a}}}
