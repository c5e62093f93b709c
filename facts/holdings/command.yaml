packages: [command]
loses:
  - {key: delete, holds: whatever its delete command removes}

types:
  - is: nothing
    names:
      local: [Command]
      remote: [Command, CopyFile, CopyToRemote]
