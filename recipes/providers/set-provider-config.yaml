version: 1
name: set-provider-config
summary: Replace one of a provider's stored settings, such as a rotated `kubeconfig`
safety: review
evidence: provider
description: >
  `refresh` and `destroy` use the provider's settings from the last `up`, and those
  no longer work. Nothing is gone, so forget nothing, whatever the message suggests.

  This replaces one setting in the provider's inputs and outputs.

  Give a secret with `--set-file value=PATH`. A setting that was secret stays secret.
risk: If the new setting reaches another cluster or account, a refresh finds nothing there and forgets the resources.
advice: >
  Try `pulumi refresh --run-program` first (CLI 3.169.0 or later), which needs no edit. Give the
  program the same value, or the next `up` changes it back.
references:
  - https://github.com/pulumi/pulumi-kubernetes/issues/887
  - https://github.com/pulumi/pulumi-kubernetes/issues/1814
needs-target: true
params:
  key: {description: "The setting's name, such as `kubeconfig`."}
  value: {description: "Its new text.", hidden: true}
symptom:
  error:
    - pattern: (?i)asked for the client to provide credentials|cluster is unreachable.*(?:Unauthorized|certificate (?:has expired|signed by unknown authority))
      sample: "configured Kubernetes cluster is unreachable: the server has asked for the client to provide credentials"
      provider: kubernetes
      on: provider
      match: {where: "@.inputs.kubeconfig"}
      with: {key: kubeconfig}
rules:
  - match: {type: "pulumi:providers:*"}
    steps:
      - set: {path: "$.inputs['${key}']", value: "${value}"}
      - set: {path: "$.outputs['${key}']", value: "${value}"}
tests:
  - name: replaces both copies
    target: r1
    set: {key: kubeconfig, value: new}
    before: {type: "pulumi:providers:kubernetes", inputs: {kubeconfig: old}, outputs: {kubeconfig: old}}
    after: {inputs: {kubeconfig: new}, outputs: {kubeconfig: new}}
  - name: leaves a resource that is no provider alone
    target: r1
    set: {key: kubeconfig, value: new}
    before: {type: "eks:index:VpcCni", inputs: {kubeconfig: old}}
