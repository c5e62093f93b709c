# What holds for the types of every provider. The labels here and under holdings/ are model-labelled.

# By the end of a type's name, where its provider's file does not list it. The first that fits counts.
# Only those that hold something apply to a provider without a file.
families:
  - name: safeguards
    ends: [BackupPolicy, BackupPlan, BackupPlanAssociation, BackupSchedule, BackupConfiguration, RetentionPolicy, ImmutabilityPolicy,
      SnapshotPolicy, SnapshotSchedule, SnapshotScheduleAssociation, RecycleBinPolicy, ProtectionPolicy, ReplicationPolicy,
      ReplicationPolicyAssociation, LegalHold, LockConfiguration]
    is: guard
    samples: ["aws:efs:BackupPolicy", "gcp:spanner:BackupSchedule", "azure-native:sql:LongTermRetentionPolicy"]
    counter-samples: ["aws:backup:VaultPolicy", "aws:sns:DataProtectionPolicy"]
  - name: expiry rules
    ends: [LifecyclePolicy, LifecycleConfiguration, GCPolicy]
    is: expiry
    samples: ["aws:ecr:LifecyclePolicy", "aws:s3:BucketLifecycleConfigurationV2", "aws:index:S3BucketLifecycleConfiguration"]
    counter-samples: ["aws:sagemaker:NotebookInstanceLifecycleConfiguration", "aws:dlm:LifecyclePolicy"]
  - name: attachments and bindings
    ends: [Attachment, Association, Binding, Membership, IamMember, Assignment, Grant, AccessControl]
    is: relation
    samples: ["aws:iam:RolePolicyAttachment", "gcp:storage:BucketIAMMember", "azure-native:authorization:RoleAssignment", "github:index:TeamMembership"]
    counter-samples: ["aws:cleanrooms:Membership", "azure-native:apimanagement:ApiIssueAttachment", "unheard-of:index:Attachment"]
  - name: policies and rules
    ends: [Policy, Permission, Permissions, Rule, Rules, Ruleset, RuleGroup, RuleCollection, RoleDefinition, Exclusive]
    is: nothing
    samples: ["aws:s3:BucketPolicy", "aws-native:events:Rule", "azure:network:NetworkSecurityRule", "kubernetes:kyverno.io/v1:ClusterPolicy"]
    counter-samples: ["gcp:projects:IAMPolicy", "gcp:accesscontextmanager:AccessPolicy", "aws:rbin:Rule", "azure:storage:ManagementPolicy"]
  - name: alarms
    ends: [Alarm, Alert, HealthCheck, DiagnosticSetting]
    is: nothing
    samples: ["aws:cloudwatch:MetricAlarm", "aws-native:cloudwatch:Alarm", "azure:monitoring:MetricAlert"]
    counter-samples: ["aws:iotevents:AlarmModel"]
  - name: connections
    ends: [PrivateEndpointConnection, PrivateEndpoint, Peering, Accepter, ParameterGroup, SubnetGroup, Webhook, Patch]
    is: nothing
    samples: ["aws:rds:ParameterGroup", "azure-native:sql:PrivateEndpointConnection", "kubernetes:core/v1:NamespacePatch"]
    counter-samples: ["kubernetes:core/v1:PersistentVolumePatch"]
  - name: stores of files
    ends: [Bucket, Volume, Disk, FileSystem]
    is: {holds: files}
    samples: ["unheard-of:index:Volume", "aws:index:S3Bucket"]
    counter-samples: ["gcp:compute:BackendBucket", "gcp:compute:AttachedDisk"]
  - name: databases
    ends: [Database, DatabaseInstance, DatabaseCluster, DatabaseDb, Keyspace, Dataset, Table]
    is: {holds: a database}
    samples: ["digitalocean:index:DatabaseCluster", "gcp:bigquery:Table"]
    counter-samples: ["aws:ec2:RouteTable", "azure-native:datafactory:Dataset"]
  - name: backups
    ends: [Snapshot, Backup, BackupVault]
    is: {holds: backups}
    samples: ["aws:rds:ClusterSnapshot"]
    counter-samples: ["aws:ebs:FastSnapshotRestore"]
  - name: queues
    ends: [Queue, KafkaTopic]
    is: {holds: messages}
    samples: ["aws:sqs:Queue", "kubernetes:kafka.strimzi.io/v1beta2:KafkaTopic"]
    counter-samples: ["aws:batch:JobQueue"]
  - name: keys
    ends: [PrivateKey, CryptoKey, KmsKey]
    is: {holds: a key}
    samples: ["tls:index:PrivateKey", "aws:index:KmsKey"]
    counter-samples: ["aws:ebs:DefaultKmsKey"]
  - name: secrets
    ends: [Secret, Vault]
    is: {holds: secrets}
    samples: ["gcp:secretmanager:Secret"]
    counter-samples: ["github:index:ActionsSecret", "kubernetes:bitnami.com/v1alpha1:SealedSecret"]
  - name: logs
    ends: [LogGroup]
    is: {holds: logs}
    samples: ["aws-native:logs:LogGroup"]
    counter-samples: ["aws:cloudwatch:LogMetricFilter"]
  - name: clusters
    ends: [Namespace, KubernetesCluster]
    is: {holds: all that runs in it}
    samples: ["kubernetes:core/v1:Namespace", "digitalocean:index:KubernetesCluster"]
    counter-samples: ["aws:servicediscovery:PrivateDnsNamespace"]
  - name: repositories
    ends: [Repository]
    is: {holds: all that was pushed to it}
    samples: ["aws:index:EcrRepository", "github:index:Repository"]
    counter-samples: ["github:index:TeamRepository", "gcp:cloudbuildv2:Repository"]

