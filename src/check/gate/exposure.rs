//! The gate's rule about secrets: no edit turns one into plain text.

use std::collections::{HashMap, HashSet};

use crate::check::families::leaks::Leaks;
use crate::error::Error;
use crate::json::path::PropertyPath;
use crate::json::{Json, Kind};
use crate::state::State;
use crate::state::resource::{Resource, Serial};

const HINT: &str = "--force does not allow this. Keep it a secret: give the value with --set-file, or add the \
                    step `mark-secret`.";

/// The refusal, if `after` has in the open what `before` kept secret.
pub fn exposure(before: &State, after: &State) -> Option<Error> {
    if !before
        .resources
        .iter()
        .any(|resource| resource.needs_inspection)
    {
        return None;
    }
    let earlier: HashMap<Serial, &Resource> =
        before.resources.iter().map(|it| (it.serial, it)).collect();
    let is_changed = |it: &&Resource| {
        earlier
            .get(&it.serial)
            .is_none_or(|was| !std::ptr::eq(&*was.text, &*it.text) && *was.text != *it.text)
    };
    let changed: Vec<&Resource> = after.resources.iter().filter(is_changed).collect();
    let in_place = changed.iter().find_map(|resource| {
        let was = earlier
            .get(&resource.serial)
            .filter(|was| was.needs_inspection)?;
        let path = unwrapped(
            &was.open(&before.keys).ok()?,
            &resource.open(&after.keys).ok()?,
        )?;
        Some(format!(
            "`{path}` of {} is a secret, and would be plain text",
            resource.urn.label()
        ))
    });
    let fact = in_place.or_else(|| first_copy(before, after, &changed))?;
    Some(Error::refused(fact).hint(HINT))
}

/// The place of a secret of `old` where `new` has its content, or what may be that, in the open.
fn unwrapped(old: &Json, new: &Json) -> Option<PropertyPath> {
    let mut found = None;
    old.walk(&mut PropertyPath::default(), &mut |path, node| {
        if node.as_secret().is_none() {
            return true;
        }
        let is_open = new.secrets_above(&path.key("")).next().is_none();
        if let Some(value) = new.at(path).filter(|value| is_open && !value.is_empty()) {
            // When an item of a list goes, another takes its place.
            let has_shifted = path.iter().any(|segment| segment.key().is_none())
                && open_strings(value).is_subset(&open_strings(old));
            let is_content = match node.revealed() {
                Ok(content) if content.holds_secret() || value.holds_secret() => {
                    !open_strings(value).is_disjoint(&open_strings(content))
                }
                Ok(content) => content == value,
                Err(_) => !value.holds_secret(),
            };
            if is_content && !has_shifted {
                found.get_or_insert_with(|| path.clone());
            }
        }
        false
    });
    found
}

fn open_strings(value: &Json) -> HashSet<&str> {
    let mut texts = HashSet::new();
    value.walk(&mut PropertyPath::default(), &mut |_, node| {
        if let Kind::String(text) = node.kind() {
            texts.insert(text.as_str());
        }
        node.as_secret().is_none()
    });
    texts
}

/// A copy, in one of `changed`, of a secret that stood nowhere in the open before.
fn first_copy(before: &State, after: &State, changed: &[&Resource]) -> Option<String> {
    if changed.is_empty() {
        return None;
    }
    let leaks = Leaks::of(before);
    let mut leaked: Option<HashSet<&str>> = None;
    for resource in changed {
        for copy in leaks.copies_in(resource, &after.keys) {
            let leaked = leaked.get_or_insert_with(|| {
                let copies = before
                    .with_pending()
                    .flat_map(|it| leaks.copies_in(it, &before.keys));
                copies.map(|copy| copy.of.text.as_str()).collect()
            });
            // An id cannot be a secret.
            if copy.path.property().is_some() && !leaked.contains(copy.of.text.as_str()) {
                return Some(format!(
                    "`{}` of {} would hold, in plain text, the secret {}",
                    copy.path,
                    resource.urn.label(),
                    copy.of.place()
                ));
            }
        }
    }
    None
}
