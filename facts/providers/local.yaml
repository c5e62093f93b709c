packages: ["null", time, pulumi]

has-no-cloud: true
