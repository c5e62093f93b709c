version: 1
name: azure-native-v3-types
summary: Give resources the type tokens of azure-native 3
safety: review
evidence: inferred
description: >
  azure-native 3 split or renamed the modules `insights`, `network`, `cache`, `devices`
  and `documentdb`, and no longer finds a resource under its old token.

  The table pairs the tokens that have one name in both versions. A token that is not in
  it stays as it is, and so does a resource that remains on version 2 beside others on 3.
risk: azure-native 2 does not know the new tokens. Use it only together with version 3 and the new modules in the program.
advice: Try `pulumi up --skip-preview` without a refresh first, in which the provider's own aliases move the resources.
references:
  - https://github.com/pulumi/pulumi-azure-native/issues/4113
  - https://www.pulumi.com/registry/packages/azure-native/from-v2-to-v3/
symptom:
  error:
    - pattern: Resource type '?azure-native:\S+ not found
      sample: Resource type azure-native:insights:DiagnosticSetting not found
      provider: azure-native
      on: all
rules:
  - match: {type: "azure-native:*", newest-provider: true}
    steps:
      - retype:
          table:
            "azure-native:insights:AnalyticsItem": "azure-native:applicationinsights:AnalyticsItem"
            "azure-native:insights:Component": "azure-native:applicationinsights:Component"
            "azure-native:insights:ComponentCurrentBillingFeature": "azure-native:applicationinsights:ComponentCurrentBillingFeature"
            "azure-native:insights:ComponentLinkedStorageAccount": "azure-native:applicationinsights:ComponentLinkedStorageAccount"
            "azure-native:insights:ExportConfiguration": "azure-native:applicationinsights:ExportConfiguration"
            "azure-native:insights:Favorite": "azure-native:applicationinsights:Favorite"
            "azure-native:insights:MyWorkbook": "azure-native:applicationinsights:MyWorkbook"
            "azure-native:insights:ProactiveDetectionConfiguration": "azure-native:applicationinsights:ProactiveDetectionConfiguration"
            "azure-native:insights:WebTest": "azure-native:applicationinsights:WebTest"
            "azure-native:insights:Workbook": "azure-native:applicationinsights:Workbook"
            "azure-native:insights:WorkbookTemplate": "azure-native:applicationinsights:WorkbookTemplate"
            "azure-native:insights:ActionGroup": "azure-native:monitor:ActionGroup"
            "azure-native:insights:ActivityLogAlert": "azure-native:monitor:ActivityLogAlert"
            "azure-native:insights:AutoscaleSetting": "azure-native:monitor:AutoscaleSetting"
            "azure-native:insights:DataCollectionEndpoint": "azure-native:monitor:DataCollectionEndpoint"
            "azure-native:insights:DataCollectionRule": "azure-native:monitor:DataCollectionRule"
            "azure-native:insights:DataCollectionRuleAssociation": "azure-native:monitor:DataCollectionRuleAssociation"
            "azure-native:insights:DiagnosticSetting": "azure-native:monitor:DiagnosticSetting"
            "azure-native:insights:ManagementGroupDiagnosticSetting": "azure-native:monitor:ManagementGroupDiagnosticSetting"
            "azure-native:insights:SubscriptionDiagnosticSetting": "azure-native:monitor:SubscriptionDiagnosticSetting"
            "azure-native:insights:MetricAlert": "azure-native:monitor:MetricAlert"
            "azure-native:insights:PrivateLinkScope": "azure-native:monitor:PrivateLinkScope"
            "azure-native:insights:PrivateLinkScopedResource": "azure-native:monitor:PrivateLinkScopedResource"
            "azure-native:insights:ScheduledQueryRule": "azure-native:monitor:ScheduledQueryRule"
            "azure-native:insights:TenantActionGroup": "azure-native:monitor:TenantActionGroup"
            "azure-native:network:Zone": "azure-native:dns:Zone"
            "azure-native:network:RecordSet": "azure-native:dns:RecordSet"
            "azure-native:network:DnssecConfig": "azure-native:dns:DnssecConfig"
            "azure-native:network:PrivateZone": "azure-native:privatedns:PrivateZone"
            "azure-native:network:PrivateRecordSet": "azure-native:privatedns:PrivateRecordSet"
            "azure-native:network:VirtualNetworkLink": "azure-native:privatedns:VirtualNetworkLink"
            "azure-native:network:DnsForwardingRuleset": "azure-native:dnsresolver:DnsForwardingRuleset"
            "azure-native:network:DnsResolver": "azure-native:dnsresolver:DnsResolver"
            "azure-native:network:ForwardingRule": "azure-native:dnsresolver:ForwardingRule"
            "azure-native:network:InboundEndpoint": "azure-native:dnsresolver:InboundEndpoint"
            "azure-native:network:OutboundEndpoint": "azure-native:dnsresolver:OutboundEndpoint"
            "azure-native:network:PrivateResolverVirtualNetworkLink": "azure-native:dnsresolver:PrivateResolverVirtualNetworkLink"
            "azure-native:network:FrontDoor": "azure-native:frontdoor:FrontDoor"
            "azure-native:network:Policy": "azure-native:frontdoor:Policy"
            "azure-native:network:RulesEngine": "azure-native:frontdoor:RulesEngine"
            "azure-native:network:Profile": "azure-native:trafficmanager:Profile"
            "azure-native:network:Endpoint": "azure-native:trafficmanager:Endpoint"
            "azure-native:cache:Redis": "azure-native:redis:Redis"
            "azure-native:cache:AccessPolicy": "azure-native:redis:AccessPolicy"
            "azure-native:cache:AccessPolicyAssignment": "azure-native:redis:AccessPolicyAssignment"
            "azure-native:cache:FirewallRule": "azure-native:redis:FirewallRule"
            "azure-native:cache:LinkedServer": "azure-native:redis:LinkedServer"
            "azure-native:cache:PatchSchedule": "azure-native:redis:PatchSchedule"
            "azure-native:cache:RedisEnterprise": "azure-native:redisenterprise:RedisEnterprise"
            "azure-native:cache:Database": "azure-native:redisenterprise:Database"
            "azure-native:devices:IotHubResource": "azure-native:iothub:IotHubResource"
            "azure-native:devices:IotHubResourceEventHubConsumerGroup": "azure-native:iothub:IotHubResourceEventHubConsumerGroup"
            "azure-native:devices:IotDpsResource": "azure-native:deviceprovisioningservices:IotDpsResource"
            "azure-native:devices:DpsCertificate": "azure-native:deviceprovisioningservices:DpsCertificate"
            "azure-native:documentdb:DatabaseAccount": "azure-native:cosmosdb:DatabaseAccount"
            "azure-native:documentdb:SqlResourceSqlDatabase": "azure-native:cosmosdb:SqlResourceSqlDatabase"
            "azure-native:documentdb:SqlResourceSqlContainer": "azure-native:cosmosdb:SqlResourceSqlContainer"
            "azure-native:documentdb:SqlResourceSqlRoleAssignment": "azure-native:cosmosdb:SqlResourceSqlRoleAssignment"
            "azure-native:documentdb:SqlResourceSqlRoleDefinition": "azure-native:cosmosdb:SqlResourceSqlRoleDefinition"
            "azure-native:documentdb:MongoDBResourceMongoDBDatabase": "azure-native:cosmosdb:MongoDBResourceMongoDBDatabase"
            "azure-native:documentdb:MongoDBResourceMongoDBCollection": "azure-native:cosmosdb:MongoDBResourceMongoDBCollection"
            "azure-native:documentdb:TableResourceTable": "azure-native:cosmosdb:TableResourceTable"
tests:
  - name: retypes what moved
    before: {type: "azure-native:network:RecordSet"}
    after: {type: "azure-native:dns:RecordSet", urn: "urn:pulumi:dev::test::azure-native:dns:RecordSet::r1"}
  - name: leaves what stayed alone
    before: {type: "azure-native:network:Subnet"}
