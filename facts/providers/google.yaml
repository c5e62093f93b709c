packages: [gcp, google, google-beta, google-native]

credentials: [credentials, accessToken, impersonateServiceAccount]

types:
  - {type: ["*:storage:Bucket", "*:storage/v1:Bucket", "*:index:StorageBucket"], ids-unique-in: world}
