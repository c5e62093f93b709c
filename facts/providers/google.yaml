packages: [gcp, google, google-beta, google-native]

credentials: [credentials, accessToken, impersonateServiceAccount]

types:
  - {type: ["*:storage:Bucket", "*:storage/v1:Bucket", "*:index:StorageBucket"], ids-unique-in: world}
  - {type: ["gcp:storage:Bucket", "google*:index:StorageBucket"], ids: ["{name}"]}
  - {type: ["gcp:certificatemanager:Certificate", "google*:index:CertificateManagerCertificate"], ids: ["{location|global}/{name}"]}
