//! JSON text, written by hand since a faulty state's repeated keys must stay.

use crate::json::survey::nesting;
use crate::json::{Json, literal};

pub fn object(members: impl Iterator<Item = (String, String)>) -> String {
    let members: Vec<String> = members
        .map(|(key, value)| format!("{}:{value}", literal(&key)))
        .collect();
    format!("{{{}}}", members.join(","))
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

/// Empty lists that nest as deep as `value` does.
pub fn as_deep_as(value: &Json) -> String {
    let depth = value.source().map_or(0, |text| nesting(text));
    if depth == 0 {
        "null".to_owned()
    } else {
        "[".repeat(depth) + &"]".repeat(depth)
    }
}
