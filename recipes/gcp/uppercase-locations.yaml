version: 1
name: uppercase-locations
summary: Upper-case a bucket's locations, to go with upper case in the program
safety: review
evidence: provider
description: >
  The API stores a dual-region bucket's `dataLocations` in upper case. With lower
  case in the program, gcp before 7.29.0 replaces the bucket, deleting it first.

  This upper-cases `location` and `dataLocations` in the inputs and outputs. Use it
  together with the lasting cure, upper case in the program. If the program cannot
  change yet, use `match-location-case`.
risk: The replacement stays in the preview until the program has upper case too.
advice: >
  Write the locations in upper case in the program, or upgrade to gcp 7.29.0. Give
  the bucket `protect: true`.
references:
  - https://github.com/pulumi/pulumi-gcp/issues/1780
fixed-in: 7.29.0
symptom: {path: customPlacementConfig, cause: case-only}
suggest:
  type: "gcp:*"
  where: >-
    @.inputs.customPlacementConfig.dataLocations[?search(@, '[a-z]')]
    && @.outputs.customPlacementConfig.dataLocations
    && !@.outputs.customPlacementConfig.dataLocations[?search(@, '[a-z]')]
rules:
  - match: {type: ["gcp:storage/bucket:Bucket", "google:index/storageBucket:StorageBucket"]}
    steps:
      - uppercase:
          - $.inputs.location
          - $.inputs.customPlacementConfig.dataLocations[*]
          - $.outputs.location
          - $.outputs.customPlacementConfig.dataLocations[*]
tests:
  - name: upper-cases inputs and outputs
    before:
      type: "gcp:storage/bucket:Bucket"
      inputs: {name: logs, location: eu, customPlacementConfig: {dataLocations: [europe-west1]}}
      outputs: {location: EU, customPlacementConfig: {dataLocations: [europe-west1]}}
    after:
      inputs: {name: logs, location: EU, customPlacementConfig: {dataLocations: [EUROPE-WEST1]}}
      outputs: {location: EU, customPlacementConfig: {dataLocations: [EUROPE-WEST1]}}
  - name: leaves other types alone
    before: {type: "gcp:bigquery/dataset:Dataset", inputs: {location: europe-west1}}
