version: 1
name: allow-force-destroy
summary: Let the provider empty a bucket or a repository when it deletes it
safety: review
evidence: provider
description: >
  It is not empty, and the state does not have `forceDestroy` (or `forceDelete`), with
  which the provider would empty it first.
risk: The next `up` or `destroy` deletes everything in it, for good.
advice: If nothing in it is needed, empty it yourself, or set the option in the program and run `up` before you remove the resource.
references:
  - https://www.pulumi.com/registry/packages/gcp/api-docs/storage/bucket/
needs-target: true
symptom:
  error:
    - pattern: BucketNotEmpty|without \S?force_destroy\S? set to true|RepositoryNotEmptyException
      sample: Error trying to delete bucket shop containing objects without `force_destroy` set to true
rules:
  - match: {type: ["aws:s3/bucket:*", "aws:s3/bucketV2:*", "aws:index/s3Bucket:*", "gcp:storage/bucket:*", "google:index/storageBucket:*"]}
    steps:
      - set: {path: $.outputs.forceDestroy, value: true}
  - match: {type: ["aws:ecr/repository:*", "aws:index/ecrRepository:*"]}
    steps:
      - set: {path: $.outputs.forceDelete, value: true}
tests:
  - name: sets each type's own option
    before: [{type: "gcp:storage/bucket:Bucket", outputs: {forceDestroy: false}}, {type: "aws:ecr/repository:Repository", outputs: {}}]
    after: [{outputs: {forceDestroy: true}}, {outputs: {forceDelete: true}}]
  - name: leaves another type alone
    before: {type: "aws:sqs/queue:Queue", outputs: {}}
