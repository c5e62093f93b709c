version: 1
name: strip-fingerprint-inputs
summary: Remove server-owned fingerprints that a refresh copied into the inputs
safety: safe
evidence: source
description: >
  A refresh copies the server's `fingerprint` into the inputs. Every preview then
  shows `-fingerprint`, and `up` sends an update that fails.

  The provider compares the secret `outputs.__inputs`, so the key goes from both
  copies; either half alone breaks a stack that uses `ignoreChanges`.
  `outputs.fingerprint` stays, because updates send it. Only the modules compute,
  container and deploymentmanager are touched: elsewhere a fingerprint can be your
  own input. A leaked `secondaryIpRanges` or `privateIpGoogleAccess` is real
  drift, and is left alone.
advice: >
  It returns when the fingerprint next changes. Give these resources
  `ignoreChanges: ["fingerprint"]`.
references:
  - https://github.com/pulumi/pulumi-google-native/issues/319
symptom: {path: [fingerprint, labelFingerprint], kind: delete, ignore-changes: true}
suggest: true
rules:
  - match:
      type: ["google-native:compute/*", "google-native:container/*", "google-native:deploymentmanager/*"]
      provider-version: ">=0.5.0"
      where: >-
        @.inputs.fingerprint || @.inputs.labelFingerprint
        || @.outputs.__inputs.fingerprint || @.outputs.__inputs.labelFingerprint
    steps:
      - remove:
          - $.inputs.fingerprint
          - $.inputs.labelFingerprint
          - $.outputs.__inputs.fingerprint
          - $.outputs.__inputs.labelFingerprint
tests:
  - name: removes both input copies and keeps the output
    before:
      type: "google-native:compute/v1:Subnetwork"
      inputs: {fingerprint: x, region: r}
      outputs: {fingerprint: x, __inputs: {fingerprint: x, region: r}}
    after:
      inputs: {region: r}
      outputs: {fingerprint: x, __inputs: {region: r}}
  - name: leaves another module's fingerprint alone
    before: {type: "google-native:oslogin/v1:SshPublicKey", inputs: {fingerprint: x}}
  - name: leaves a nested fingerprint alone
    before: {type: "google-native:compute/v1:Instance", inputs: {metadata: {fingerprint: x}}}
  - name: leaves providers before 0.5.0 alone
    provider-version: 0.4.0
    before: {type: "google-native:compute/v1:Subnetwork", inputs: {fingerprint: x}}
