code: access-denied
pattern: '(?i)unauthori[sz]ed|unauthenticated|authentication (?:error|failed)|unable to authenticate|forbidden|access ?denied|not authori[sz]ed|AuthorizationFailed|permission.{0,40}denied|(?:code|error|status|http)\W{0,3}40[13]\b|expired ?token|token.{0,20}expired|provide credentials|(?:invalid|no valid|bad) (?:authentication )?credential|InvalidClientTokenId|invalid_grant'
cause: >-
  The cloud refused the credentials, or they lack a permission. That does not mean that anything is gone.
samples:
  - "StatusCode: 403, AccessDenied: no"
  - "ExpiredToken: The security token is expired"
counter-samples:
  - "port 4031 is closed"
