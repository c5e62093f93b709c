packages: [azure, azure-native, azurerm]
implied-modules: [core, network, compute, containerservice, appservice, keyvault]
contents:
  - {types: ["keyvault:Secret"], keys: [value, valueWo, properties.value]}
  - {types: ["storage:Blob"], keys: [source, sourceContent]}

types:
  - is: {holds: a database}
    names:
      appconfiguration: [ConfigurationStore]
      cache: [Redis, RedisEnterprise]
      confidentialledger: [Ledger]
      cosmosdb: [Account, CassandraCluster, CassandraDatacenter, DatabaseAccount, DatabaseAccountGremlinGraph, DatabaseAccountMongoDBCollection,
        DatabaseAccountSqlContainer, GarnetCluster, GremlinGraph, GremlinResourceGremlinGraph, MongoCluster, MongoCollection,
        MongoDBResourceMongoDBCollection, PostgresqlCluster, SqlContainer, SqlResourceSqlContainer]
      dbformariadb: [Server]
      dbformysql: [Server, SingleServer]
      dbforpostgresql: [Server, ServerGroupCluster, SingleServer]
      digitaltwins: [Instance]
      documentdb: [CassandraCluster, DatabaseAccount, GremlinResourceGremlinGraph, MongoCluster, MongoDBResourceMongoDBCollection,
        SqlResourceSqlContainer]
      elasticcloud: [Elasticsearch]
      kusto: [Cluster]
      managedredis: [ManagedRedis]
      mongocluster: [MongoCluster]
      mssql: [ManagedInstance, Server]
      mysql: [FlexibleServer]
      postgresql: [FlexibleServer, Server]
      redis: [Cache, EnterpriseCluster, Redis]
      redisenterprise: [RedisEnterprise]
      search: [Service]
      sql: [ManagedInstance, Server]
      storage: [TableEntity]
      synapse: [SqlPool]
  - is: {holds: a key}
    names:
      keyvault: [Certifiate, Certificate, Key, ManagedHardwareSecurityModule, ManagedHardwareSecurityModuleKey, ManagedHsm]
  - is: {holds: a machine and its disks}
    names:
      compute: [LinuxVirtualMachine, VirtualMachine, VirtualMachineScaleSetVM, WindowsVirtualMachine]
      devtest: [LinuxVirtualMachine, WindowsVirtualMachine]
      machinelearning: [ComputeInstance]
  - is: {holds: all that runs in it}
    names:
      apimanagement: [ApiManagementService, Service]
      app: [ManagedEnvironment]
      automation: [Account, AutomationAccount]
      avs: [Cluster, PrivateCloud]
      batch: [Account, BatchAccount]
      cognitive: [Account]
      cognitiveservices: [Account]
      containerapp: [Environment]
      containerservice: [AutomaticCluster, ManagedCluster]
      core: [ResourceGroup, ResourceGroupTemplateDeployment, Subscription]
      databricks: [Workspace]
      datafactory: [Factory]
      devtest: [Lab]
      hdinsight: [Cluster, HadoopCluster, HBaseCluster, InteractiveQueryCluster, KafkaCluster, SparkCluster]
      machinelearning: [Workspace]
      machinelearningservices: [Workspace]
      managedapplication: [Application]
      purview: [Account]
      redhatopenshift: [Cluster, OpenShiftCluster]
      resources: [ResourceGroup]
      servicefabric: [Cluster, ManagedCluster]
      synapse: [Workspace]
  - is: {holds: all that was pushed to it}
    names:
      containerregistry: [Registry]
      containerservice: [Registry]
      index: [ContainerRegistry]
  - is: {holds: an address that its clients know}
    names:
      appservice: [StaticSite, StaticWebApp]
      cdn: [AFDEndpoint, FrontdoorEndpoint, FrontdoorProfile, Profile]
      frontdoor: [Frontdoor]
      network: [CustomIPPrefix, PublicIp, PublicIPAddress, PublicIpPrefix]
      web: [StaticSite]
  - is: {holds: an identity that grants refer to}
    names:
      authorization: [UserAssignedIdentity]
      index: [UserAssignedIdentity]
      managedidentity: [UserAssignedIdentity]
      msi: [UserAssignedIdentity]
  - is: {holds: backups}
    names:
      backup: [ProtectedFileShare, ProtectedVM]
      compute: [GalleryImageVersion, Image, RestorePoint, RestorePointCollection, SharedImageVersion]
      dataprotection: [BackupInstance, BackupInstanceBlogStorage, BackupInstanceDataLakeStorage, BackupInstanceDisk, BackupInstanceKubernetesCluster,
        BackupInstanceMysqlFlexibleServer, BackupInstancePostgresql, BackupInstancePostgresqlFlexibleServer]
      recoveryservices: [ProtectedItem, Vault]
  - is: {holds: files}
    names:
      apimanagement: [ApiIssueAttachment]
      datalakestore: [Account]
      elasticsan: [ElasticSan, VolumeGroup]
      healthcare: [DicomService, FhirService]
      netapp: [Account, CapacityPool, Pool, VolumeGroup, VolumeGroupOracle, VolumeGroupSapHana]
      storage: [Account, Blob, BlobContainer, Container, DataLakeGen2Path, EncryptionScope, FileShare, Share, ShareDirectory, ShareFile,
        StorageAccount, ZipBlob]
  - is: {holds: its DNS records}
    names:
      dns: [Zone]
      network: [PrivateZone, Zone]
      privatedns: [PrivateZone, Zone]
  - is: {holds: its subscriptions}
    names:
      eventgrid: [Domain, DomainTopic, NamespaceTopic, Topic]
      notificationhub: [Hub]
      notificationhubs: [NotificationHub]
  - is: {holds: logs}
    names:
      appinsights: [Insights]
      applicationinsights: [Component]
      dashboard: [Grafana]
      index: [ApplicationInsights, LogAnalyticsWorkspace]
      insights: [Component]
      loganalytics: [Cluster, WorkspaceTableCustomLog]
      monitor: [AzureMonitorWorkspace]
      monitoring: [Workspace]
      operationalinsights: [AnalyticsWorkspace, Workspace]
  - is: {holds: messages}
    names:
      eventhub: [Cluster, EventHub, EventHubNamespace, Namespace, Subscription, Topic]
      iot: [IoTHub]
      iothub: [IotHubResource]
      servicebus: [Namespace, Subscription, Topic]
  - is: {holds: user accounts}
    names:
      aadb2c: [Directory]
      domainservices: [Service]
  - is: expiry
    names:
      storage: [ManagementPolicy]
  - is: guard
    names:
      authorization: [ManagementLockAtResourceGroupLevel, ManagementLockAtResourceLevel, ManagementLockAtSubscriptionLevel, ManagementLockByScope]
      backup: [PolicyFileShare, PolicyVM, PolicyVMWorkload]
      dataprotection: [BackupPolicyBlobStorage, BackupPolicyDataLakeStorage, BackupPolicyDisk, BackupPolicyKubernetesCluster,
        BackupPolicyMysqlFlexibleServer, BackupPolicyPostgresql, BackupPolicyPostgresqlFlexibleServer, ResourceGuard]
      management: [Lock]
      managementresource: [ManangementLock]
      redis: [LinkedServer]
      storage: [BlobServiceProperties, FileServiceProperties, ObjectReplication]
  - is: nothing
    names:
      alertsmanagement: [ActionRuleByName, AlertProcessingRuleByName, Issue]
      apimanagement: [Api, ApiDiagnostic, ApiGatewayConfigConnection, ApiOperation, ApiOperationTag, ApiRelease, ApiSchema, ApiTag, ApiTagDescription,
        ApiTool, ApiVersionSet, ApiWiki, AuthorizationServer, Backend, Cache, Certificate, ClientApplicationProductLink, CustomDomain, Diagnostic,
        Documentation, EmailTemplate, GatewayApi, GatewayApiEntityTag, GatewayCertificateAuthority, GatewayHostNameConfiguration, GlobalSchema,
        GraphQLApiResolver, GroupUser, IdentityProvider, IdentityProviderAad, IdentityProviderAadb2c, IdentityProviderFacebook,
        IdentityProviderGoogle, IdentityProviderMicrosoft, IdentityProviderTwitter, Logger, NamedValue, NotificationRecipientEmail,
        NotificationRecipientUser, OpenIdConnectProvider, PolicyFragment, PolicyRestriction, PrivateEndpointConnectionByName, ProductApi,
        ProductApiLink, ProductGroup, ProductGroupLink, ProductTag, ProductWiki, RedisCache, Schema, Tag, TagApiLink, TagByApi, TagByOperation,
        TagByProduct, TagOperationLink, TagProductLink, WorkspaceApi, WorkspaceApiDiagnostic, WorkspaceApiOperation, WorkspaceApiRelease,
        WorkspaceApiSchema, WorkspaceApiVersionSet, WorkspaceBackend, WorkspaceCertificate, WorkspaceDiagnostic, WorkspaceGlobalSchema,
        WorkspaceGroupUser, WorkspaceLogger, WorkspaceNamedValue, WorkspaceNotificationRecipientEmail, WorkspaceNotificationRecipientUser,
        WorkspacePolicyFragment, WorkspaceProductApiLink, WorkspaceProductGroupLink, WorkspaceTag, WorkspaceTagApiLink, WorkspaceTagOperationLink,
        WorkspaceTagProductLink]
      app: [Certificate, ContainerApp, ContainerAppsAuthConfig, DaprComponent, Job, ManagedCertificate, ManagedEnvironmentsStorage]
      appinsights: [StandardWebTest, WebTest, Workbook, WorkbookTemplate]
      applicationinsights: [WebTest, Workbook, WorkbookTemplate]
      appservice: [ActiveSlot, Certificate, CertificateBinding, FunctionAppActiveSlot, FunctionAppFunction, ManagedCertificate, Plan,
        PublicCertificate, ServicePlan, SlotVirtualNetworkSwiftConnection, SourceControl, SourceControlSlot, StaticSiteCustomDomain,
        StaticWebAppCustomDomain, VirtualNetworkSwiftConnection, WebAppActiveSlot]
      armmsi: [FederatedIdentityCredential]
      authorization: [AccessReviewHistoryDefinitionById, AccessReviewScheduleDefinitionById, PimRoleEligibilitySchedule, PolicyDefinition,
        PolicyDefinitionAtManagementGroup, PolicyDefinitionVersion, PolicyDefinitionVersionAtManagementGroup, PolicyExemption, PolicySetDefinition,
        PolicySetDefinitionAtManagementGroup, PolicySetDefinitionVersion, PolicySetDefinitionVersionAtManagementGroup, ResourceManagementPrivateLink,
        ScopeAccessReviewHistoryDefinitionById, ScopeAccessReviewScheduleDefinitionById, Variable, VariableAtManagementGroup, VariableValue,
        VariableValueAtManagementGroup]
      automation: [JobSchedule, Module, RunBook, Schedule]
      cdn: [AFDCustomDomain, AFDOrigin, AFDOriginGroup, AFDTargetGroup, CustomDomain, EdgeAction, EdgeActionExecutionFilter, EdgeActionVersion,
        Endpoint, EndpointCustomDomain, FrontdoorCustomDomain, FrontdoorOrigin, FrontdoorOriginGroup, FrontdoorRoute, FrontdoorSecret, KeyGroup,
        KnowledgeSource, Origin, OriginGroup, ProfileAgent, Route, Secret, WebAgent]
      cognitive: [Deployment]
      cognitiveservices: [Deployment]
      compute: [AvailabilitySet, BastionHost, Extension, ProximityPlacementGroup, SshPublicKey, VirtualMachineExtension,
        VirtualMachineScaleSetExtension]
      consumption: [Budget, BudgetManagementGroup, BudgetResourceGroup, BudgetSubscription]
      containerapp: [App, CustomDomain, EnvironmentCertificate, EnvironmentCustomDomain, EnvironmentDaprComponent, EnvironmentManagedCertificate,
        EnvironmentStorage, Job]
      containerinstance: [ContainerGroup]
      containerregistry: [ScopeMap, Task]
      containerservice: [Group, MaintenanceConfiguration, RegistryScopeMap, RegistryTask]
      cosmosdb: [SqlFunction, SqlResourceSqlStoredProcedure, SqlResourceSqlTrigger, SqlResourceSqlUserDefinedFunction, SqlStoredProcedure, SqlTrigger]
      costmanagement: [Budget, CloudConnector, Connector, Export, Report, ReportByBillingAccount, ReportByDepartment, ReportByResourceGroupName,
        ScheduledAction, ScheduledActionByScope, Setting, TagInheritanceSetting, View, ViewByScope]
      datafactory: [ChangeDataCapture, CredentialOperation, CredentialServicePrincipal, CredentialUserManagedIdentity, CustomDataset,
        CustomerManagedKey, DataFlow, Dataset, DatasetAzureBlob, DatasetAzureSqlTable, DatasetBinary, DatasetCosmosDBApi, DatasetDelimitedText,
        DatasetHttp, DatasetJson, DatasetMysql, DatasetParquet, DatasetPostgresql, DatasetSnowflake, DatasetSqlServerTable, FlowletDataFlow,
        GlobalParameter, IntegrationRuntime, IntegrationRuntimeSelfHosted, IntegrationRuntimeSsis, LinkedCustomService, LinkedService,
        LinkedServiceAzureBlobStorage, LinkedServiceAzureDatabricks, LinkedServiceAzureFileStorage, LinkedServiceAzureFunction,
        LinkedServiceAzureSearch, LinkedServiceAzureSqlDatabase, LinkedServiceAzureTableStorage, LinkedServiceCosmosDb, LinkedServiceCosmosDbMongoApi,
        LinkedServiceDataLakeStorageGen2, LinkedServiceKeyVault, LinkedServiceKusto, LinkedServiceMysql, LinkedServiceOdata, LinkedServiceOdbc,
        LinkedServicePostgresql, LinkedServiceSftp, LinkedServiceSnowflake, LinkedServiceSqlManagedInstance, LinkedServiceSqlServer,
        LinkedServiceSynapse, LinkedServiceWeb, Pipeline, Trigger, TriggerBlobEvent, TriggerCustomEvent, TriggerSchedule, TriggerTumblingWindow]
      dbformariadb: [Configuration]
      dbformysql: [AzureADAdministrator, Configuration, SingleServerConfiguration]
      dbforpostgresql: [Administrator, Configuration, SingleServerConfiguration]
      dns: [AaaaRecord, ARecord, CaaRecord, CNameRecord, DnssecConfig, MxRecord, NsRecord, PtrRecord, RecordSet, SrvRecord, TxtRecord]
      dnsresolver: [DnsResolver, DnsResolverDomainList, DnsResolverPolicyVirtualNetworkLink, InboundEndpoint, OutboundEndpoint,
        PrivateResolverVirtualNetworkLink]
      eventgrid: [DomainEventSubscription, DomainTopicEventSubscription, EventSubscription, SystemTopic, SystemTopicEventSubscription,
        TopicEventSubscription]
      frontdoor: [CustomHttpsConfiguration, Experiment, NetworkExperimentProfile, RulesEngine]
      insights: [ActionGroup, AutoscaleSetting, WebTest, Workbook]
      keyvault: [CertificateContacts, CertificateIssuer]
      lb: [BackendAddressPool, BackendAddressPoolAddress, LoadBalancer, NatPool, Probe]
      loganalytics: [SavedSearch]
      logicapps: [ActionCustom, ActionHttp, TriggerCustom, TriggerRecurrence]
      maintenance: [AssignmentDedicatedHost, AssignmentDynamicScope, AssignmentVirtualMachine, AssignmentVirtualMachineScaleSet, Configuration,
        ConfigurationAssignmentParent, ConfigurationAssignmentsForResourceGroup, ConfigurationAssignmentsForSubscription, MaintenanceConfiguration]
      managedidentity: [FederatedIdentityCredential]
      monitor: [ActionGroup, AuthenticationSetting, AutoscaleSetting, DataCollectionEndpoint, HealthModel, PipelineGroup, PrivateLinkScope,
        PrivateLinkScopedResource, Relationship, SignalDefinition, Sli, TenantActionGroup]
      monitoring: [ActionGroup, AlertProcessingRuleActionGroup, AlertProcessingRuleSuppression, AutoscaleSetting, DataCollectionEndpoint,
        PrivateLinkScope, PrivateLinkScopedService, ScheduledQueryRulesLog]
      mysql: [FlexibleServerConfiguration]
      network: [ApplicationGateway, ApplicationSecurityGroup, AzureFirewall, BastionHost, BgpConnection, Commit, ConfigurationPolicyGroup,
        ConnectionMonitor, ConnectivityConfiguration, DdosProtectionPlan, DscpConfiguration, ExpressRouteCircuitAuthorization,
        ExpressRouteCircuitConnection, ExpressRouteConnection, ExpressRouteGateway, ExpressRoutePortAuthorization, Firewall, FirewallPolicyDraft,
        FirewallPolicyRuleCollectionGroup, FirewallPolicyRuleCollectionGroupDraft, FlowLog, HubRouteTable, HubVirtualNetworkConnection,
        InterconnectGroup, InterfaceEndpoint, IpAllocation, IPGroup, IPGroupCIDR, LoadBalancer, LoadBalancerBackendAddressPool, LocalNetworkGateway,
        ManagementGroupNetworkManagerConnection, NatGateway, NetworkConnectionMonitor, NetworkGroup, NetworkInterface,
        NetworkInterfaceTapConfiguration, NetworkManager, NetworkManagerConnectivityConfiguration, NetworkManagerDeployment,
        NetworkManagerIpamPoolStaticCidr, NetworkManagerManagementGroupConnection, NetworkManagerNetworkGroup, NetworkManagerRoutingConfiguration,
        NetworkManagerScopeConnection, NetworkManagerSecurityAdminConfiguration, NetworkManagerStaticMember, NetworkManagerSubscriptionConnection,
        NetworkManagerVerifierWorkspace, NetworkManagerVerifierWorkspaceReachabilityAnalysisIntent, NetworkProfile, NetworkSecurityGroup,
        NetworkSecurityPerimeter, NetworkSecurityPerimeterLink, NetworkSecurityPerimeterLoggingConfiguration, NetworkSecurityPerimeterProfile,
        NetworkVirtualApplianceConnection, NetworkWatcher, NetworkWatcherFlowLog, NspLink, NspProfile, P2sVpnGateway, P2sVpnServerConfiguration,
        PacketCapture, PointToPointVpnGateway, PrivateDnsZoneGroup, PrivateLinkService, PrivateRecordSet, Profile, ReachabilityAnalysisIntent,
        ReachabilityAnalysisRun, RecordSet, Route, RouteFilter, RouteMap, RouteServer, RouteServerBgpConnection, RouteTable, RoutingConfiguration,
        RoutingIntent, ScopeConnection, SecurityAdminConfiguration, SecurityPartnerProvider, SecurityUserConfiguration,
        ServiceEndpointPolicyDefinition, ServiceGateway, StaticCidr, StaticMember, Subnet, SubscriptionNetworkManagerConnection,
        TrafficManagerAzureEndpoint, TrafficManagerExternalEndpoint, TrafficManagerNestedEndpoint, TrafficManagerProfile, VerifierWorkspace,
        VirtualApplianceSite, VirtualHub, VirtualHubBgpConnection, VirtualHubConnection, VirtualHubIp, VirtualHubIpConfiguration,
        VirtualHubRouteTable, VirtualHubRouteTableRoute, VirtualNetwork, VirtualNetworkAppliance, VirtualNetworkDnsServers, VirtualNetworkGateway,
        VirtualNetworkGatewayConnection, VirtualNetworkLink, VirtualNetworkTap, VirtualRouter, VirtualWan, VpnConnection, VpnGateway,
        VpnGatewayConnection, VpnServerConfiguration, VpnServerConfigurationPolicyGroup, VpnSite]
      operationalinsights: [SavedSearch]
      policy: [Definition, PolicySetDefinition]
      portal: [Dashboard, PortalDashboard]
      postgresql: [ActiveDirectoryAdministrator, Configuration, FlexibleServerActiveDirectoryAdministrator, FlexibleServerConfiguration]
      privatedns: [AAAARecord, ARecord, CnameRecord, LinkService, MxRecord, PrivateRecordSet, PTRRecord, Resolver, ResolverInboundEndpoint,
        ResolverOutboundEndpoint, ResolverVirtualNetworkLink, SRVRecord, TxtRecord, VirtualNetworkLink, ZoneVirtualNetworkLink]
      privatelink: [Endpoint]
      role: [Definition]
      sql: [ServerAzureADAdministrator]
      storage: [AccountStaticWebsite, StorageAccountStaticWebsite]
      streamanalytics: [Cluster, Function, FunctionJavascriptUda, FunctionJavaScriptUDF, Input, Job, JobSchedule, JobStorageAccount, Output,
        OutputBlob, OutputCosmosdb, OutputEventHub, OutputFunction, OutputMssql, OutputPowerbi, OutputServiceBusQueue, OutputServicebusTopic,
        OutputSynapse, OutputTable, ReferenceInputBlob, ReferenceInputMssql, StreamingJob, StreamInputBlob, StreamInputEventHub, StreamInputIotHub]
      trafficmanager: [Endpoint, Profile, TrafficManagerUserMetricsKey]
      web: [AppServiceEnvironmentAseCustomDnsSuffixConfiguration, AppServicePlan, AppServicePlanRouteForVnet, Certificate, ConnectionGateway,
        CustomApi, SiteCertificate, SiteCertificateSlot, StaticSiteBuildDatabaseConnection, StaticSiteCustomDomain, StaticSiteDatabaseConnection,
        StaticSiteLinkedBackend, StaticSiteLinkedBackendForBuild, StaticSiteUserProvidedFunctionAppForStaticSite,
        StaticSiteUserProvidedFunctionAppForStaticSiteBuild, WebAppApplicationSettings, WebAppApplicationSettingsSlot, WebAppAuthSettings,
        WebAppAuthSettingsSlot, WebAppAuthSettingsV2Slot, WebAppAuthSettingsV2WithoutSecrets, WebAppAuthSettingsV2WithoutSecretsSlot,
        WebAppAzureStorageAccounts, WebAppAzureStorageAccountsSlot, WebAppBackupConfigurationSlot, WebAppConnectionStrings,
        WebAppConnectionStringsSlot, WebAppDeployment, WebAppDeploymentSlot, WebAppDiagnosticLogsConfiguration, WebAppDiagnosticLogsConfigurationSlot,
        WebAppDomainOwnershipIdentifier, WebAppDomainOwnershipIdentifierSlot, WebAppFtpAllowed, WebAppFtpAllowedSlot, WebAppFunction,
        WebAppHostNameBindingSlot, WebAppHybridConnection, WebAppHybridConnectionSlot, WebAppInstanceFunctionSlot, WebAppMetadata, WebAppMetadataSlot,
        WebAppPremierAddOn, WebAppPremierAddOnSlot, WebAppPrivateEndpointConnectionSlot, WebAppPublicCertificate, WebAppPublicCertificateSlot,
        WebAppRelayServiceConnection, WebAppRelayServiceConnectionSlot, WebAppScmAllowed, WebAppScmAllowedSlot, WebAppSiteContainer,
        WebAppSiteContainerSlot, WebAppSiteExtension, WebAppSiteExtensionSlot, WebAppSitePushSettings, WebAppSitePushSettingsSlot,
        WebAppSlotConfigurationNames, WebAppSourceControl, WebAppSourceControlSlot, WebAppSwiftVirtualNetworkConnection,
        WebAppSwiftVirtualNetworkConnectionSlot, WebAppVnetConnection, WebAppVnetConnectionSlot]
