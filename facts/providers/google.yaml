packages: [gcp, google, google-beta, google-native]

credentials: [credentials, accessToken, impersonateServiceAccount]

types:
  - {type: ["*:storage:Bucket", "*:storage/v1:Bucket", "*:index:StorageBucket"], ids-unique-in: world}
  - {type: ["gcp:storage:Bucket", "google*:index:StorageBucket"], ids: ["{name}"]}
  - {type: ["gcp:certificatemanager:Certificate", "google*:index:CertificateManagerCertificate"], ids: ["{location|global}/{name}"]}

  # What is lost with an object.
  - {type: ["*:filestore:Instance", "*:index:FilestoreInstance"], holds: files}
  - type: ["*:sqladmin/*:Instance", "*:spanner*:Instance", "*:index:SpannerInstance", "*:bigtable*:Instance", "*:index:BigtableInstance",
      "*:redis*:Instance", "*:index:RedisInstance", "*:redis*:Cluster", "*:index:RedisCluster", "*:alloydb*:Cluster", "*:index:AlloydbCluster"]
    holds: a database
  - {type: ["*:pubsub*:Subscription", "*:index:PubsubSubscription", "*:pubsub*:Topic", "*:index:PubsubTopic"], holds: messages}
  - {type: ["*KeyRing"], holds: a key}
  - {type: ["*:logging:*BucketConfig", "*:index:Logging*BucketConfig"], holds: logs}
  - {type: ["*:index:ArtifactRegistryRepository"], holds: all that was pushed to it}
  - {type: ["*:container*:Cluster", "*:index:ContainerCluster", "*:organizations:Project", "*:index:Project"], holds: all that runs in it}
