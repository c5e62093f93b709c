version: 1
name: set-plugin-url
summary: Tell Pulumi where a provider's plugin is downloaded from
safety: review
evidence: source
description: >
  The provider has no `pluginDownloadURL` in the state, so Pulumi looks for its plugin
  among its own, where it is not. Its version is not the fault.

  Pulumi reads the address from `inputs.__internal`; only a provider without that has it
  among its inputs.
risk: Pulumi runs whatever it downloads from that address.
advice: Take the address from the provider's own installation notes. `pulumi plugin install --server URL` needs no edit, on one machine.
references:
  - https://github.com/pulumi/pulumi/issues/10882
params:
  package: {description: "The provider's package."}
  url: {description: "Its address, such as github://api.github.com/OWNER."}
symptom:
  error:
    - pattern: 40[34] HTTP error fetching plugin from \S*(?:get\.pulumi\.com|github\.com/pulumi)/\S*pulumi-resource-(?<package>[\w-]+?)-v\d
      # Pulumi's own packages are at that address, so for them it is the version that is missing.
      unless: |
        (?x) pulumi-resource-(?:
          aiven | akamai | alicloud | archive | artifactory | auth0 | aws | aws-apigateway | aws-native | awsx
          | azure | azure-native | azuread | azuredevops | civo | cloudamqp | cloudflare | cloudinit |
          cloudngfwaws | command | confluentcloud | consul | databricks | datadog | dbtcloud | digitalocean |
          dnsimple | docker | docker-build | ec | eks | external | f5bigip | fastly | gcp | github | gitlab |
          google-native | harness | hcloud | http | ise | junipermist | kafka | keycloak | kong | kubernetes |
          kubernetes-cert-manager | kubernetes-coredns | kubernetes-ingress-nginx | libvirt | linode | local |
          mailgun | meraki | minio | mongodbatlas | mysql | newrelic | nomad | ns1 | null | oci | okta |
          onelogin | openstack | opsgenie | pagerduty | postgresql | pulumiservice | rabbitmq | rancher2 |
          random | rke | scm | sdwan | signalfx | slack | snowflake | splunk | spotinst | std | sumologic |
          synced-folder | tailscale | terraform | terraform-module | terraform-provider | tls | vault | venafi
          | vsphere | wavefront
        )-v\d
      sample: 403 HTTP error fetching plugin from https://get.pulumi.com/releases/plugins/pulumi-resource-scaleway-v0.0.3-linux-amd64.tar.gz
      on: all
rules:
  - match: {type: "pulumi:providers:${package}", where: "@.inputs.__internal"}
    steps:
      - set: {path: $.inputs.__internal.pluginDownloadURL, value: "${url}"}
  - match: {type: "pulumi:providers:${package}", where: "!@.inputs.__internal"}
    steps:
      - set: {path: $.inputs.pluginDownloadURL, value: "${url}"}
tests:
  - name: sets it where each kind of state has it
    set: {package: x, url: u}
    before: [{type: "pulumi:providers:x", inputs: {}}, {type: "pulumi:providers:x", inputs: {__internal: {}}}]
    after: [{inputs: {pluginDownloadURL: u}}, {inputs: {__internal: {pluginDownloadURL: u}}}]
  - name: leaves another package alone
    set: {package: x, url: u}
    before: {type: "pulumi:providers:y", inputs: {}}
