packages: [random, tls]

has-no-cloud: true
makes-secrets: true

types:
  - {type: ["*Password", "*:RandomBytes", "*:Bytes"], holds: a secret that exists nowhere else}
