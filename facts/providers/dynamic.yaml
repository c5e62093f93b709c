# Dynamic providers. Their code is in the state.
packages: [pulumi-nodejs, pulumi-python]

manages-anything: true
