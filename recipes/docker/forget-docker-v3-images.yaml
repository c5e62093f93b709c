version: 1
name: forget-docker-v3-images
summary: Forget the `docker:image:Image` components that docker 4 cannot take over
safety: review
evidence: source
description: >
  In docker 3 an image was a component, `docker:image:Image`, with no provider. docker 4
  claims it through an alias, and fails for want of one.
risk: The next `up` builds and pushes the images again. Those in the registry stay.
advice: Preview; what uses an image may be updated to its new digest.
references:
  - https://github.com/pulumi/pulumi-docker/issues/563
expect-creates: true
symptom:
  error:
    - pattern: expected '::' in provider reference ''
      sample: expected '::' in provider reference ''
      provider: docker
      on: all
rules:
  - match: {type: "docker:image:Image", where: "@.custom != true"}
    steps:
      - delete: {detach: true}
tests:
  - name: forgets the component
    before: {type: "docker:image:Image", custom: false}
    after: [deleted]
  - name: leaves a docker 4 image alone
    before: {type: "docker:index/image:Image"}
