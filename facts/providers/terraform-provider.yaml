# Pulumi's general bridge. It is known by its plugin's name, since it serves any package.
packages: [terraform-provider]

# Without this output a refresh finds nothing, and forgets the resource.
id-output: "{type}Id"
# Its tokens follow Terraform's names, so its schema, which takes a minute, tells of no renamed type.
has-no-aliases: true
has-no-descriptions: true
