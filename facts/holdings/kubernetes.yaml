packages: [kubernetes]
loses:
  - {key: spec.type, is: [LoadBalancer], holds: an address that its clients know}
contents:
  - {types: ["core:Secret", "core:ConfigMap"], keys: [data, stringData, binaryData]}

types:
  - is: {holds: a database}
    names:
      acid.zalan.do: [postgresql]
      clickhouse.altinity.com: [ClickHouseInstallation]
      elasticsearch.k8s.elastic.co: [Elasticsearch]
      k8s.mariadb.com: [MariaDB]
      mongodbcommunity.mongodb.com: [MongoDBCommunity]
      mysql.oracle.com: [InnoDBCluster]
      postgres-operator.crunchydata.com: [PostgresCluster]
      postgresql.cnpg.io: [Cluster]
      psmdb.percona.com: [PerconaServerMongoDB]
      pxc.percona.com: [PerconaXtraDBCluster]
  - is: {holds: a machine and its disks}
    names:
      kubevirt.io: [VirtualMachine]
  - is: {holds: a volume's files}
    names:
      apps: [StatefulSet]
      core: [PersistentVolumeClaim]
  - is: {holds: all that its chart made}
    names:
      helm.cattle.io: [HelmChart]
      helm.sh: [Release]
      helm.toolkit.fluxcd.io: [HelmRelease]
  - is: {holds: all that runs in it}
    names:
      argoproj.io: [Application, ApplicationSet]
      cluster.x-k8s.io: [Cluster]
      core: [Node]
      kustomize.toolkit.fluxcd.io: [Kustomization]
  - is: {holds: every object of its kind}
    names:
      apiextensions.k8s.io: [CustomResourceDefinition]
  - is: {holds: messages}
    names:
      kafka.strimzi.io: [Kafka, KafkaNodePool]
      rabbitmq.com: [RabbitmqCluster]
  - is: guard
    names:
      core: [PersistentVolumePatch]
      postgresql.cnpg.io: [ScheduledBackup]
      velero.io: [Schedule]
  - is: nothing
    names:
      admissionregistration.k8s.io: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
      apiregistration.k8s.io: [APIService]
      apps: [ControllerRevision, DaemonSet, Deployment, ReplicaSet]
      auditregistration.k8s.io: [AuditSink]
      autoscaling: [HorizontalPodAutoscaler]
      batch: [CronJob, Job]
      bitnami.com: [SealedSecret]
      cert-manager.io: [Certificate, ClusterIssuer, Issuer]
      certificates.k8s.io: [CertificateSigningRequest, ClusterTrustBundle, PodCertificateRequest]
      coordination.k8s.io: [Lease, LeaseCandidate]
      core: [ConfigMap, Endpoints, Event, LimitRange, Pod, PodTemplate, ReplicationController, ResourceQuota, Service, ServiceAccount]
      discovery.k8s.io: [EndpointSlice]
      events.k8s.io: [Event]
      extensions: [DaemonSet, Deployment, Ingress, ReplicaSet]
      external-secrets.io: [ClusterExternalSecret, ClusterSecretStore, ExternalSecret, SecretStore]
      flowcontrol.apiserver.k8s.io: [FlowSchema, PriorityLevelConfiguration]
      gateway.networking.k8s.io: [GatewayClass, GRPCRoute, HTTPRoute, TCPRoute, TLSRoute]
      keda.sh: [ScaledJob, ScaledObject, TriggerAuthentication]
      monitoring.coreos.com: [AlertmanagerConfig, PodMonitor, Probe, ServiceMonitor]
      networking.istio.io: [EnvoyFilter, Gateway, ServiceEntry, Sidecar, VirtualService]
      networking.k8s.io: [ClusterCIDR, Ingress, IngressClass, IPAddress, ServiceCIDR]
      node.k8s.io: [RuntimeClass]
      policy: [PodDisruptionBudget]
      rbac.authorization.k8s.io: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
      resource.k8s.io: [DeviceClass, PodScheduling, PodSchedulingContext, ResourceClaim, ResourceClaimParameters, ResourceClaimTemplate,
        ResourceClass, ResourceClassParameters, ResourcePoolStatusRequest, ResourceSlice]
      scheduling.k8s.io: [CompositePodGroup, PodGroup, PriorityClass, Workload]
      security.istio.io: [PeerAuthentication, RequestAuthentication]
      settings.k8s.io: [PodPreset]
      storage.k8s.io: [CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttributesClass]
      traefik.io: [IngressRoute, Middleware]
