packages: [cloudflare]
contents:
  - {types: ["index:WorkersKv", "index:SecretsStoreSecret"], keys: [value]}
loses:
  - {key: migrations, holds: the storage of its Durable Objects}

types:
  - is: {holds: a database}
    names:
      index: [AiSearchInstance, List, R2DataCatalog, TeamsList, WorkersKv, WorkersKvNamespace, ZeroTrustList]
  - is: {holds: a secret that exists nowhere else}
    names:
      index: [AccessCaCertificate, AccessServiceToken, AccountToken, AiSearchToken, ApiToken, CallsSfuApp, CallsTurnApp, OauthClient, StreamKey,
        Tunnel, TurnstileWidget, ZeroTrustAccessServiceToken, ZeroTrustAccessShortLivedCertificate, ZeroTrustGatewayCertificate,
        ZeroTrustTunnelCloudflared, ZeroTrustTunnelWarpConnector, ZoneDnssec]
  - is: {holds: all that runs in it}
    names:
      index: [Account, Organization, PagesProject, Workflow]
  - is: {holds: an address that its clients know}
    names:
      index: [ByoIpPrefix, SpectrumApplication]
  - is: {holds: files}
    names:
      index: [Image, Stream, StreamAudioTrack, StreamCaptionLanguage, StreamLiveInput]
  - is: {holds: its DNS records}
    names:
      index: [Zone]
  - is: {holds: logs}
    names:
      index: [AiGateway, WebAnalyticsSite]
  - is: {holds: messages}
    names:
      index: [PipelineStream]
  - is: {holds: secrets}
    names:
      index: [SecretsStore]
  - is: expiry
    names:
      index: [R2BucketLifecycle]
  - is: guard
    names:
      index: [LogpullRetention, R2BucketLock, ZoneHold]
  - is: nothing
    names:
      index: [AccessApplication, AccessCustomPage, AccessGroup, AccessIdentityProvider, AccessMutualTlsCertificate, AccessMutualTlsHostnameSettings,
        AccessTag, AccountDnsSettings, AccountDnsSettingsInternalView, AccountMember, AiGatewayDynamicRouting, ApiShield, ApiShieldDiscoveryOperation,
        ApiShieldOperation, ApiShieldOperationSchemaValidationSettings, ApiShieldSchema, ApiShieldSchemaValidationSettings, Argo, ArgoSmartRouting,
        ArgoTieredCaching, AuthenticatedOriginPulls, AuthenticatedOriginPullsCertificate, AuthenticatedOriginPullsHostnameCertificate,
        AuthenticatedOriginPullsSettings, BotManagement, CertificateAuthoritiesHostnameAssociations, CertificatePack, ConnectivityDirectoryService,
        ContentScanning, ContentScanningExpression, CtAlerting, CustomHostname, CustomHostnameFallbackOrigin, CustomOriginTrustStore, CustomPageAsset,
        CustomPages, CustomSsl, DeviceManagedNetworks, DevicePostureIntegration, DlpCustomProfile, DlpPredefinedProfile, DnsRecord,
        DnsZoneTransfersAcl, DnsZoneTransfersIncoming, DnsZoneTransfersOutgoing, DnsZoneTransfersPeer, DnsZoneTransfersTsig, EmailRoutingAddress,
        EmailRoutingCatchAll, EmailRoutingDns, EmailRoutingSettings, EmailSecurityBlockSender, EmailSecurityImpersonationRegistry,
        EmailSecurityTrustedDomains, EmailSendingSubdomain, FieldExtractor, Filter, GoogleTagGateway, HostnameTlsSetting, HyperdriveConfig,
        ImageVariant, KeylessCertificate, LeakedCredentialCheck, ListItem, LoadBalancer, LoadBalancerMonitor, LoadBalancerMonitorGroup,
        LoadBalancerPool, LogpushJob, LogpushOwnershipChallenge, MagicNetworkMonitoringConfiguration, MagicTransitCf1Site, MagicTransitSite,
        MagicTransitSiteAcl, MagicTransitSiteLan, MagicTransitSiteWan, MagicWanBgpFilterProfile, MagicWanGreTunnel, MagicWanIpsecTunnel,
        MagicWanStaticRoute, ManagedHeaders, ManagedTransforms, MtlsCertificate, NelSetting, NotificationPolicyWebhooks, ObservatoryScheduledTest,
        OriginCaCertificate, OriginCloudRegion, OriginTlsComplianceModes, PagesDomain, QueueConsumer, R2BucketCors, R2BucketEventNotification,
        R2BucketSippy, R2CustomDomain, R2ManagedDomain, RateLimit, Record, RegionalHostname, RegionalTieredCache, RiskBehavior,
        SchemaValidationOperationSettings, SchemaValidationSchemas, SchemaValidationSettings, Share, ShareRecipient, ShareResource, Snippet, Snippets,
        SsoConnector, StaticRoute, StreamDownload, StreamWatermark, TeamsLocation, TeamsProxyEndpoint, TieredCache, TokenValidationConfig, TotalTls,
        TunnelConfig, TunnelRoute, TunnelVirtualNetwork, UniversalSslSetting, UrlNormalizationSettings, UserGroup, UserGroupMembers,
        VulnerabilityScannerTargetEnvironment, WaitingRoom, WaitingRoomEvent, WaitingRoomSettings, Web3Hostname, WorkerCronTrigger, WorkerDomain,
        WorkerRoute, WorkerScript, WorkersCronTrigger, WorkersCustomDomain, WorkersDeployment, WorkerSecret, WorkersRoute, WorkersScript,
        WorkersScriptSubdomain, WorkersSecret, WorkerVersion, ZeroTrustAccessAiControlsMcpPortal, ZeroTrustAccessAiControlsMcpServer,
        ZeroTrustAccessApplication, ZeroTrustAccessCustomPage, ZeroTrustAccessGroup, ZeroTrustAccessIdentityProvider,
        ZeroTrustAccessInfrastructureTarget, ZeroTrustAccessMtlsCertificate, ZeroTrustAccessMtlsHostnameSettings, ZeroTrustAccessTag,
        ZeroTrustCasbIntegration, ZeroTrustConnectivitySettings, ZeroTrustDeviceCustomProfile, ZeroTrustDeviceCustomProfileLocalDomainFallback,
        ZeroTrustDeviceDefaultProfile, ZeroTrustDeviceDefaultProfileCertificates, ZeroTrustDeviceDefaultProfileLocalDomainFallback,
        ZeroTrustDeviceDeploymentGroups, ZeroTrustDeviceIpProfile, ZeroTrustDeviceManagedNetworks, ZeroTrustDevicePostureIntegration,
        ZeroTrustDeviceSettings, ZeroTrustDeviceSubnet, ZeroTrustDexTest, ZeroTrustDlpCustomEntry, ZeroTrustDlpCustomProfile, ZeroTrustDlpDataClass,
        ZeroTrustDlpDataTag, ZeroTrustDlpDataTagCategory, ZeroTrustDlpEntry, ZeroTrustDlpIntegrationEntry, ZeroTrustDlpPredefinedEntry,
        ZeroTrustDlpPredefinedProfile, ZeroTrustDlpSensitivityGroup, ZeroTrustDlpSensitivityLevel, ZeroTrustDlpSensitivityLevelOrder,
        ZeroTrustDlpSettings, ZeroTrustDnsLocation, ZeroTrustGatewayLogging, ZeroTrustGatewayPacfile, ZeroTrustGatewayProxyEndpoint,
        ZeroTrustGatewaySettings, ZeroTrustLocalFallbackDomain, ZeroTrustNetworkHostnameRoute, ZeroTrustResourceLibraryApplication,
        ZeroTrustRiskBehavior, ZeroTrustRiskScoringIntegration, ZeroTrustTunnelCloudflaredConfig, ZeroTrustTunnelCloudflaredRoute,
        ZeroTrustTunnelCloudflaredVirtualNetwork, ZeroTrustTunnelWarpConnectorConfig, ZoneAutoOriginTlsKex, ZoneCacheReserve, ZoneCacheVariants,
        ZoneDnsSettings, ZoneLockdown, ZoneSetting, ZoneSettingsOverride, ZoneTracing]
