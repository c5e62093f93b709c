code: access-denied
pattern: '(?i)unauthori[sz]ed|unauthenticated|authentication (?:error|failed)|unable to authenticate|is forbidden: User|40[13]\W+forbidden|forbidden\W+40[13]|(?:^|error|code|status)\W*forbidden|access ?denied|not authori[sz]ed|AuthorizationFailed|permission.{0,40}denied (?:for|to|on)\b|permission_?denied|(?:code|error|status|http)\W{0,3}40[13]\b|expired ?token|token.{0,20}expired|provide credentials|(?:invalid|no valid|bad) (?:authentication )?credential|InvalidClientTokenId|invalid_grant'
cause: >-
  The message says that the credentials are refused, or lack a permission. That does not mean that anything is gone.
samples:
  - "StatusCode: 403, AccessDenied: no"
  - "ExpiredToken: The security token is expired"
  - "pods is forbidden: User cannot list resource"
  - "the server answered 403 Forbidden"
  - "Forbidden"
counter-samples:
  - "it is invalid: spec: Forbidden: updates to other fields are forbidden"
  - "port 4031 is closed"
  - "run.sh: Permission denied"
