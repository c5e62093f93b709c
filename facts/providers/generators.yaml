packages: [random, tls]

has-no-cloud: true
makes-secrets: true

types:
  - {type: ["random:index:RandomPassword", "random:index:Password", "random:index:RandomString", "random:index:String"], generates: text}
  - {type: ["random:index:RandomUuid", "random:index:Uuid"], generates: uuid}
  - {type: ["random:index:RandomId", "random:index:Id"], generates: bytes}
