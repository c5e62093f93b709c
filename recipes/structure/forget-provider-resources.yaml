version: 1
name: forget-provider-resources
summary: Forget everything that a provider managed, when its cluster or account is gone
safety: review
evidence: provider
description: >
  Nothing answers at the cluster's address. It may have been deleted before the
  resources in it; a network that is down, or a cluster that moved, looks the same.

  Name the provider with -t. Its resources are forgotten, and dependencies on them are dropped; the
  provider itself stays. Protected resources are refused.
risk: If the cluster does still exist, everything in it is untracked from here on.
advice: First make sure that the cluster is deleted. For Kubernetes, `PULUMI_K8S_DELETE_UNREACHABLE=true pulumi refresh` then does this without an edit.
references:
  - https://github.com/pulumi/pulumi/issues/15166
needs-target: true
expect-creates: true
rules:
  - match: {type: "pulumi:providers:*"}
    steps:
      - delete-users: {}
tests:
  - name: forgets its users and keeps what depended on them
    target: r1
    before:
      - {type: "pulumi:providers:kubernetes"}
      - {type: "kubernetes:core/v1:Service", provider: "urn:pulumi:dev::test::pulumi:providers:kubernetes::r1::id-1"}
      - {type: "aws:route53/record:Record", dependencies: ["urn:pulumi:dev::test::kubernetes:core/v1:Service::r2"]}
    after: [{}, deleted, {dependencies: []}]
  - name: leaves another cluster's resources alone
    target: r1
    before: [{type: "pulumi:providers:kubernetes"}, {type: "kubernetes:core/v1:Service"}]
