code: type-removed
pattern: '(?i)(?:unknown|unrecognized|unsupported) resource (?:type|token)\b|resource type ''?\S+ (?:was )?not found'
cause: >-
  This version of the provider no longer has the resource's type.
samples:
  - "unrecognized resource type: a:b:C"
  - "[pf/tfbridge] unknown resource token: a:b:C"
counter-samples:
  - "the resource has an unknown field"
  - "Template format error: Unrecognized resource types: [A::B::C]"
