packages: [gcp, google, google-beta, google-native]
keeps: [{key: deletionPolicy, is: [ABANDON]}]
loses:
  - {key: disableOnDestroy, holds: all that the service made}
contents:
  - {types: ["secretmanager:SecretVersion", "secretmanager:RegionalSecretVersion"], keys: [secretData, secretDataWo]}
  - {types: ["storage:BucketObject"], keys: [content, source]}

types:
  - is: {holds: a database}
    names:
      alloydb: [Cluster]
      apigee: [EnvironmentKeyvaluemaps]
      biglake: [Catalog, HiveCatalog, IcebergCatalog]
      bigtable: [Instance]
      datafusion: [Instance]
      dataproc: [MetastoreService]
      discoveryengine: [DataStore]
      firestore: [Document]
      looker: [Instance]
      memorystore: [Instance]
      oracledatabase: [CloudExadataInfrastructure, CloudVmCluster, DbSystem, ExadbVmCluster]
      redis: [Cluster, Instance]
      spanner: [Instance, InstancePartition]
      sqladmin: [Instance]
      vectorsearch: [Collection, DataObject, Index]
      vertex: [AiFeatureOnlineStore, AiFeatureStore, AiFeatureStoreEntityType, AiIndex, AiMetadataStore, AiRagCorpus, AiTensorboard]
  - is: {holds: a key}
    names:
      certificateauthority: [Authority, CaPool]
      kms: [CryptoKeyVersion, KeyHandle, KeyRing]
  - is: {holds: a machine and its disks}
    names:
      colab: [Runtime]
      compute: [Instance, InstanceFromMachineImage, InstanceFromTemplate]
      notebooks: [Instance]
      tpu: [V2Vm]
      workbench: [Instance]
      workstations: [Workstation]
  - is: {holds: a secret that exists nowhere else}
    names:
      iam: [OauthClient, OauthClientCredential]
      projects: [ApiKey]
      recaptcha: [EnterpriseKey]
      serviceaccount: [Key]
      sql: [SslCert]
      storage: [HmacKey]
  - is: {holds: all that runs in it}
    names:
      apigee: [Environment, Instance, Organization]
      appengine: [Application]
      assuredworkloads: [Workload]
      cloudresourcemanager: [Project]
      composer: [Environment]
      configdeployment: [Deployment]
      container: [AwsCluster, AzureCluster, Cluster]
      dataproc: [Cluster]
      deploymentmanager: [Deployment]
      diagflow: [Agent, CxAgent]
      edgecontainer: [Cluster]
      firebase: [HostingSite, Project]
      gkeonprem: [BareMetalAdminCluster, BareMetalCluster, VmwareAdminCluster, VMwareCluster]
      index: [Folder, Project]
      organizations: [Folder, Project]
      securesourcemanager: [Instance]
      vmwareengine: [Cluster, PrivateCloud]
      workstations: [WorkstationCluster]
  - is: {holds: an address that its clients know}
    names:
      apigateway: [Gateway]
      compute: [Address, GlobalAddress, HaVpnGateway, PublicAdvertisedPrefix, PublicDelegatedPrefix]
  - is: {holds: an identity that grants refer to}
    names:
      iam: [WorkloadIdentityPool]
      index: [ServiceAccount]
      serviceaccount: [Account]
  - is: {holds: backups}
    names:
      compute: [Image, MachineImage]
  - is: {holds: everyone's access}
    names:
      accesscontextmanager: [AccessPolicy]
      folder: [IAMPolicy]
      index: [OrganizationIamPolicy, ProjectIamPolicy]
      organizations: [IAMPolicy]
      projects: [IAMPolicy]
  - is: {holds: files}
    names:
      compute: [StoragePool]
      filestore: [Instance]
      healthcare: [ConsentStore, DicomStore, FhirStore, Hl7Store]
      lustre: [Instance]
      netapp: [StoragePool]
      parallelstore: [Instance]
      storage: [BucketObject, Folder, ManagedFolder]
  - is: {holds: its DNS records}
    names:
      clouddomains: [Registration]
      dns: [ManagedZone]
  - is: {holds: logs}
    names:
      logging: [BillingAccountBucketConfig, FolderBucketConfig, OrganizationBucketConfig, ProjectBucketConfig]
      monitoring: [MetricDescriptor]
  - is: {holds: messages}
    names:
      managedkafka: [Cluster, Topic]
      pubsub: [LiteSubscription, LiteTopic, Subscription, Topic]
  - is: {holds: secrets}
    names:
      secretmanager: [RegionalSecretVersion, SecretVersion]
  - is: {holds: user accounts}
    names:
      activedirectory: [Domain]
      cloudidentity: [Group]
      iam: [WorkforcePool]
      identityplatform: [Config, Tenant]
  - is: expiry
    names:
      firestore: [Field]
  - is: guard
    names:
      compute: [DiskAsyncReplication, DiskResourcePolicyAttachment, RegionDiskResourcePolicyAttachment, ResourcePolicy]
      netapp: [VolumeReplication]
      resourcemanager: [Lien]
  - is: relation
    names:
      bigquery: [DatasetAccess]
  - is: nothing
    names:
      accesscontextmanager: [AccessLevel, AccessLevelCondition, AccessLevels, AuthorizedOrgsDesc, ServicePerimeter, ServicePerimeterDryRunResource,
        ServicePerimeterResource, ServicePerimeters]
      alloydb: [User]
      apigateway: [Api, ApiConfig]
      appengine: [DomainMapping, EngineSplitTraffic, FlexibleAppVersion, ServiceNetworkSettings, StandardAppVersion]
      bigquery: [AppProfile, Connection, DataTransferConfig, Job, Routine]
      bigtable: [AppProfile, AuthorizedView, LogicalView]
      billing: [Budget]
      binaryauthorization: [Attestor]
      certificatemanager: [Certificate, CertificateIssuanceConfig, CertificateMap, CertificateMapEntry, DnsAuthorization, TrustConfig]
      cloudasset: [FolderFeed, OrganizationFeed, ProjectFeed]
      cloudbuild: [BitbucketServerConfig, Trigger, WorkerPool]
      cloudbuildv2: [Connection, Repository]
      clouddeploy: [Automation, CustomTargetType, DeliveryPipeline, Target]
      cloudfunctions: [Function]
      cloudfunctionsv2: [Function]
      cloudrun: [DomainMapping, Service]
      cloudrunv2: [Job, Service, WorkerPool]
      cloudscheduler: [Job]
      compute: [AttachedDisk, Autoscaler, BackendBucket, BackendBucketSignedUrlKey, BackendService, BackendServiceSignedUrlKey, CrossSiteNetwork,
        ExternalVpnGateway, Firewall, GlobalNetworkEndpoint, GlobalNetworkEndpointGroup, InstanceGroup, InstanceGroupNamedPort, InstanceSettings,
        InstanceTemplate, InterconnectAttachmentGroup, InterconnectGroup, ManagedSslCertificate, MangedSslCertificate, Network,
        NetworkEdgeSecurityService, NetworkEndpoint, NetworkEndpointGroup, NetworkEndpointList, NetworkPeeringRoutesConfig, NodeTemplate,
        PacketMirroring, PreviewFeature, ProjectCloudArmorTier, ProjectDefaultNetworkTier, ProjectMetadataItem, RegionAutoscaler, RegionBackendBucket,
        RegionBackendService, RegionHealthSource, RegionInstanceTemplate, RegionNetworkEndpoint, RegionNetworkEndpointGroup, RegionSslCertificate,
        RegionTargetHttpProxy, RegionTargetHttpsProxy, RegionTargetTcpProxy, RegionUrlMap, RolloutPlan, Route, Router, RouterInterface,
        RouterNamedSet, RouterNat, RouterNatAddress, RouterPeer, SecurityScanConfig, SharedVPCHostProject, SharedVPCServiceProject, SnapshotSettings,
        SSLCertificate, Subnetwork, TargetGrpcProxy, TargetHttpProxy, TargetHttpsProxy, TargetInstance, TargetPool, TargetSSLProxy, TargetTCPProxy,
        URLMap, VPNGateway, VPNTunnel, WireGroup]
      dataproc: [SessionTemplate, WorkflowTemplate]
      datastream: [ConnectionProfile, PrivateConnection]
      dns: [RecordSet]
      essentialcontacts: [Contact]
      eventarc: [Channel, Enrollment, GoogleApiSource, GoogleChannelConfig, MessageBus, Pipeline, Trigger]
      firebaserules: [Release]
      firestore: [Index]
      folder: [IamAuditConfig]
      iam: [WorkforcePoolProvider, WorkloadIdentityPoolProvider]
      iap: [Settings, TunnelDestGroup]
      index: [ProjectIamCustomRole, ProjectService]
      kms: [SecretCiphertext]
      logging: [BillingAccountExclusion, BillingAccountSink, FolderExclusion, FolderSettings, FolderSink, LinkedDataset, LogScope, LogView, Metric,
        OrganizationExclusion, OrganizationSettings, OrganizationSink, ProjectExclusion, ProjectSink, SavedQuery]
      managedkafka: [Acl]
      memcache: [Instance]
      monitoring: [CustomService, Dashboard, GenericService, Group, MonitoredProject, NotificationChannel, Slo, Snooze, UptimeCheckConfig]
      networkconnectivity: [Destination, GatewayAdvertisedRoute, Group, Hub, InternalRange, MulticloudDataTransferConfig, PolicyBasedRoute,
        RegionalEndpoint, Spoke, Transport]
      networkmanagement: [ConnectivityTest, NetworkMonitoringProvider, OrganizationVpcFlowLogsConfig, VpcFlowLogsConfig]
      networksecurity: [AddressGroup, BackendAuthenticationConfig, DnsThreatDetector, FirewallEndpoint, InterceptDeployment, InterceptDeploymentGroup,
        InterceptEndpointGroup, MirroringDeployment, MirroringDeploymentGroup, MirroringEndpoint, MirroringEndpointGroup, SacRealm, SecurityProfile,
        SecurityProfileGroup, UllMirroringCollector, UllMirroringEngine, UrlList]
      networkservices: [AgentConnectivityTemplate, AgentGateway, AuthzExtension, EdgeCacheKeyset, EdgeCacheOrigin, EdgeCacheService, Gateway,
        GrpcRoute, HttpRoute, LbEdgeExtension, LbRouteExtension, LbTrafficExtension, Mesh, MulticastDomain, MulticastDomainActivation,
        MulticastDomainGroup, MulticastGroupConsumerActivation, MulticastGroupProducerActivation, MulticastGroupRange, MulticastGroupRangeActivation,
        ServiceLbPolicies, TcpRoute, TlsRoute, WasmPlugin]
      organizations: [IamAuditConfig, IAMCustomRole]
      orgpolicy: [CustomConstraint]
      osconfig: [GuestPolicies, PatchDeployment, V2PolicyOrchestrator, V2PolicyOrchestratorForFolder, V2PolicyOrchestratorForOrganization]
      projects: [IAMAuditConfig, IAMCustomRole, Service, ServiceIdentity, UsageExportBucket]
      pubsub: [Schema]
      servicedirectory: [Endpoint, Namespace, Service]
      servicenetworking: [Connection, PeeredDnsDomain, VpcServiceControls]
      sql: [User]
      storage: [BucketACL, DefaultObjectACL, Notification, ObjectACL, TransferJob]
      tags: [TagBindingCollection, TagKey, TagValue]
      vpcaccess: [Connector]
      workflows: [Workflow]
