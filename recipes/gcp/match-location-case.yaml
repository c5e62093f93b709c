version: 1
name: match-location-case
summary: Spell a bucket's stored locations as the program does, to stop its replacement
safety: review
evidence: provider
description: >
  The API stores a dual-region bucket's `dataLocations` in upper case. With lower
  case in the program, gcp before 7.29.0 replaces the bucket, deleting it first.

  This respells the outputs like the inputs, where only case or order differs. It
  is for when the program cannot change yet. `location` is left alone, since the
  provider upper-cases that one itself.

  A refresh upper-cases the inputs too, and then only the preview has the program's
  spelling. `check --preview` passes it as `locations`.
risk: The replacement returns with the next refresh or update of the bucket.
advice: >
  Upgrade to gcp 7.29.0, or write the locations in upper case in the program; after
  this recipe, the latter also needs `uppercase-locations` or a refresh. Give the
  bucket `protect: true`.
references:
  - https://github.com/pulumi/pulumi-gcp/issues/1780
fixed-in: 7.29.0
params:
  locations: {description: "The program's locations as a JSON list, where the state's inputs no longer have them.", type: json, default: "[]"}
symptom: {path: customPlacementConfig, cause: case-only, take: {locations: customPlacementConfig.dataLocations}}
suggest:
  type: "gcp:*"
  where: "@.inputs.customPlacementConfig.dataLocations[?search(@, '[a-z]')]"
rules:
  - match: {type: ["gcp:storage/bucket:Bucket", "google:index/storageBucket:StorageBucket"]}
    steps:
      - respell:
          path: $.inputs.customPlacementConfig.dataLocations[*]
          as: "${locations}"
      - respell:
          path: $.outputs.customPlacementConfig.dataLocations[*]
          like: $.inputs.customPlacementConfig.dataLocations[*]
tests:
  - name: respells the outputs, in their own order
    before:
      type: "gcp:storage/bucket:Bucket"
      inputs: {customPlacementConfig: {dataLocations: [us-east1, us-west1]}}
      outputs: {customPlacementConfig: {dataLocations: [US-WEST1, US-EAST1]}}
    after:
      outputs: {customPlacementConfig: {dataLocations: [us-west1, us-east1]}}
  - name: takes the spelling from the program after a refresh
    set: {locations: '["us-east1"]'}
    before:
      type: "google:index/storageBucket:StorageBucket"
      inputs: {customPlacementConfig: {dataLocations: [US-EAST1]}}
      outputs: {customPlacementConfig: {dataLocations: [US-EAST1]}}
    after:
      inputs: {customPlacementConfig: {dataLocations: [us-east1]}}
      outputs: {customPlacementConfig: {dataLocations: [us-east1]}}
  - name: leaves another region alone
    before:
      type: "gcp:storage/bucket:Bucket"
      inputs: {customPlacementConfig: {dataLocations: [us-east1]}}
      outputs: {customPlacementConfig: {dataLocations: [US-EAST4]}}
