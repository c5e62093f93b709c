packages: [postgresql]
keeps: [{key: skipDropRole}]
rewrites:
  - {type: "index:Role", key: roles, declared-by: "index:GrantRole", of: role, value: grantRole}

types:
  - is: {holds: a database}
    names:
      index: [Schema]
  - is: {holds: its place in the stream of changes}
    names:
      index: [PhysicalReplicationSlot, ReplicationSlot, Subscription]
  - is: relation
    names:
      index: [DefaultPrivileg, DefaultPrivileges, GrantRole]
  - is: nothing
    names:
      index: [Extension, Function, Publication, Role, SecurityLabel, Server, UserMapping]
