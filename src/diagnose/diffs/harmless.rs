//! The ways in which two values can differ and still mean the same.

use crate::check::codes::{self, Code};
use crate::facts::Facts;
use crate::json::{Difference, Json, Kind, Scope, differences};

pub fn differ(old: Option<&Json>, new: Option<&Json>) -> bool {
    old.zip(new)
        .map_or(old.is_some() != new.is_some(), |(old, new)| {
            !leaves(old, new).is_empty()
        })
}

/// The innermost places where two values differ, leaving out the bridge's bookkeeping.
pub fn leaves(old: &Json, new: &Json) -> Vec<Difference> {
    let mut found = differences(old, new);
    found.retain(|difference| {
        !difference
            .path
            .iter()
            .any(|segment| segment.key().is_some_and(Facts::is_list_of_defaults))
    });
    found
}

/// The harmless way in which two values differ, if every difference between them is harmless.
pub fn harmless_cause(old: Option<&Json>, new: Option<&Json>) -> Option<&'static Code> {
    let (Some(was), Some(is)) = (old, new) else {
        return old
            .or(new)
            .filter(|only| only.is_empty())
            .map(|_| &codes::NULL_OR_EMPTY);
    };
    match (was.kind(), is.kind()) {
        _ if !differ(old, new) => None,
        _ if was.is_empty() && is.is_empty() => Some(&codes::NULL_OR_EMPTY),
        (Kind::String(a), Kind::String(b)) => of_texts(a, b),
        (Kind::String(text), Kind::Number(_) | Kind::Bool(_)) => {
            spells(text, is).then_some(&codes::NUMBER_OR_STRING)
        }
        (Kind::Number(_) | Kind::Bool(_), Kind::String(text)) => {
            spells(text, was).then_some(&codes::NUMBER_OR_STRING)
        }
        (Kind::Array(a), Kind::Array(b)) if a.len() == b.len() => {
            let sorted = |items: &[Json], fold: fn(&str) -> String| {
                let mut texts: Vec<String> =
                    items.iter().map(|item| fold(&canonical(item))).collect();
                texts.sort();
                texts
            };
            if sorted(a, str::to_owned) == sorted(b, str::to_owned) {
                return Some(&codes::ORDER_ONLY);
            }
            if sorted(a, str::to_lowercase) == sorted(b, str::to_lowercase) {
                return Some(&codes::CASE_ONLY);
            }
            of_all(a.iter().zip(b).map(|(a, b)| (Some(a), Some(b))))
        }
        (Kind::Object(a), Kind::Object(b)) => {
            let keys = a
                .entries()
                .chain(b.entries().filter(|(key, _)| a.get(key).is_none()))
                .map(|(key, _)| key);
            of_all(
                keys.filter(|key| !Facts::is_list_of_defaults(key))
                    .map(|key| (a.get(key), b.get(key))),
            )
        }
        _ => None,
    }
}

/// The cause of the pairs that differ. Providers pad outputs with empty fields, so that cause yields to any other.
fn of_all<'a>(
    pairs: impl Iterator<Item = (Option<&'a Json>, Option<&'a Json>)>,
) -> Option<&'static Code> {
    let causes: Vec<&Code> = pairs
        .filter(|(old, new)| differ(*old, *new))
        .map(|(old, new)| harmless_cause(old, new))
        .collect::<Option<_>>()?;
    causes
        .into_iter()
        .min_by_key(|cause| **cause == codes::NULL_OR_EMPTY)
}

fn spells(text: &str, value: &Json) -> bool {
    Json::parse(text, Scope::default()).is_ok_and(|parsed| parsed == *value)
}

fn of_texts(a: &str, b: &str) -> Option<&'static Code> {
    let document = |text: &str| {
        if !text.trim_start().starts_with(['{', '[']) {
            return None;
        }
        Json::parse(text, Scope::default()).ok()
    };
    // Indentation has a meaning in YAML and in scripts, so a change to it is real.
    let spaced = |text: &str| -> Vec<String> {
        let line = |line: &str| {
            format!(
                "{}{}",
                &line[..line.len() - line.trim_start().len()],
                line.split_whitespace().collect::<Vec<_>>().join(" ")
            )
        };
        text.trim()
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(line)
            .collect()
    };
    let is_link_to = |link: &str, name: &str| {
        let is_link = link.starts_with("https://")
            || link.starts_with("//")
            || link.trim_start_matches('/').starts_with("projects/")
            || link.starts_with("/subscriptions/");
        is_link
            && !name.is_empty()
            && link
                .strip_suffix(name.trim_start_matches('/'))
                .is_some_and(|rest| rest.ends_with('/') && !rest.ends_with("//"))
    };
    match document(a).zip(document(b)) {
        Some((a, b)) => (a == b).then_some(&codes::EQUIVALENT_JSON),
        None if a.to_lowercase() == b.to_lowercase() => Some(&codes::CASE_ONLY),
        None if spaced(a) == spaced(b) => Some(&codes::WHITESPACE_ONLY),
        None if a.replace(' ', "") != b.replace(' ', "")
            && a.replace(' ', "").eq_ignore_ascii_case(&b.replace(' ', "")) =>
        {
            Some(&codes::CASE_AND_SPACES)
        }
        None => (is_link_to(a, b) || is_link_to(b, a)).then_some(&codes::SELF_LINK),
    }
}

/// A value's text with its keys in order, and without the bridge's bookkeeping.
pub fn canonical(value: &Json) -> String {
    match value.kind() {
        Kind::Array(items) => format!(
            "[{}]",
            items.iter().map(canonical).collect::<Vec<_>>().join(",")
        ),
        Kind::Object(object) => {
            let members = object
                .entries()
                .filter(|(key, _)| !Facts::is_list_of_defaults(key));
            let mut members: Vec<String> = members
                .map(|(key, value)| format!("{key:?}:{}", canonical(value)))
                .collect();
            members.sort();
            format!("{{{}}}", members.join(","))
        }
        Kind::String(text) => format!("{text:?}"),
        _ => value.compact(),
    }
}
