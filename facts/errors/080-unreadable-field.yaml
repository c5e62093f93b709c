code: stored-type
pattern: '(?i)instance state: could not read field'
cause: >-
  A stored value in the field that the message names has another type than this provider wants. The message does not
  say which value.
hint: >-
  Look for it with `stackmend show STATE NAME`, and make it fit with `stackmend edit STATE NAME`. The provider version
  that wrote it still reads it.
samples:
  - "Error reading instance state: could not read field tags"
counter-samples:
  - "could not read the response"
