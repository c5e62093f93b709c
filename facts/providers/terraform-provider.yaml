# Pulumi's general bridge. It is known by its plugin's name, since it serves any package.
packages: [terraform-provider]

# Without this output a refresh finds nothing, and forgets the resource.
id-output: "{type}Id"
