packages: [random, tls]

has-no-cloud: true
makes-secrets: true
