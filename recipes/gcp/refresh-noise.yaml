version: 1
name: refresh-noise
summary: Diffs that older CLIs show on a healthy state, such as `~etag` on IAM resources
safety: advice
evidence: source
description: >
  `refresh` shows `~etag` on gcp IAM resources, and `up --refresh` shows self-link
  and region diffs on rows with no planned operation. The state is healthy: both
  were faults of the CLI's display, fixed in 3.115.0 and 3.120.0.

  Deleting `outputs.etag` cures nothing, and on an IAM policy it removes the guard
  against overwriting someone else's change.
advice: Upgrade the Pulumi CLI to 3.120.0 or later, and leave the state as it is.
references:
  - https://github.com/pulumi/pulumi/issues/13356
symptom: {path: etag}
suggest: {cli-version: "<3.120.0"}
rules:
  - match:
      type:
        - "google:index/*Iam*"
        - "gcp:*IamMember"
        - "gcp:*IAMMember"
        - "gcp:*IamBinding"
        - "gcp:*IAMBinding"
        - "gcp:*IamPolicy"
        - "gcp:*IAMPolicy"
        - "gcp:*IamAuditConfig"
        - "gcp:*IAMAuditConfig"
tests:
  - name: recognises an IAM resource and keeps its etag
    before: {type: "gcp:projects/iAMMember:IAMMember", outputs: {etag: BwX1}}
  - name: says nothing of another resource's etag
    before: {type: "gcp:bigquery/table:Table", outputs: {etag: BwX1}}
