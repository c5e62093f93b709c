version: 1
name: forget-eks-vpc-cni
summary: Forget the `VpcCni` resource that eks 3 no longer has
safety: review
evidence: inferred
description: >
  eks 3 dropped the type `eks:index:VpcCni`, and Pulumi loaded that version for it. The
  resource has no delete operation, so forgetting it is all that a delete would do.
risk: The CNI stays in the cluster as it is, until the add-on of eks 3 takes it over.
advice: If you did not mean to upgrade, pin the provider to eks 2 instead, with `set-provider-version`.
references:
  - https://github.com/pulumi/pulumi-eks/issues/1547
symptom:
  error:
    - pattern: 'unknown resource type \S*eks:index:VpcCni::'
      sample: unknown resource type urn:pulumi:dev::shop::eks:index:Cluster$eks:index:VpcCni::main-vpc-cni
      on: all
rules:
  - match: {type: "eks:index:VpcCni"}
    steps:
      - delete: {detach: true}
tests:
  - name: forgets it
    before: {type: "eks:index:VpcCni"}
    after: [deleted]
  - name: leaves the add-on alone
    before: {type: "eks:index:VpcCniAddon"}
