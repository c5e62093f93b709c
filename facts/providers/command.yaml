packages: [command]

reads-nothing-back: true
