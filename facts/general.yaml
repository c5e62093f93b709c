# What holds for every provider, unless its own file under providers/ says more. docs/facts.md has the keys.
packages: ["*"]

bookkeeping: [__meta, __defaults, __internal, __pulumi_raw_state_delta]
lists-of-defaults: [__defaults]
records-of-shape: [__pulumi_raw_state_delta]
server-owned: [fingerprint, labelFingerprint, etag, selfLink, creationTimestamp, createTime, updateTime, resourceVersion]
changes-by-itself: [status, state, lastModified, lastModifiedDate, lastUpdatedDate, updated]

packaged-components: ["kubernetes:helm.sh/", "kubernetes:yaml", "kubernetes:kustomize", "awsx:", "eks:", "aws-apigateway:"]

constant-ids: ["", "-", none, id, static]
absolute-ids: ["arn:", /subscriptions/, "https://", "http://", projects/, ocid1.]
caseless-ids: [/subscriptions/]
unique-outputs: [arn, selfLink]
birthmarks: [uniqueId, ownerId, projectNumber, createDate, createdAt, createdDate, createdTime, createTime, creationDate,
  creationTime, creationTimestamp, timeCreated]
common-values: [/, "*", "@", default, main, primary, standard, vpc, 0.0.0.0/0, "::/0"]

names: [name, bucket, key, cidr, cidrBlock, "*CidrBlock", ipCidrRange, addressPrefix, identifier, clusterIdentifier, domain, path,
  pathPart, routeKey, resourceName, secretId, topic]
places: [function, service, server, table, queue, dataset, keyRing, parent, scope, account, organization, schema, restApi,
  workspace, region, location, zone, availabilityZone, project, namespace, network, subnetwork, instance, cluster, member,
  role, user, group, repository, database, type]
weak-names: [path, domain, key]
likely-places: ["*Id", "*Arn", "*Name", "*Identifier"]
# These end like a name or an id, and can change on the same object.
settings: [displayName, friendlyName, skuName, storageClassName, keyName, kmsKeyId, kmsKeyArn, kmsKeyName, roleArn, imageId]

points-at:
  - {setting: region, is-region: true}
  - {setting: project}
  - {setting: subscriptionId}
  - {setting: tenantId}
  - {setting: host}
  - {setting: owner}
  - {setting: account}
  - {setting: accountId}
  - {setting: organization}
  - {setting: cluster}
  - {setting: context}
  - {setting: address}
  - {setting: baseUrl}
  - {setting: endpoint}
