code: undeletable
pattern: '(?i)may not be deleted|\b(?:default|system|built-?in)\b[^:.]{0,40}(?:cannot|can ?not|can''t) be (?:deleted|removed)|(?:cannot|can''t|unable to) (?:delete|remove) (?:the |a )?(?:default|system|built-?in)\b'
cause: >-
  The service does not let anyone delete this object, so other credentials would not help.
samples:
  - "namespaces NAME is forbidden: this namespace may not be deleted"
  - "the default network ACL cannot be deleted"
  - "Cannot delete the default branch"
counter-samples:
  - "the vpc has dependencies and cannot be deleted"
  - "default: the subnet cannot be deleted"
