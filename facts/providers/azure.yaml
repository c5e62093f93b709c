packages: [azure, azure-native, azurerm, azuread]

points-at:
  - {setting: environment}
credentials: [clientId, clientSecret, clientCertificatePath]

places: [resourceGroupName]
