//! The general cause of one diff, from its values alone.

use super::{Diff, Step};
use crate::check::codes::{self, Code};
use crate::state::json::{Difference, Json, Kind, Scope, differences};
use crate::state::path::{INPUTS_COPY, PropertyPath};
use crate::state::special::{MASK, UNKNOWN};

/// Inputs that services own, whatever the state says of who set them.
const SERVER_OWNED: [&str; 8] = [
    "fingerprint",
    "labelFingerprint",
    "etag",
    "selfLink",
    "creationTimestamp",
    "createTime",
    "updateTime",
    "resourceVersion",
];

/// The two values that the provider most likely compared, and why they differ.
pub struct Evidence<'a> {
    pub old: Option<&'a Json>,
    pub new: Option<&'a Json>,
    pub cause: &'static Code,
    /// The old value may be in `outputs.__inputs`, which the preview masks.
    pub unseen: bool,
}

fn side<'a>(resource: &'a Json, field: &str, path: &PropertyPath) -> Option<&'a Json> {
    let mut node = resource.get(field)?;
    for segment in path.iter() {
        // A marker stands for everything below it.
        if matches!(node.as_str(), Some(MASK | UNKNOWN)) {
            break;
        }
        node = node.child(segment)?;
    }
    Some(node)
}

fn has(value: Option<&Json>, marker: &str) -> bool {
    value.is_some_and(|value| value.any(|part| part.as_str() == Some(marker)))
}

fn is_blank(value: Option<&Json>) -> bool {
    value.is_none_or(|value| {
        value.is_empty()
            || (value.as_object().is_some()
                && value
                    .members()
                    .iter()
                    .all(|member| member.key == "__defaults" || member.value.is_empty()))
    })
}

fn differ(old: Option<&Json>, new: Option<&Json>) -> bool {
    old.zip(new)
        .map_or(old.is_some() != new.is_some(), |(old, new)| {
            !leaves(old, new).is_empty()
        })
}

/// The innermost places where two values differ, leaving out the bridge's bookkeeping.
fn leaves(old: &Json, new: &Json) -> Vec<Difference> {
    let mut found = differences(old, new);
    found.retain(|difference| {
        !difference
            .path
            .iter()
            .any(|segment| segment.key() == Some("__defaults"))
    });
    found
}

pub fn weigh<'a>(step: &'a Step, diff: &Diff) -> Evidence<'a> {
    let path = &diff.path;
    let (old_in, old_out) = (
        side(&step.old, "inputs", path),
        side(&step.old, "outputs", path),
    );
    let (new_in, new_out) = (
        side(&step.new, "inputs", path),
        side(&step.new, "outputs", path),
    );
    let pairs = match (step.is_refresh, old_in.or(new_in)) {
        (true, _) => vec![(old_in, new_in), (old_out, new_out), (old_in, new_out)],
        (false, Some(_)) => vec![(old_in, new_in), (old_out, new_in)],
        (false, None) => vec![(old_out, new_out)],
    };
    let (old, new) = pairs
        .iter()
        .copied()
        .find(|(old, new)| differ(*old, *new))
        .unwrap_or(pairs[0]);
    let same_inputs = !differ(old_in, new_in);
    let has_outputs = step
        .old
        .get("outputs")
        .is_some_and(|outputs| !outputs.is_empty());
    let cause = if step.op == "same" {
        &codes::NO_OPERATION
    } else if has(new_in, UNKNOWN) {
        &codes::KNOCK_ON
    } else if old_in.or(new_in).is_none() {
        // Drift that a refresh found in something the program leaves to the cloud.
        if step.is_refresh {
            general(old, new).unwrap_or(&codes::COMPUTED_VALUE)
        } else {
            &codes::COMPUTED_VALUE
        }
    } else if same_inputs
        && has_outputs
        && !is_blank(old_in)
        && is_blank(if step.is_refresh { new_out } else { old_out })
    {
        &codes::OUTPUT_LOST
    } else if is_masked(old, new) {
        &codes::MASKED_BY_SECRET
    } else if let Some(cause) = general(old, new) {
        // What can be seen is harmless; the secret beside it may not be.
        if has(old, MASK) || has(new, MASK) {
            &codes::MASKED_BY_SECRET
        } else {
            cause
        }
    } else if is_reordered(step, path) {
        &codes::ORDER_ONLY
    } else if is_server_added(step, path, old_in, new_in) {
        &codes::SERVER_ADDED
    } else {
        &codes::REAL_CHANGE
    };
    let copy = step
        .old
        .get("outputs")
        .and_then(|outputs| outputs.get(INPUTS_COPY));
    Evidence {
        old,
        new,
        cause,
        unseen: old_in.or(new_in).is_none() && copy.and_then(Json::as_str) == Some(MASK),
    }
}

