packages: [github]
keeps: [{key: archiveOnDestroy}]

types:
  - is: {holds: all that was pushed to it}
    names:
      index: [Branch, EnterpriseOrganization, Release]
  - is: {holds: its members and their access}
    names:
      index: [Team]
  - is: {holds: secrets}
    names:
      index: [RepositoryEnvironment]
  - is: {holds: what people wrote in it}
    names:
      index: [Issue, OrganizationProject, ProjectCard, ProjectColumn, RepositoryMilestone, RepositoryProject, RepositoryPullRequest]
  - is: relation
    names:
      index: [RepositoryCollaborator, TeamRepository]
  - is: nothing
    names:
      index: [ActionsEnvironmentSecret, ActionsEnvironmentVariable, ActionsHostedRunner, ActionsOrganizationOidcSubjectClaimCustomizationTemplate,
        ActionsOrganizationSecret, ActionsOrganizationSecretRepositories, ActionsOrganizationSecretRepository, ActionsOrganizationVariable,
        ActionsOrganizationVariableRepositories, ActionsOrganizationVariableRepository, ActionsRepositoryAccessLevel,
        ActionsRepositoryOidcSubjectClaimCustomizationTemplate, ActionsRunnerGroup, ActionsSecret, ActionsVariable, AppInstallationRepositories,
        AppInstallationRepository, BranchDefault, BranchProtection, CodespacesOrganizationSecret, CodespacesOrganizationSecretRepositories,
        CodespacesSecret, CodespacesUserSecret, DependabotOrganizationSecret, DependabotOrganizationSecretRepositories,
        DependabotOrganizationSecretRepository, DependabotSecret, EmuGroupMapping, EnterpriseActionsRunnerGroup, EnterpriseIpAllowListEntry,
        EnterpriseSecurityAnalysisSettings, IssueLabel, OrganizationBlock, OrganizationCustomRole, OrganizationRepositoryRole, OrganizationRole,
        OrganizationRoleTeam, OrganizationRoleUser, OrganizationSecurityManager, RepositoryAutolinkReference, RepositoryCollaborators,
        RepositoryCustomProperty, RepositoryDependabotSecurityUpdates, RepositoryDeployKey, RepositoryFile, RepositoryPages, RepositoryTopics,
        RepositoryVulnerabilityAlerts, TeamMembers, TeamSettings, TeamSyncGroupMapping, UserGpgKey, UserSshKey]
