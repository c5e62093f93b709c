//! Finding an entry's object by an import: under its id, the ids that it records, or its names.

use super::existence::{Existence, absence, failure};
use crate::asking::provider::{Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::facts::marks::{Marks, compare_marks, unique_output};
use crate::facts::naming::{contradicted_name, names_in};
use crate::json::Json;

/// What an import found: the object under the entry's id, or under another that the entry records.
pub(super) enum Imported {
    Object(Box<ResourceEntry>),
    Nothing(Existence),
}

pub(super) fn import(plugin: &dyn Provider, stored: &ResourceEntry) -> Result<Imported, Silence> {
    let mut first_miss = None;
    let recorded = ids(plugin, stored);
    let tree = stored.tree();
    let names = names_in(&tree)
        .into_iter()
        .map(|(_, name)| name.to_owned())
        .filter(|name| !recorded.contains(name));
    for (id, is_guess) in recorded
        .iter()
        .map(|id| (id.clone(), false))
        .chain(names.map(|name| (name, true)))
    {
        let miss = match plugin.read(
            &ResourceEntry {
                id: id.clone(),
                ..stored.clone()
            },
            ReadManner::Import,
        )? {
            Reading::Found { outputs, .. } if is_blank(&outputs, &id) => Existence::Echoed,
            Reading::Found {
                id: found, outputs, ..
            } => {
                let id = if found.eq_ignore_ascii_case(&id) {
                    found
                } else {
                    id
                };
                let object = ResourceEntry {
                    id,
                    outputs,
                    ..stored.clone()
                };
                match objection(stored, &object, is_guess) {
                    None => return Ok(Imported::Object(Box::new(object))),
                    Some(_) if is_guess => continue,
                    Some(miss) => miss,
                }
            }
            Reading::Absent { warning } => absence(warning),
            Reading::Failed(words) => failure(&words),
        };
        first_miss.get_or_insert(miss);
    }
    Ok(Imported::Nothing(first_miss.unwrap_or(Existence::NotFound)))
}

/// The entry's id, and then what its outputs record as that.
fn ids(plugin: &dyn Provider, stored: &ResourceEntry) -> Vec<String> {
    let id_output = plugin.plugin_facts().id_output(&stored.token);
    let keys = id_output.into_iter().chain(["id".to_owned()]);
    let recorded = keys.filter_map(|key| {
        Some(
            stored
                .outputs
                .get(&key)
                .filter(|it| !it.holds_secret())?
                .as_str()?
                .to_owned(),
        )
    });
    let mut ids = vec![stored.id.clone()];
    for id in recorded.chain(stored.facts().id_from_outputs(&stored.outputs)) {
        if !id.is_empty() && !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
}

/// Whether a read returned nothing but the id that it was given.
pub fn is_blank(outputs: &Json, id: &str) -> bool {
    outputs.members().iter().all(|member| {
        member.key.starts_with("__")
            || member.value.is_empty()
            || member.key == "id" && member.value.as_str() == Some(id)
    })
}

/// What speaks against `object` being that of `stored`. One that was found by a guess needs a mark for it.
fn objection(stored: &ResourceEntry, object: &ResourceEntry, is_guess: bool) -> Option<Existence> {
    let (stored, object) = (stored.tree(), object.tree());
    if let Some(key) = contradicted_name(&stored, &object) {
        return Some(Existence::Another(key));
    }
    match compare_marks(&stored, &object) {
        Marks::Differ(key) => Some(Existence::Namesake(key)),
        _ if is_guess && unique_output(&stored).and(unique_output(&object)).is_none() => {
            Some(Existence::NotFound)
        }
        Marks::Agree | Marks::Silent => None,
    }
}
