version: 1
name: aws-lifecycle-numbers
summary: Convert a lifecycle configuration's stored strings to numbers
safety: review
evidence: inferred
description: >
  An older provider stored `newerNoncurrentVersions` and the filter's object sizes as
  strings, and this one wants numbers.

  This converts them, and removes those that are empty.
risk: If the program gives them as strings too, it must change as well.
advice: Upgrade to aws 6.73.0, which reads the strings and needs no edit.
references:
  - https://github.com/pulumi/pulumi-aws/issues/5283
  - https://github.com/pulumi/pulumi-aws/issues/5222
symptom:
  error:
    - pattern: (?:newer_noncurrent_versions|object_size_(?:greater|less)_than).{0,10}Expected a Number
      sample: 'objectEncoder failed on property "newer_noncurrent_versions": Expected a Number, got resource.PropertyValue{V:"3"} true'
      provider: aws
      on: all
rules:
  - match: {type: ["aws:s3/bucketLifecycleConfiguration*", "aws:index/s3BucketLifecycleConfiguration:*"]}
    steps:
      - convert:
          path: $['inputs','outputs'].rules..['newerNoncurrentVersions','objectSizeGreaterThan','objectSizeLessThan']
          to: number
          empty: remove
tests:
  - name: converts the numbers, and removes the empty ones
    before:
      type: "aws:s3/bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2"
      outputs: {rules: [{filter: {objectSizeLessThan: "", prefix: ""}, noncurrentVersionExpiration: {newerNoncurrentVersions: "3"}}]}
    after:
      outputs: {rules: [{filter: {prefix: ""}, noncurrentVersionExpiration: {newerNoncurrentVersions: 3}}]}
  - name: leaves numbers alone
    before: {type: "aws:s3/bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2", outputs: {rules: [{filter: {objectSizeLessThan: 5}}]}}