# Single types of providers that have no file.
others:
  a database: ["snowflake:*:Schema", "databricks:*:Schema", "databricks:*:Catalog", "mongodbatlas:*Cluster", "aiven:*:Pg", "aiven:*:Mysql",
    "neon:*:Project", "neon:*:Branch", "alicloud:rds:Instance"]
  messages: ["kafka:*:Topic", "aiven:*:Kafka"]
  secrets: ["vault:*:Mount"]
  all that was pushed to it: ["gitlab:*:Project", "gitlab:*:Group"]
  a machine and its disks: ["digitalocean:*:Droplet", "hcloud:*:Server", "linode:*:Instance", "openstack:compute:Instance"]

# What an entry says of its own delete, whatever its type holds.
loses:
  - {key: dropCascade, holds: all that depends on it, is-force: true}
  - {key: cascade, holds: all that depends on it, is-force: true}
  - {key: forceDestroy, holds: all that is in it, is-force: true}
  - {key: forceDelete, holds: all that is in it, is-force: true, unset-in: ["aws:ecr:Repository", "aws:index:EcrRepository"]}
  - {key: emptyOnDelete, holds: all that is in it, is-force: true}
  - {key: deleteContentsOnDestroy, holds: all that is in it, is-force: true}
  - {key: purgeOnDestroy, holds: all that is in it}
  - {key: deletionPolicy, is: [FORCE, CASCADE], holds: all that is in it}
  - {key: skipFinalSnapshot, holds: "its data, with no final snapshot"}
  - {key: recoveryWindowInDays, is: ["0"], holds: "its value, with no time to recover it"}

# Outputs that keep an object from being deleted.
blocks:
  - {key: deletionProtection, in-state: ["gcp:*", "google:*", "google-beta:*"], except: ["*:compute:Instance", "*:index:ComputeInstance"]}
  - {key: deletionPolicy, words: [PREVENT, DELETE], in-state: ["gcp:*", "google:*", "google-beta:*"]}
  - {key: deletionProtectionEnabled}
  - {key: settings.deletionProtectionEnabled}
  - {key: enableDeletionProtection}
  - {key: disableApiTermination}
  - {key: enableTerminationProtection}
  - {key: terminationProtection}

# Keys of an update, as globs in lower case.
updates:
  amounts: ["*retention*", "*retain*", "*expir*", "*ttl", "*ttl?", "*ttlseconds", "*recoverywindow*", "*deletionwindow*", "*backtrackwindow*", "*keep*",
    size, "*volumesize*", "*disksize*", "*storagesize*", allocatedstorage, storage, storagemb, maxsizebytes, "*capacitygb", quota,
    "*partitioncount", "*partitions", numcachenodes, "*historylimit"]
  lifetimes: ["*retention*", "*expir*", "*ttl", "*ttl?", "*ttlseconds"]
  zero-is-forever: [retentionindays]
  guards: ["*protect*", "*prevent*destr*", "*versioning*", "*backup*", "*pointintime*", "*pitr*", "*softdelete*", "*retention*", "*retain*", "*objectlock*",
    "*mutability*", "*reclaimpolicy", deletionpolicy, "*resource-policy", skipdestroy, "skipdrop*", archiveondestroy, isenabled, disableapitermination,
    served, "*replication*", "*keep*", temporaryhold, eventbasedhold]
  on-by-default: ["*persist*", "postgres*", mysql, mariadb, "mongo*", redis, minio, kafka, elasticsearch, database, crds, installcrds]
  hazards: ["skipfinal*", forcedestroy, "forcedelete*", "*cascade", deleteontermination, autodelete, deleteautomatedbackups, emptyondelete,
    deletecontentsondestroy, purgeondestroy, "deletedataon*"]
  of-deletes: ["*protect*", "*prevent*destr*", "*reclaimpolicy", deletionpolicy, "*resource-policy", skipdestroy, "skipdrop*", "retain*", keephistory, keepdisks,
    "finalsnapshot*", "*recoverywindow*", "*deletionwindow*", finalizers, archiveondestroy, disableapitermination]
  expiries: ["*lifecycle*", ttl, "timetolive*", ttlconfig, "cleanuppolic*", customdeletionrules]
  marks-of-expiry: ["*expir*", ttl, "timetolive*", ttlconfig, "delete*", "maxage*", "maxversion*"]
  parts: [replicas, versions, templatebody.resources, template.resources, templatecontent.resources, schema, columns, fields, databases, "*blockdevices", attacheddisks, datadisks, storagedatadisks, volumeclaimtemplates,
    nodepools, agentpoolprofiles, columnfamilies, clusters, geolocations, locations, tablespaces, "finalsnapshot*", finalizers, retentionpolicy,
    immutabilitypolicy, objectlockconfiguration]
  documents: [templatebody, templatecontent]
  sources: [templateurl, templatelink, "*existingclaim", claimname, "restoreto*", restorebackupcontext, fullnameoverride, nameoverride]
