//! What one pass over a resource's text finds. The two scanners must agree on it.

use std::borrow::Cow;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scan<'a> {
    pub fields: Vec<Field<'a>>,
    /// The properties hold special values, markers or repeated keys.
    pub needs_inspection: bool,
    pub too_deep: bool,
    /// Why a property cannot be decoded, although it is valid JSON.
    pub undecodable: Option<String>,
}

/// One field of a resource.
#[derive(Debug, PartialEq, Eq)]
pub struct Field<'a> {
    pub key: Cow<'a, str>,
    /// The value's text; `None` for properties that were surveyed and have the right shape.
    pub value: Option<&'a str>,
}
