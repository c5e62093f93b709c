version: 1
name: repoint-provider
summary: Point resources whose provider is missing or dead at another of the same package
safety: review
evidence: source
description: >
  Pulumi refuses the stack because a resource `refers to unknown provider`. With no
  target, this takes every resource of the package whose provider is missing or marked
  for deletion. A target names resources, or a provider whose users all move.
risk: If the new provider reaches another account, region or cluster, a refresh finds nothing there and forgets the resources.
advice: Preview before any refresh.
references:
  - https://github.com/pulumi/pulumi/issues/16366
  - https://github.com/pulumi/pulumi/issues/19363
params:
  to: {description: "The provider to use: its URN, or its name if that is unique."}
rules:
  - steps:
      - replace-lost-provider: "${to}"
tests:
  - name: repoints a resource whose provider is gone
    set: {to: r1}
    before:
      - {type: "pulumi:providers:aws"}
      - {type: "aws:s3/bucket:Bucket", provider: "urn:pulumi:dev::test::pulumi:providers:aws::gone::1"}
    after: [{}, {provider: "urn:pulumi:dev::test::pulumi:providers:aws::r1::id-1"}]
  - name: leaves a resource with a live provider alone
    set: {to: r1}
    before: [{type: "pulumi:providers:aws"}, {type: "aws:s3/bucket:Bucket"}]
