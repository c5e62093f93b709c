version: 1
name: strip-provider-credentials
summary: Remove expired credentials from a provider's stored settings
safety: review
evidence: inferred
description: >
  `refresh` and `destroy` fail with `ExpiredToken`, `invalid authentication
  credentials` or a 401, although your own credentials work: they use the keys stored
  with the provider. Without those keys, the provider looks in the environment.

  It knows aws, gcp, azure-native, cloudflare, github and vault. The lists of keys are
  inferred from each provider's configuration schema.
risk: If the environment's credentials are for another account, a refresh finds nothing there and forgets the resources.
advice: >
  Try `pulumi refresh --run-program` first (CLI 3.169.0 or later), which needs no edit. Keep
  short-lived credentials in the environment, not in the provider's arguments.
references:
  - https://github.com/pulumi/pulumi/issues/9107
  - https://github.com/pulumi/pulumi-aws/issues/890
  - https://github.com/pulumi/pulumi-gcp/issues/1759
needs-target: true
symptom:
  error:
    - pattern: (?i)ExpiredToken|token.{0,40}(?:is|has) expired|InvalidClientTokenId|invalid authentication credentials|Bad credentials|invalid_grant|AADSTS7000222|invalid (?:api |access )?token|Authentication error \(10000\)
      sample: "operation error STS: GetCallerIdentity, api error ExpiredToken: The security token included in the request is expired"
      on: provider
rules:
  - match: {type: "pulumi:providers:aws"}
    steps:
      - remove: $['inputs','outputs']['accessKey','secretKey','token']
  - match: {type: ["pulumi:providers:gcp", "pulumi:providers:google"]}
    steps:
      - remove: $['inputs','outputs']['accessToken','credentials']
  - match: {type: "pulumi:providers:azure-native"}
    steps:
      - remove: $['inputs','outputs'].clientSecret
  - match: {type: "pulumi:providers:cloudflare"}
    steps:
      - remove: $['inputs','outputs']['apiToken','apiKey','apiUserServiceKey']
  - match: {type: ["pulumi:providers:github", "pulumi:providers:vault"]}
    steps:
      - remove: $['inputs','outputs'].token
tests:
  - name: removes the keys and keeps the region
    target: r1
    before: {type: "pulumi:providers:aws", inputs: {accessKey: a, secretKey: b, token: c, region: r}, outputs: {token: c, region: r}}
    after: {inputs: {region: r}, outputs: {region: r}}
  - name: leaves a resource's own token alone
    target: r1
    before: {type: "vault:index/token:Token", inputs: {token: t}}
