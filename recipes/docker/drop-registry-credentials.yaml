version: 1
name: drop-registry-credentials
summary: Remove an image's stored registry login, which has expired
safety: review
evidence: source
description: >
  A refresh uses the registry token that is stored on the image itself, not on its
  provider, and that token has expired. The image is not gone.

  The whole entry goes, since one without a password would still hide this machine's login.
risk: The next preview shows a diff in `registries`, and `up` builds the image again.
advice: Try `pulumi refresh --run-program` first (CLI 3.169.0 or later), which needs no edit. After the edit, `docker login` before you refresh.
references:
  - https://github.com/pulumi/pulumi-docker-build/issues/121
  - https://github.com/pulumi/pulumi-docker-build/issues/424
needs-target: true
symptom:
  error:
    - pattern: (?i)unauthorized|authorization token has expired|\b40[13]\b
      # A build fails in these words on the login for a base image, and a push on the program's. Neither is stored.
      unless: failed to (?:solve|push|resolve source metadata)|load metadata for
      sample: "failed to request manifest head: request failed: unauthorized [http 403]: Your authorization token has expired"
      provider: docker-build
rules:
  - match: {type: ["docker-build:index:Image", "docker-build:index:Index"]}
    steps:
      - remove: $['inputs','outputs']['registries','registry']
tests:
  - name: removes the login
    before: {type: "docker-build:index:Image", outputs: {digest: d, registries: [{address: r, password: p}]}}
    after: {outputs: {digest: d}}
  - name: leaves an image without one alone
    before: {type: "docker-build:index:Image", outputs: {digest: d}}
