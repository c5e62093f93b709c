packages: [kubernetes]

unique-outputs: [metadata.uid]
id-parts: [metadata.namespace, metadata.name]
invented-by-read: [__fieldManager]
defaults-for-unknowns: [{input: metadata.namespace, from: "kubernetes:core/v1:Namespace"}]
changes-by-itself: [managedFields, generation, annotations, labels, finalizers]
auto-name-marks: ['metadata.annotations["pulumi.com/autonamed"]']

points-at:
  - {setting: clusterIdentifier, settles: true}
  - {setting: kubeconfig, telling: '\bserver\\?"?\s*:\s*\\?"?([^\s",\\]+)'}
credentials: [renderYamlToDirectory]

families:
  - [kubernetes:apps:Deployment, kubernetes:extensions:Deployment]
  - [kubernetes:apps:DaemonSet, kubernetes:extensions:DaemonSet]
  - [kubernetes:apps:ReplicaSet, kubernetes:extensions:ReplicaSet]
  - [kubernetes:networking.k8s.io:Ingress, kubernetes:extensions:Ingress]
  - [kubernetes:networking.k8s.io:NetworkPolicy, kubernetes:extensions:NetworkPolicy]
  - [kubernetes:policy:PodSecurityPolicy, kubernetes:extensions:PodSecurityPolicy]

types:
  # A patch takes back only its own fields.
  - {type: ["*Patch"], shares-object: true}
  - {type: ["*"], except: ["kubernetes:helm.sh/*"], names: [metadata.name], places: [metadata.namespace], name-is-id: true}
  - {type: ["*"], except: ["kubernetes:helm.sh/*"], ids: ["{metadata.namespace}/{metadata.name}", "{metadata.name}"]}
  - {type: ["kubernetes:helm.sh/v3:Release"], ids: ["{namespace|default}/{name}"]}
  - {type: ["kubernetes:core/v1:Secret"], base64-output: data}
