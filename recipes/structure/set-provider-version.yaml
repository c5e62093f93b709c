version: 1
name: set-provider-version
summary: Change the version of a package's providers, with their default names and references
safety: review
evidence: source
description: >
  Pulumi cannot load or download the plugin version that the state names (`no resource
  plugin found`), or that version has a bug that stops `refresh` and `destroy`. This
  changes the version, a default provider's name and every reference to it. If an equal
  provider of the new version is there already, the two merge.
risk: The new version reads outputs that the old one wrote; across a major version it may misread them.
advice: Stay within the major version if you can, and preview before the next `up`.
references:
  - https://github.com/pulumi/pulumi/issues/9878
  - https://github.com/pulumi/pulumi/issues/10710
  - https://github.com/pulumi/pulumi-tls/issues/169
params:
  package: {description: "The provider's package, such as `gcp`."}
  to: {description: "A version that can be installed, such as the one that the program uses now."}
  from: {description: "Only the providers of this version.", default: ""}
symptom:
  error:
    - pattern: 40[34] HTTP error fetching plugin from \S*/pulumi-resource-(?<package>aws|aws-native|awsx|azure|azure-native|azuread|cloudflare|command|datadog|digitalocean|docker|docker-build|eks|gcp|github|gitlab|google-native|kubernetes|mongodbatlas|mysql|postgresql|random|snowflake|tls|vault)-v(?<from>\d+\.\d+\.\d+)-
      sample: 404 HTTP error fetching plugin from https://example.com/pulumi-resource-tls-v2.1.0-darwin-arm64.tar.gz
      on: all
rules:
  - match: {type: "pulumi:providers:${package}", where: "'${from}' == '' || @.inputs.version == '${from}'"}
    steps:
      - provider-version: "${to}"
tests:
  - name: changes the version, the name and the reference
    set: {package: tls, to: 5.0.6}
    before:
      - {type: "pulumi:providers:tls", urn: "urn:pulumi:dev::test::pulumi:providers:tls::default_4_1_0", inputs: {version: 4.1.0}}
      - {type: "tls:index/privateKey:PrivateKey", provider: "urn:pulumi:dev::test::pulumi:providers:tls::default_4_1_0::id-1"}
    after:
      - {urn: "urn:pulumi:dev::test::pulumi:providers:tls::default_5_0_6", inputs: {version: 5.0.6}, outputs: {version: 5.0.6}}
      - {provider: "urn:pulumi:dev::test::pulumi:providers:tls::default_5_0_6::id-1"}
  - name: leaves a package with a longer name alone
    set: {package: aws, to: 6.0.0}
    before: {type: "pulumi:providers:aws-native", inputs: {version: 1.0.0}}
