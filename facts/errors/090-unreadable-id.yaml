code: unreadable-id
pattern: '(?i)\b(?:reading|refreshing|deleting)\b.*(?:ID was missing the|unexpected format (?:of|for) ID|parsing (?:the )?(?:\w+ )*(?:ID|segment)\b|invalid (?:resource )?ID format)'
cause: >-
  The provider cannot parse an id. A new version may want another form of it than the stored one.
samples:
  - "reading Application: parsing the ID: ID was missing the `applications` element"
counter-samples:
  - "creating Application: invalid name"