/// Whether `path` is inside a list whose items only changed places; providers report those one by one.
fn is_reordered(step: &Step, path: &PropertyPath) -> bool {
    let mut lists = (0..path.len())
        .filter(|at| path[*at].key().is_none())
        .map(|at| PropertyPath(path[..at].to_vec()));
    lists.any(|list| {
        let (old, new) = lists_at(step, &list);
        !has(old, MASK)
            && general(old, new).is_some_and(|cause| cause.name == codes::ORDER_ONLY.name)
    })
}

fn lists_at<'a>(step: &'a Step, list: &PropertyPath) -> (Option<&'a Json>, Option<&'a Json>) {
    let (old, new) = (
        side(&step.old, "inputs", list),
        side(&step.new, "inputs", list),
    );
    (
        if differ(old, new) {
            old
        } else {
            side(&step.old, "outputs", list)
        },
        new,
    )
}

/// Whether `resource`, as a state has it now, differs at `path` from what the preview started with.
pub fn is_stale(step: &Step, path: &PropertyPath, resource: &Json) -> bool {
    let is_hidden = |value: &Option<Json>| {
        value
            .as_ref()
            .is_some_and(|value| value.as_secret().is_some() || value.as_str() == Some(MASK))
    };
    ["inputs", "outputs"]
        .into_iter()
        .filter(|field| step.old.get(field).is_some())
        .any(|field| {
            let whole = PropertyPath::of(&[field]).join(path);
            let (then, now) = (side(&step.old, field, path), resource.at(&whole));
            let (then, now) = (
                then.cloned().unwrap_or_default(),
                now.cloned().unwrap_or_default(),
            );
            // A preview may shorten an asset or a resource reference.
            let is_comparable = resource.secrets_above(&whole).next().is_none()
                && !now.any(|part| part.signature().is_some());
            is_comparable
                && leaves(&then, &now)
                    .iter()
                    .any(|leaf| !is_hidden(&leaf.before) && !is_hidden(&leaf.after))
        })
}

/// Whether nothing but a secret can differ.
fn is_masked(old: Option<&Json>, new: Option<&Json>) -> bool {
    let is_mask = |value: &Option<Json>| value.as_ref().and_then(Json::as_str) == Some(MASK);
    let hidden = |difference: &Difference| {
        (is_mask(&difference.before) && difference.after.is_some())
            || (is_mask(&difference.after) && difference.before.is_some())
    };
    (has(old, MASK) || has(new, MASK))
        && old
            .zip(new)
            .is_some_and(|(old, new)| leaves(old, new).iter().all(hidden))
}

/// The engine records a dependency list for each input that the program sent, and for no other.
fn is_server_added(
    step: &Step,
    path: &PropertyPath,
    old_in: Option<&Json>,
    new_in: Option<&Json>,
) -> bool {
    let appeared = if step.is_refresh {
        old_in.is_none() && new_in.is_some()
    } else {
        old_in.is_some() && new_in.is_none()
    };
    let sent = step
        .old
        .get("propertyDependencies")
        .filter(|sent| !sent.is_empty());
    let never_sent = sent
        .zip(path.field().filter(|_| path.len() == 1))
        .is_some_and(|(sent, key)| sent.get(key).is_none());
    appeared && (never_sent || is_server_owned(path))
}

pub fn is_server_owned(path: &PropertyPath) -> bool {
    path.last()
        .and_then(|last| last.key())
        .is_some_and(|key| SERVER_OWNED.contains(&key))
}

/// The harmless way in which two values differ, if every difference between them is harmless.
pub fn general(old: Option<&Json>, new: Option<&Json>) -> Option<&'static Code> {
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
                keys.filter(|key| *key != "__defaults")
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
        .map(|(old, new)| general(old, new))
        .collect::<Option<_>>()?;
    causes
        .into_iter()
        .min_by_key(|cause| cause.name == codes::NULL_OR_EMPTY.name)
}

fn spells(text: &str, value: &Json) -> bool {
    Json::parse(text, Scope::default()).is_ok_and(|parsed| parsed == *value)
}

fn of_texts(a: &str, b: &str) -> Option<&'static Code> {
    let document = |text: &str| {
        Json::parse(text, Scope::default())
            .ok()
            .filter(|_| text.trim_start().starts_with(['{', '[']))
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
            let members = object.entries().filter(|(key, _)| *key != "__defaults");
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
