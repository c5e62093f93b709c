version: 1
name: hide-kubernetes-secrets
summary: Mark a Kubernetes Secret's leaked `data` and `stringData` as secret
safety: review
evidence: provider
description: >
  Some provider versions stored a Secret's `data` or `stringData` in plain text: in
  the inputs, the outputs, `outputs.__inputs`, or the annotation
  `kubectl.kubernetes.io/last-applied-configuration`. This marks every such copy.

  The values are encrypted if the passphrase is at hand; otherwise import does it.
risk: >
  The values stay readable in the backend's history and in this edit's backup. While the
  object has kubectl's last-applied annotation, a refresh can bring the plaintext back.
advice: >
  Remove that annotation with `kubectl annotate secret NAME kubectl.kubernetes.io/last-applied-configuration-`,
  and refresh. Rotate the leaked values, and delete the backup.
references:
  - https://github.com/pulumi/pulumi-kubernetes/issues/2300
  - https://github.com/pulumi/pulumi-kubernetes/issues/1353
rules:
  - match: {type: &secrets ["kubernetes:core/v1:Secret", "kubernetes:core/v1:SecretPatch"], where: exposed(@.inputs.data)}
    steps: [mark-secret: $.inputs.data]
  - match: {type: *secrets, where: exposed(@.inputs.stringData)}
    steps: [mark-secret: $.inputs.stringData]
  - match: {type: *secrets, where: exposed(@.outputs.data)}
    steps: [mark-secret: $.outputs.data]
  - match: {type: *secrets, where: exposed(@.outputs.stringData)}
    steps: [mark-secret: $.outputs.stringData]
  - match: {type: *secrets, where: exposed(@.outputs.__inputs) && exposed(@.outputs.__inputs.data)}
    steps: [mark-secret: $.outputs.__inputs.data]
  - match: {type: *secrets, where: exposed(@.outputs.__inputs) && exposed(@.outputs.__inputs.stringData)}
    steps: [mark-secret: $.outputs.__inputs.stringData]
  - match: {type: *secrets, where: exposed(@.inputs.metadata) || exposed(@.outputs.metadata)}
    steps:
      - mark-secret: $..['kubectl.kubernetes.io/last-applied-configuration']
tests:
  - name: marks every copy
    before:
      type: "kubernetes:core/v1:Secret"
      inputs: {stringData: {a: b}}
      outputs:
        data: {a: Yg==}
        __inputs: {stringData: {a: b}}
        metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: b}}
    after:
      inputs:
        stringData: &hidden {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '{"a":"b"}'}
      outputs:
        data: {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '{"a":"Yg=="}'}
        __inputs: {stringData: *hidden}
        metadata:
          annotations:
            kubectl.kubernetes.io/last-applied-configuration:
              {4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, plaintext: '"b"'}
  - name: leaves values that are secret one by one alone
    before: {type: "kubernetes:core/v1:Secret", inputs: {data: {a: *hidden}}}
  - name: leaves a ConfigMap alone
    before: {type: "kubernetes:core/v1:ConfigMap", inputs: {data: {a: b}}}
