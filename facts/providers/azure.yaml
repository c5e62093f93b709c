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
