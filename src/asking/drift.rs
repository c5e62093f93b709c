//! What the cloud has, and no cure may record, since the next `up` would then take it away.
//!
//! A role's memberships, a group's rules and a bucket's policy can each be managed by another entry, of
//! this stack or of another. Once such a value is in the stored outputs, the provider sees a diff.

use super::provider::{Provider, ResourceEntry, Silence};
use super::question::ProviderQuestion;
use super::relatives::leaves;
use super::search::Judged;
use super::shape::ValueShape;
use crate::json::Json;
use crate::state::urn::Urn;

/// A value of the object that its own entry's inputs did not put there.
#[derive(Clone, Debug)]
pub struct ForeignValue {
    pub key: String,
    pub value: Json,
    /// The entry that manages it, if one of this state does.
    pub manager: Option<Urn>,
    /// The stored outputs have it already, so `up` would take it away as things are.
    pub is_recorded: bool,
}

/// `read` with the entry's own value in the place of each foreign one; and those.
pub fn set_aside(
    plugin: &dyn Provider,
    question: &ProviderQuestion,
    stored: &Judged,
    mut read: Judged,
) -> Result<(Judged, Vec<ForeignValue>), Silence> {
    let mut all = Vec::new();
    for key in read.diff.keys() {
        let Some(foreign) = foreign_value(question, stored, &read.entry, &key) else {
            continue;
        };
        if !foreign.is_recorded {
            read = with_own_value(plugin, &stored.entry, read, &foreign)?;
        }
        all.push(foreign);
    }
    Ok((read, all))
}

fn foreign_value(
    question: &ProviderQuestion,
    stored: &Judged,
    read: &ResourceEntry,
    key: &str,
) -> Option<ForeignValue> {
    let value = read.outputs.get(key)?;
    let entry = &stored.entry;
    let is_sound = !stored.diff.rejects() && !stored.diff.names(key);
    let side = if is_sound {
        &entry.outputs
    } else {
        &entry.inputs
    };
    let own = side.get(key).cloned().unwrap_or_default();
    let (had, has) = (leaves(&own), leaves(value));
    let gained: Vec<&Json> = has.iter().copied().filter(|it| !had.contains(it)).collect();
    let has_grown = has.len() > had.len();
    let manager = manager(question, key, &gained, has_grown);
    (has_grown || manager.is_some()).then(|| ForeignValue {
        key: key.to_owned(),
        value: value.clone(),
        manager,
        is_recorded: entry.outputs.get(key) == Some(value),
    })
}

/// The first of the entries that account for what the object has `gained` at `key`.
fn manager(
    question: &ProviderQuestion,
    key: &str,
    gained: &[&Json],
    has_grown: bool,
) -> Option<Urn> {
    let entry = &question.entry;
    let relatives = question.relatives.of(entry);
    if let Some(setter) = relatives.iter().find(|it| sets(it, entry, key)) {
        return Some(setter.urn.clone());
    }
    // A number or a flag that changed is found in some entry by chance.
    let texts = gained.iter().filter_map(|it| it.as_str());
    let mut holders = texts.filter(|_| has_grown).map(|text| {
        let holds = |it: &&ResourceEntry| {
            leaves(&it.inputs)
                .iter()
                .any(|leaf| leaf.as_str() == Some(text))
        };
        relatives.iter().find(holds)
    });
    let first = holders.next()??;
    holders.all(|it| it.is_some()).then(|| first.urn.clone())
}

/// Whether `relative` is a part of the object of `entry` by its id, and has an input `key`: as a bucket's policy is.
pub fn sets(relative: &ResourceEntry, entry: &ResourceEntry, key: &str) -> bool {
    let is_patch = relative.facts().shares_object(&relative.token);
    let is_part = relative.token != entry.token
        && relative.id.contains(&entry.id)
        && (is_patch || entry.inputs.get(key).is_none());
    is_part && relative.inputs.get(key).is_some_and(|it| !it.is_empty())
}

/// The stored value, if the provider then has nothing to change there; or else what `up` would have stored.
fn with_own_value(
    plugin: &dyn Provider,
    stored: &ResourceEntry,
    read: Judged,
    foreign: &ForeignValue,
) -> Result<Judged, Silence> {
    let key = foreign.key.as_str();
    let output = stored.outputs.get(key).cloned().unwrap_or_default();
    let converted = ValueShape::like(&foreign.value).fit(&output);
    let input = stored.inputs.get(key).cloned().unwrap_or_default();
    for value in [output, converted, input] {
        let judged = Judged::of(plugin, read.entry.with_output(key, value))?;
        if !judged.diff.rejects() && !judged.diff.names(key) {
            return Ok(judged);
        }
    }
    Ok(read)
}
