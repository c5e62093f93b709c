//! The fields that Pulumi reads, and the JSON type of each.

use Shape::{Any, Flag, List, Map, Number, Properties, Struct, Text, Time, Value};

use crate::json::{Json, Kind};

/// What Pulumi's decoder accepts for a field. It takes null for any of them.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Flag,
    Number,
    Time,
    /// An object of property values.
    Properties,
    /// One property value.
    Value,
    Any,
    List(&'static Shape),
    Map(&'static Shape),
    Struct(Fields),
}

pub type Fields = &'static [(&'static str, Shape)];

const TEXTS: Shape = List(&Text);

pub const RESOURCE: Fields = &[
    ("urn", Text),
    ("custom", Flag),
    ("id", Text),
    ("type", Text),
    ("inputs", Properties),
    ("outputs", Properties),
    ("parent", Text),
    ("provider", Text),
    ("dependencies", TEXTS),
    ("propertyDependencies", Map(&TEXTS)),
    ("created", Time),
    ("modified", Time),
    ("sourcePosition", Text),
    ("delete", Flag),
    ("protect", Flag),
    ("taint", Flag),
    ("external", Flag),
    ("initErrors", TEXTS),
    ("pendingReplacement", Flag),
    ("additionalSecretOutputs", TEXTS),
    ("aliases", TEXTS),
    (
        "customTimeouts",
        Struct(&[
            ("create", Number),
            ("update", Number),
            ("delete", Number),
            ("read", Number),
        ]),
    ),
    ("importID", Text),
    ("retainOnDelete", Flag),
    ("deletedWith", Text),
    ("replaceWith", TEXTS),
    ("stackTrace", List(&Struct(&[("sourcePosition", Text)]))),
    ("ignoreChanges", TEXTS),
    ("hideDiff", List(&Any)),
    ("replaceOnChanges", TEXTS),
    ("replacementTrigger", Value),
    ("refreshBeforeUpdate", Flag),
    ("viewOf", Text),
    ("resourceHooks", Map(&TEXTS)),
    ("extensionRef", Text),
    ("snippetID", Text),
    ("defaults", Properties),
    // Pulumi 3.23 and its neighbours wrote it.
    ("sequenceNumber", Number),
];

const PLUGIN: Fields = &[
    ("name", Text),
    ("path", Text),
    ("type", Text),
    ("version", Text),
];
const MANIFEST: Fields = &[
    ("time", Time),
    ("magic", Text),
    ("version", Text),
    ("plugins", List(&Struct(PLUGIN))),
];
const SNIPPET: Fields = &[
    ("uuid", Text),
    ("name", Text),
    ("type", Text),
    ("code", Text),
    ("descriptor", Any),
    ("references", Map(&Text)),
];

const DEPLOYMENT: Fields = &[
    ("manifest", Struct(MANIFEST)),
    (
        "secrets_providers",
        Struct(&[("type", Text), ("state", Any)]),
    ),
    ("resources", List(&Any)),
    (
        "pending_operations",
        List(&Struct(&[("resource", Any), ("type", Text)])),
    ),
    ("metadata", Struct(&[("integrity_error", Map(&Any))])),
    ("snippets", List(&Struct(SNIPPET))),
    ("extensions", Map(&Map(&Any))),
];

/// The key that marks a copy made by `redact`. It is ours, not Pulumi's.
pub const REDACTED: &str = "redacted";
pub const EXPORT: Fields = &[
    (REDACTED, Any),
    ("version", Number),
    ("features", TEXTS),
    ("deployment", Struct(DEPLOYMENT)),
];

/// The features of schema version 4, each with the resource field that needs it.
pub const FEATURES: &[(&str, Option<&str>)] = &[
    ("byteString", None),
    ("extensionParameterization", Some("extensionRef")),
    ("hooks", Some("resourceHooks")),
    ("refreshBeforeUpdate", Some("refreshBeforeUpdate")),
    ("replaceWith", Some("replaceWith")),
    ("snippets-prototype", Some("snippetID")),
    ("taint", Some("taint")),
    ("views", Some("viewOf")),
];

/// The field that Go would fill from `key`.
pub fn lookup(fields: Fields, key: &str) -> Option<(&'static str, Shape)> {
    fields
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(key))
        .copied()
}

impl Shape {
    pub fn holds_properties(self) -> bool {
        matches!(self, Properties | Value)
    }

    /// Whether `value` has this shape, without looking at its children.
    pub fn admits(self, value: &Json) -> bool {
        // The first byte tells, which spares parsing a resource's properties.
        let first = value.source().and_then(|text| text.bytes().next());
        match self {
            _ if first == Some(b'n') => true,
            Any | Value => true,
            Text => first == Some(b'"'),
            Flag => matches!(first, Some(b't' | b'f')),
            Number => matches!(value.kind(), Kind::Number(_)),
            Time => value.as_str().is_some_and(is_time),
            List(_) => first == Some(b'['),
            Properties | Map(_) | Struct(_) => first == Some(b'{'),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Text => "a string",
            Flag => "true or false",
            Number => "a number",
            Time => "an RFC 3339 time such as 2026-01-31T12:00:00Z",
            List(_) => "a list",
            Properties | Map(_) | Struct(_) => "an object",
            Any | Value => "any value",
        }
    }
}

/// RFC 3339 as Go reads it: seconds and a zone are required, and there is no leap second.
fn is_time(text: &str) -> bool {
    let fits = |text: &str, pattern: &str| {
        text.len() == pattern.len()
            && text.bytes().zip(pattern.bytes()).all(|(c, p)| {
                if p == b'0' {
                    c.is_ascii_digit()
                } else {
                    c == p
                }
            })
    };
    let Some((civil, rest)) = text.split_at_checked(19) else {
        return false;
    };
    let zone = match rest.strip_prefix('.') {
        Some(fraction) if fraction.starts_with(|c: char| c.is_ascii_digit()) => {
            fraction.trim_start_matches(|c: char| c.is_ascii_digit())
        }
        _ => rest,
    };
    fits(civil, "0000-00-00T00:00:00")
        && !civil.ends_with("60")
        && civil.parse::<jiff::civil::DateTime>().is_ok()
        && (zone == "Z"
            || ((fits(zone, "+00:00") || fits(zone, "-00:00"))
                && &zone[1..3] < "24"
                && &zone[4..] < "60"))
}

#[cfg(test)]
mod tests {
    use super::is_time;

    #[test]
    fn times_are_read_as_go_reads_them() {
        for good in ["0001-01-01T00:00:00Z", "2024-06-18T15:10:50.439881-07:00"] {
            assert!(is_time(good), "{good}");
        }
        for bad in [
            "",
            "2026-02-30T00:00:00Z",
            "2026-01-01 00:00:00Z",
            "2026-01-01T00:00:00",
            "2026-01-01T00:00:00.Z",
        ] {
            assert!(!is_time(bad), "{bad}");
        }
    }
}
