packages: [random, tls, time, "null"]
rotated-by: [keepers]

types:
  - is: {holds: a secret that exists nowhere else}
    names:
      index: [Bytes, Password, RandomBytes, RandomPassword]
  - is: nothing
    names:
      index: [CertRequest, Id, Integer, LocallySignedCert, Offset, Pet, RandomId, RandomInteger, RandomPet, RandomShuffle, RandomString, RandomUuid,
        RandomUuid4, RandomUuid7, Resource, Rotating, SelfSignedCert, Shuffle, Sleep, Static, String, Uuid]
