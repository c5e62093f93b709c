packages: [azure, azure-native, azurerm, azuread]

points-at:
  - {setting: environment}
credentials: [clientId, clientSecret, clientCertificatePath]

places: [resourceGroupName]

# Left to itself, the classic provider registers resource providers on the subscription when it is configured.
# It refuses the older switch beside the newer one, and a version without the older one does not read its variable.
read-only-start:
  - packages: [azure, azurerm]
    set: {skipProviderRegistration: true}
    unset: [resourceProviderRegistrations, resourceProvidersToRegisters, resourceProvidersToRegister]
    variables: {ARM_SKIP_PROVIDER_REGISTRATION: "true", ARM_RESOURCE_PROVIDER_REGISTRATIONS: ""}

# What is lost with an object.
types:
  - {type: ["*StorageAccount", "*:storage:Account", "*:storage:Container", "*BlobContainer", "*StorageContainer", "*:storage:Share",
      "*FileShare", "*StorageShare", "*Filesystem"], holds: files}
  - type: ["*:sql*:Server", "*:sql*:ManagedInstance", "*:mssql:Server", "*:mssql:ManagedInstance", "*:dbfor*:Server", "*:postgresql:Server",
      "*:mysql:Server", "*FlexibleServer", "*:index:MssqlServer", "*DatabaseAccount", "*:cosmosdb:Account", "*:index:CosmosdbAccount",
      "*SqlContainer", "*:Redis", "*:redis:Cache", "*:index:RedisCache"]
    holds: a database
  - {type: ["*:servicebus*:Namespace", "*:servicebus*:Topic", "*:servicebus*:Subscription", "*:eventhub*:Namespace", "*:EventHub",
      "*EventHubNamespace", "*:index:Servicebus*Topic", "*:index:Eventhub"], holds: messages}
  - {type: ["*:keyvault*:Key", "*:index:KeyVaultKey"], holds: a key}
  - {type: ["*:recoveryservices*:Vault"], holds: backups}
  - {type: ["*:operationalinsights*:Workspace", "*AnalyticsWorkspace"], holds: logs}
  - {type: ["*:containerregistry*:Registry", "*:containerservice:Registry", "*:index:ContainerRegistry"], holds: all that was pushed to it}
  - {type: ["*ResourceGroup", "*ManagedCluster"], holds: all that runs in it}
