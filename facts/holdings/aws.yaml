packages: [aws, aws-native]
implied-modules: [ec2, rds]
keeps: [{key: skipDestroy}]
loses:
  - {key: deleteDataInFilesystem, holds: the files that it links}
contents:
  - {types: ["ssm:Parameter"], keys: [value, insecureValue, valueWo]}
  - {types: ["secretsmanager:SecretVersion"], keys: [secretString, secretBinary, secretStringWo]}
  - {types: ["s3:BucketObject", "index:S3Object"], keys: [content, contentBase64, source]}
  - {types: ["dynamodb:TableItem"], keys: [item]}
  - {types: ["cloudfront:KeyvaluestoreKey"], keys: [value]}

types:
  - is: {holds: a database}
    names:
      bedrock: [AgentcoreMemory, AgentKnowledgeBase, CustomModel, KnowledgeBase]
      bedrockagentcore: [Memory]
      cloudfront: [KeyValueStore, KeyvaluestoreKey]
      cloudsearch: [Domain]
      customerprofiles: [Domain, Profile]
      docdb: [Cluster, DbCluster, ElasticCluster, GlobalCluster]
      docdbelastic: [Cluster]
      dsql: [Cluster]
      dynamodb: [TableItem, TableReplica]
      elasticache: [CacheCluster, Cluster, GlobalReplicationGroup, ReplicationGroup, ServerlessCache]
      elasticsearch: [Domain]
      glue: [Catalog, Partition, Registry, Schema]
      healthlake: [FhirDatastore]
      iotanalytics: [Channel, Datastore]
      kendra: [Index]
      location: [GeofenceCollection, Tracker]
      memorydb: [Cluster, MultiRegionCluster]
      neptune: [Cluster, DbCluster, GlobalCluster]
      neptunegraph: [Graph]
      odb: [CloudAutonomousVmCluster, CloudExadataInfrastructure, CloudVmCluster]
      opensearch: [Domain, ServerlessCollection]
      opensearchserverless: [Collection, CollectionIndex, Index]
      opensearchservice: [Domain]
      qldb: [Ledger]
      rds: [Cluster, DbCluster, DbInstance, DbShardGroup, GlobalCluster, Instance, ShardGroup]
      redshift: [Cluster]
      redshiftserverless: [Namespace]
      rekognition: [Collection]
      s3tables: [Namespace]
      sdb: [Domain]
      ses: [ContactList]
      sesv2: [ContactList]
      simpledb: [Domain]
      timestream: [InfluxDbCluster, InfluxDbInstance]
      timestreaminfluxdb: [DbCluster, DbInstance]
      verifiedpermissions: [PolicyStore]
  - is: {holds: a key}
    names:
      acmpca: [CertificateAuthority]
      cloudhsm: [Cluster]
      cloudhsmv2: [Cluster, Hsm]
      kms: [CustomKeyStore, ExternalKey, Key, ReplicaExternalKey, ReplicaKey]
      lightsail: [KeyPair]
      paymentcryptography: [Key]
      route53: [KeySigningKey]
  - is: {holds: a machine and its disks}
    names:
      cloud9: [EnvironmentEC2]
      codecatalyst: [DevEnvironment]
      ec2: [Instance, SpotInstanceRequest]
      lightsail: [Instance]
      opsworkscm: [Server]
      sagemaker: [NotebookInstance]
      workspaces: [Workspace]
      workspacesinstances: [WorkspaceInstance]
  - is: {holds: a secret that exists nowhere else}
    names:
      apigateway: [ApiKey]
      appsync: [ApiKey]
      cognito: [UserPoolClient]
      grafana: [WorkspaceApiKey, WorkspaceServiceAccountToken]
      iam: [AccessKey, ServiceSpecificCredential, UserLoginProfile, VirtualMfaDevice]
      iot: [Certificate]
      lightsail: [BucketAccessKey]
  - is: {holds: a value and its history}
    names:
      ssm: [Parameter]
  - is: {holds: all that runs in it}
    names:
      amplify: [App]
      cleanrooms: [Collaboration, Membership]
      cloudformation: [Stack, StackInstances, StackSet, StackSetInstance]
      codecatalyst: [Project]
      controltower: [LandingZone]
      datazone: [Domain, Environment, Project]
      eks: [Cluster]
      elasticbeanstalk: [Application, Environment]
      emr: [Cluster]
      finspace: [Environment, KxEnvironment]
      lightsail: [Container, ContainerService]
      mwaa: [Environment]
      organizations: [Account, Organization]
      pcs: [Cluster]
      pinpoint: [App]
      sagemaker: [Cluster]
      serverlessrepository: [CloudFormationStack]
      servicecatalog: [CloudFormationProvisionedProduct, ProvisionedProduct]
  - is: {holds: all that was pushed to it}
    names:
      codeartifact: [Domain]
  - is: {holds: an address that its clients know}
    names:
      alb: [LoadBalancer]
      apigateway: [RestApi]
      apigatewayv2: [Api]
      apprunner: [Service]
      appsync: [Api, GraphQLApi]
      cloudfront: [AnycastIpList, Distribution, MultitenantDistribution]
      connect: [PhoneNumber]
      ec2: [Eip, VpcEndpointService, VpnConnection]
      elasticloadbalancing: [LoadBalancer]
      elasticloadbalancingv2: [LoadBalancer]
      elb: [LoadBalancer]
      globalaccelerator: [Accelerator, CustomRoutingAccelerator]
      index: [Alb, Elb, Lb]
      lambda: [FunctionUrl, Url]
      lb: [LoadBalancer]
      lightsail: [Distribution, Lb, LoadBalancer, StaticIp]
      pinpoint: [Smsvoicev2PhoneNumber]
      ses: [DedicatedIpPool]
      sesv2: [DedicatedIpPool]
      smsvoice: [PhoneNumber]
      transfer: [Server]
  - is: {holds: backups}
    names:
      backup: [LogicallyAirGappedVault, Vault]
      ebs: [SnapshotCopy, SnapshotImport]
      ec2: [Ami, AmiCopy, AmiFromInstance]
      glacier: [Vault]
      rds: [ClusterSnapshotCopy, InstanceAutomatedBackupsReplication, SnapshotCopy]
  - is: {holds: files}
    names:
      ebs: [VolumeCopy]
      fsx: [FileCache, OntapStorageVirtualMachine, StorageVirtualMachine]
      healthimaging: [Datastore]
      index: [S3Object]
      mailmanager: [Archive]
      mediastore: [Container]
      omics: [AnnotationStore, ReferenceStore, SequenceStore, VariantStore]
      s3: [BucketObject, ObjectCopy, VectorsIndex]
      s3vectors: [Index]
      sagemaker: [Domain, FeatureGroup, MlflowApp, MlflowTrackingServer, ModelPackage, ModelPackageGroup, Space, UserProfile]
      securitylake: [DataLake]
      ses: [MailManagerArchive]
      storagegateway: [Gateway, NfsFileShare, SmbFileShare, Tape, TapePool]
  - is: {holds: its DNS records}
    names:
      lightsail: [Domain]
      route53: [DelegationSet, HostedZone, Zone]
      route53domains: [Domain, RegisteredDomain]
      servicediscovery: [PublicDnsNamespace]
  - is: {holds: its subscriptions}
    names:
      sns: [PlatformApplication, Topic]
  - is: {holds: logs}
    names:
      amp: [Workspace]
      aps: [Workspace]
      cloudtrail: [EventDataStore]
      cloudwatch: [LogStream]
      detective: [Graph]
      grafana: [Workspace]
      guardduty: [Detector]
      logs: [LogStream]
  - is: {holds: messages}
    names:
      amazonmq: [Broker]
      cloudwatch: [EventArchive]
      events: [Archive]
      kinesis: [FirehoseDeliveryStream, Stream, VideoStream]
      kinesisfirehose: [DeliveryStream]
      kinesisvideo: [Stream]
      mq: [Broker]
      msk: [Cluster, ServerlessCluster, Topic]
  - is: {holds: secrets}
    names:
      secretsmanager: [SecretVersion]
  - is: {holds: user accounts}
    names:
      cognito: [IdentityPool, User, UserPool, UserPoolUser]
      connect: [Instance]
      directoryservice: [Directory, MicrosoftAd, SimpleAd]
      identitystore: [User]
      quicksight: [AccountSubscription, Namespace]
      sso: [Instance]
      workmail: [Organization, User]
  - is: guard
    names:
      backup: [BackupSelection, Plan, Selection]
      cfg: [RetentionConfiguration]
      cloudtrail: [Trail]
      dlm: [LifecyclePolicy]
      ecr: [ReplicationConfiguration]
      efs: [ReplicationConfiguration]
      glacier: [VaultLock]
      rbin: [Rule]
      redshift: [SnapshotCopy]
      s3: [BucketReplicationConfig, BucketVersioning]
      s3tables: [TableBucketReplication, TableReplication]
  - is: relation
    names:
      cognito: [UserInGroup]
      ec2: [Route, Tag]
      lakeformation: [Permissions]
  - is: nothing
    names:
      accessanalyzer: [Analyzer]
      account: [AlternativeContact, PrimaryContact, Region]
      acm: [Certificate, CertificateValidation]
      alb: [Listener, ListenerCertificate, TargetGroup]
      amazonmq: [Configuration]
      amp: [AlertManagerDefinition, RuleGroupNamespace, Scraper]
      apigateway: [Account, Authorizer, BasePathMapping, ClientCertificate, Deployment, DocumentationPart, DocumentationVersion, DomainName,
        GatewayResponse, Integration, IntegrationResponse, Method, MethodResponse, MethodSettings, Model, RequestValidator, Resource, Response,
        RestApiPut, Stage, UsagePlan, UsagePlanKey, VpcLink]
      apigatewayv2: [ApiGatewayManagedOverrides, ApiMapping, Authorizer, Deployment, DomainName, Integration, IntegrationResponse, Model,
        PortalProduct, Route, RouteResponse, Stage, VpcLink]
      appautoscaling: [ScheduledAction, Target]
      appconfig: [Deployment, DeploymentStrategy, Extension]
      applicationautoscaling: [ScalableTarget]
      appmesh: [GatewayRoute, Mesh, Route, VirtualGateway, VirtualNode, VirtualRouter, VirtualService]
      apprunner: [AutoScalingConfiguration, AutoScalingConfigurationVersion, Deployment, ObservabilityConfiguration, VpcConnector]
      appsync: [ApiCache, ChannelNamespace, DataSource, DomainName, Function, FunctionConfiguration, Resolver, Type]
      aps: [RuleGroupsNamespace, Scraper]
      athena: [NamedQuery, PreparedStatement, Workgroup]
      autoscaling: [LaunchConfiguration, LifecycleHook, Notification, Schedule, ScheduledAction, Tag, WarmPool]
      autoscalingplans: [ScalingPlan]
      backup: [Framework, ReportPlan, RestoreTestingPlan, RestoreTestingSelection, VaultNotifications]
      batch: [ComputeEnvironment, ConsumableResource, JobDefinition, JobQueue, QuotaShare, ServiceEnvironment]
      budgets: [Budget, BudgetAction, BudgetsAction]
      ce: [AnomalyMonitor, AnomalySubscription, CostCategory]
      cfg: [AggregateAuthorization, ConfigurationAggregator, ConformancePack, DeliveryChannel, OrganizationConformancePack, Recorder, RecorderStatus,
        RemediationConfiguration]
      chatbot: [CustomAction, MicrosoftTeamsChannelConfiguration, SlackChannelConfiguration, TeamsChannelConfiguration]
      cloudfront: [CloudFrontOriginAccessIdentity, ConnectionFunction, ConnectionGroup, DistributionTenant, FieldLevelEncryptionConfig,
        FieldLevelEncryptionProfile, Function, KeyGroup, MonitoringSubscription, OriginAccessIdentity, PublicKey, RealtimeLogConfig, TrustStore,
        VpcOrigin]
      cloudwatch: [AccessProfile, Dashboard, EventApiDestination, EventBus, EventConnection, EventEndpoint, EventTarget, InternetMonitor,
        LogAnomalyDetector, LogDataProtectionPolicy, LogDelivery, LogDeliveryDestination, LogDeliverySource, LogDestination, LogMetricFilter,
        LogS3TableIntegrationSource, LogSubscriptionFilter, LogTransformer, MetricStream, OmniDashboard, OtelEnrichment, QueryDefinition,
        ResourceMetricsConfiguration, View]
      codebuild: [Fleet, Project, SourceCredential]
      codecommit: [ApprovalRuleTemplate, Trigger]
      codedeploy: [Application, DeploymentConfig, DeploymentGroup]
      codepipeline: [CustomActionType, Pipeline]
      cognito: [IdentityPoolPrincipalTag, IdentityPoolProviderPrincipalTag, LogDeliveryConfiguration, ManagedLoginBranding, ResourceServer,
        RiskConfiguration, UserPoolResourceServer, UserPoolUICustomization]
      configuration: [AggregationAuthorization, ConfigurationAggregator, ConfigurationRecorder, ConformancePack, Connector, DeliveryChannel,
        OrganizationConformancePack, RemediationConfiguration, StoredQuery]
      connect: [Queue]
      costexplorer: [AnomalyMonitor, AnomalySubscription, CostAllocationTag, CostCategory]
      datasync: [Agent, EfsLocation, FsxOpenZfsFileSystem, LocationAzureBlob, LocationEfs, LocationFsxLustre, LocationFSxOntap,
        LocationFsxOntapFileSystem, LocationFSxOpenZfs, LocationFsxWindows, LocationHdfs, LocationNfs, LocationObjectStorage, LocationS3, LocationSmb,
        NfsLocation, S3Location, StorageSystem, Task]
      dax: [Cluster]
      deadline: [Queue]
      dms: [Endpoint, EventSubscription, S3Endpoint]
      docdb: [ClusterInstance, EventSubscription]
      dynamodb: [ContributorInsights, GlobalSecondaryIndex, KinesisStreamingDestination, TableExport, Tag]
      ebs: [DefaultKmsKey, EncryptionByDefault, FastSnapshotRestore, SnapshotBlockPublicAccess]
      ec2: [AllowedImagesSettings, ApplicationStatusCheck, AvailabilityZoneGroup, CapacityManagerDataExport, CarrierGateway, ClientVpnRoute,
        CustomerGateway, DefaultCreditSpecification, DefaultNetworkAcl, DefaultRouteTable, DefaultSecurityGroup, DefaultSubnet, DefaultVpc,
        DefaultVpcDhcpOptions, DhcpOptions, EgressOnlyInternetGateway, EipDomainName, EncryptionControl, FlowLog, ImageBlockPublicAccess,
        InstanceConnectEndpoint, InstanceEventWindow, InstanceMetadataDefaults, InternetGateway, IpamExternalResourceVerificationToken,
        IpamPrefixListResolver, IpamPrefixListResolverTarget, IpamResourceDiscovery, KeyPair, LaunchConfiguration, LaunchTemplate, LocalGatewayRoute,
        LocalGatewayRouteTable, LocalGatewayVirtualInterface, LocalGatewayVirtualInterfaceGroup, ManagedPrefixList, ManagedPrefixListEntry,
        NatGateway, NetworkAcl, NetworkInsightsAccessScope, NetworkInsightsAccessScopeAnalysis, NetworkInsightsAnalysis, NetworkInsightsPath,
        NetworkInterface, NetworkPerformanceMetricSubscription, PeeringConnectionOptions, PlacementGroup, PrefixList, RouteServer,
        RouteServerEndpoint, RouteServerPeer, RouteServerPropagation, RouteTable, SecondaryNetwork, SecondarySubnet, SecurityGroup,
        SecurityGroupEgress, SecurityGroupIngress, SerialConsoleAccess, SnapshotBlockPublicAccess, SpotDatafeedSubscription,
        SqlHaStandbyDetectedInstance, Subnet, SubnetCidrBlock, SubnetCidrReservation, TrafficMirrorFilter, TrafficMirrorSession, TrafficMirrorTarget,
        TransitGateway, TransitGatewayAttachmentNatConfiguration, TransitGatewayConnect, TransitGatewayConnectPeer, TransitGatewayMeteringPolicyEntry,
        TransitGatewayMulticastDomain, TransitGatewayMulticastGroupMember, TransitGatewayMulticastGroupSource, TransitGatewayPolicyTable,
        TransitGatewayPolicyTableEntry, TransitGatewayRoute, TransitGatewayRouteTable, TransitGatewayRouteTablePropagation, VerifiedAccessEndpoint,
        VerifiedAccessGroup, VerifiedAccessInstance, VerifiedAccessTrustProvider, Vpc, VpcBlockPublicAccessExclusion, VpcBlockPublicAccessOptions,
        VpcCidrBlock, VpcDhcpOptions, VpcEncryptionControl, VpcEndpoint, VpcEndpointConnectionNotification, VpcEndpointServiceAllowedPrinciple,
        VpcIpamOrganizationAdminAccount, VpcIpamPreviewNextCidr, VpcIpamResourceDiscovery, VpcNetworkPerformanceMetricSubscription,
        VpcPeeringConnection, VpnConcentrator, VpnConnectionRoute, VpnGateway, VpnGatewayRoutePropagation]
      ec2clientvpn: [Endpoint, Route]
      ec2transitgateway: [Connect, ConnectPeer, DefaultRouteTablePropagation, InstanceConnectEndpoint, InstanceState, MeteringPolicyEntry,
        MulticastDomain, MulticastGroupMember, MulticastGroupSource, PolicyTable, PolicyTableEntry, PrefixListReference, Route, RouteTable,
        RouteTablePropagation, TransitGateway]
      ecr: [AccountSetting, PullTimeUpdateExclusion, RegistryScanningConfiguration, RepositoryCreationTemplate, SigningConfiguration]
      ecs: [AccountSettingDefault, CapacityProvider, Cluster, ClusterCapacityProviderAssociations, ClusterCapacityProviders, Daemon,
        DaemonTaskDefinition, ExpressGatewayService, Gateway, GatewayClusterAssociations, PrimaryTaskSet, Service, Tag, TaskDefinition, TaskSet]
      efs: [AccessPoint, MountTarget]
      eks: [AccessEntry, Addon, FargateProfile, IdentityProviderConfig]
      elasticache: [User, UserGroup]
      elasticloadbalancingv2: [Listener, TargetGroup, TrustStore, TrustStoreRevocation]
      elasticsearch: [DomainSamlOptions, VpcEndpoint]
      events: [ApiDestination, Connection, Endpoint, EventBus]
      eventschemas: [Discoverer, Registry, Schema]
      fis: [ExperimentTemplate, SafetyLeverState, TargetAccountConfiguration]
      gamelift: [GameSessionQueue]
      globalaccelerator: [CustomRoutingEndpointGroup, CustomRoutingListener, EndpointGroup, Listener]
      glue: [Classifier, Connection, Crawler, Job, SecurityConfiguration, Trigger, Workflow]
      guardduty: [DetectorFeature, Filter, IPSet, PublishingDestination, ThreatIntelSet]
      iam: [AccountAlias, Group, InstanceProfile, OidcProvider, OpenIdConnectProvider, OrganizationsFeatures, OutboundWebIdentityFederation, Role,
        SamlProvider, SecurityTokenServicePreferences, ServerCertificate, ServiceLinkedRole, SigningCertificate, SshKey, User]
      imagebuilder: [Component, ContainerRecipe, DistributionConfiguration, ImagePipeline, ImageRecipe, InfrastructureConfiguration, Workflow]
      iot: [Authorizer, ProvisioningTemplate, RoleAlias, TopicRuleDestination]
      kinesis: [StreamConsumer]
      kms: [Alias, Ciphertext]
      lambda: [Alias, CapacityProvider, CodeSigningConfig, CoreNetworkConnector, EventInvokeConfig, EventSourceMapping, Function,
        FunctionEventInvokeConfig, FunctionRecursionConfig, FunctionScalingConfig, Invocation, LayerVersion, MicrovmImage, MicrovmsImage,
        NetworkConnector, ProvisionedConcurrencyConfig, RuntimeManagementConfig, Version, WebFunction, WebFunctionEndpoint, WebFunctionRevision]
      lb: [Listener, ListenerCertificate, TargetGroup, TrustStore, TrustStoreRevocation]
      logs: [Delivery, DeliveryDestination, DeliverySource, Destination, Integration, LogAnomalyDetector, MetricFilter, QueryDefinition,
        ScheduledQuery, SubscriptionFilter, Transformer]
      mediaconvert: [Queue]
      memorydb: [Acl, User]
      mq: [Configuration]
      msk: [Configuration]
      neptune: [ClusterEndpoint, ClusterInstance, EventSubscription]
      networkfirewall: [Firewall, LoggingConfiguration, TlsInspectionConfiguration]
      oam: [Link, Sink]
      opensearch: [DomainSamlOptions, ServerlessSecurityConfig, ServerlessVpcEndpoint, VpcEndpoint]
      organizations: [OrganizationalUnit, Tag]
      pcs: [Queue]
      pipes: [Pipe]
      ram: [ResourceShare, SharingWithOrganization]
      rds: [Certificate, ClusterEndpoint, ClusterInstance, DbClusterEndpoint, DbProxy, DbProxyEndpoint, DbProxyTargetGroup, EventSubscription,
        OptionGroup, Proxy, ProxyDefaultTargetGroup, ProxyEndpoint, ProxyTarget]
      redshift: [AuthenticationProfile, ClusterIamRoles, EndpointAccess, EndpointAuthorization, EventSubscription, Logging, ScheduledAction,
        UsageLimit]
      redshiftserverless: [EndpointAccess, UsageLimit, Workgroup]
      resourcegroups: [Group, Resource, TagSyncTask]
      rolesanywhere: [Crl, Profile, TrustAnchor]
      route53: [CidrCollection, CidrLocation, Dnssec, HostedZoneDnsSec, ProfilesProfile, QueryLog, Record, RecordSet, ResolverConfig,
        ResolverDnsSecConfig, ResolverEndpoint, ResolverFirewallConfig, ResolverFirewallDomainList, ResolverQueryLogConfig, TrafficPolicyInstance,
        VpcAssociationAuthorization]
      route53profiles: [Profile]
      route53resolver: [FirewallConfig, FirewallDomainList, OutpostResolver, ResolverConfig, ResolverDnssecConfig, ResolverEndpoint,
        ResolverQueryLoggingConfig]
      s3: [AccessGrantsLocation, AccessPoint, AccountPublicAccessBlock, AnalyticsConfiguration, BucketAbac, BucketAccelerateConfiguration, BucketAcl,
        BucketCorsConfiguration, BucketIntelligentTieringConfiguration, BucketLogging, BucketMetric, BucketNotification, BucketOwnershipControls,
        BucketPublicAccessBlock, BucketRequestPaymentConfiguration, BucketServerSideEncryptionConfiguration, BucketWebsiteConfiguration,
        FilesAccessPoint, FilesMountTarget, FilesSynchronizationConfiguration, Inventory, MultiRegionAccessPoint, StorageLens, StorageLensGroup]
      s3control: [AccessGrantsLocation, DirectoryBucketAccessPointScope, MultiRegionAccessPoint, MultiRegionAccessPointRoutes,
        ObjectLambdaAccessPoint, StorageLensConfiguration]
      sagemaker: [AppImageConfig, CodeRepository, Endpoint, EndpointConfig, EndpointConfiguration, Model, MonitoringSchedule,
        NotebookInstanceLifecycleConfig, NotebookInstanceLifecycleConfiguration, Pipeline, StudioLifecycleConfig]
      scheduler: [Schedule, ScheduleGroup]
      secretsmanager: [RotationSchedule, SecretRotation, Tag]
      securityhub: [ActionTarget, Insight, ProductSubscription, StandardsControl, StandardsSubscription]
      servicediscovery: [HttpNamespace, Instance, PrivateDnsNamespace, Service]
      servicequotas: [AutoManagement, ServiceQuota, Template]
      ses: [ConfigurationSet, ConfigurationSetEventDestination, DomainIdentityVerification, EventDestination, IdentityNotificationTopic, MailFrom,
        ReceiptFilter, Template]
      sesv2: [ConfigurationSet, ConfigurationSetEventDestination, EmailIdentityFeedbackAttributes, EmailIdentityMailFromAttributes]
      sfn: [Activity, Alias, StateMachine]
      shield: [ApplicationLayerAutomaticResponse, DrtAccess, ProactiveEngagement, Protection, ProtectionGroup, Subscription]
      sns: [DataProtectionPolicy, SmsPreferences, Subscription, TopicSubscription]
      ssm: [DefaultPatchBaseline, Document, MaintenanceWindow, MaintenanceWindowTarget, MaintenanceWindowTask, PatchBaseline, PatchGroup,
        ResourceDataSync, ServiceSetting]
      sso: [PermissionSet]
      ssoadmin: [PermissionSet]
      stepfunctions: [Activity, StateMachine, StateMachineAlias, StateMachineVersion]
      synthetics: [Canary, Group]
      transfer: [Access, SshKey, Tag, User, Workflow]
      vpc: [EndpointPrivateDns, EndpointServicePrivateDnsVerification, RouteServer, RouteServerEndpoint, RouteServerPeer, RouteServerPropagation]
      vpclattice: [AccessLogSubscription, DomainVerification, Listener, ResourceConfiguration, ResourceGateway, Service, ServiceNetwork, TargetGroup]
      waf: [ByteMatchSet, GeoMatchSet, IpSet, RegexMatchSet, RegexPatternSet, SizeConstraintSet, SqlInjectionMatchSet, WebAcl, XssMatchSet]
      wafregional: [ByteMatchSet, GeoMatchSet, IpSet, RegexMatchSet, RegexPatternSet, SizeConstraintSet, SqlInjectionMatchSet, WebAcl, XssMatchSet]
      wafv2: [ApiKey, IpSet, LoggingConfiguration, RegexPatternSet, WebAcl, WebAclLoggingConfiguration]
      xray: [EncryptionConfig, Group, TraceSegmentDestination, TransactionSearchConfig]
