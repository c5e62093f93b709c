version: 1
name: kubeconfig-auth-version
summary: Move a stored kubeconfig from the `v1alpha1` authentication API to `v1beta1`
safety: review
evidence: source
description: >
  Every command fails with `exec plugin: invalid apiVersion
  "client.authentication.k8s.io/v1alpha1"`. Kubernetes clients dropped that API
  (the provider in 3.19.4), and refresh and destroy use the kubeconfig in the state.

  This changes it in Kubernetes providers and in EKS's VPC CNI resource.
risk: The credential plugin must speak v1beta1, so an old AWS CLI needs an upgrade too.
advice: >
  Try `pulumi refresh --run-program` first (CLI 3.169.0 or later), which needs no edit. Upgrade
  the package that writes the kubeconfig, or the next `up` brings the old one back.
references:
  - https://github.com/pulumi/pulumi-eks/issues/600
suggest: true
symptom:
  error:
    - pattern: invalid apiVersion \S?client\.authentication\.k8s\.io/v1alpha1
      sample: 'exec plugin: invalid apiVersion "client.authentication.k8s.io/v1alpha1"'
      on: all
rules:
  - match: {type: ["pulumi:providers:kubernetes", "eks:index:VpcCni"]}
    steps:
      - replace: {path: "$['inputs','outputs'].kubeconfig", pattern: '(client\.authentication\.k8s\.io)/v1alpha1', with: "${1}/v1beta1"}
tests:
  - name: changes both copies
    before:
      type: "pulumi:providers:kubernetes"
      inputs: {kubeconfig: "apiVersion: client.authentication.k8s.io/v1alpha1"}
      outputs: {kubeconfig: "apiVersion: client.authentication.k8s.io/v1alpha1"}
    after:
      inputs: {kubeconfig: "apiVersion: client.authentication.k8s.io/v1beta1"}
      outputs: {kubeconfig: "apiVersion: client.authentication.k8s.io/v1beta1"}
  - name: leaves another API's v1alpha1 alone
    before: {type: "pulumi:providers:kubernetes", inputs: {kubeconfig: "apiVersion: example.k8s.io/v1alpha1"}}
