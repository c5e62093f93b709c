//! The one rule for what is the cloud's: a value that a refresh reads.
//!
//! An importer makes up a default for each value that no cloud holds, such as `skipFinalSnapshot`, and
//! a refresh gives back whatever it was sent for those. A delete then reads them from the state. So an
//! import's value is sent only where the provider cannot find the object without it.

use super::merge::without;
use super::provider::{Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::facts::naming::contradicted_name;
use crate::json::Json;

/// A refresh, and what it started from.
pub struct Refreshed {
    pub sent: ResourceEntry,
    pub reading: Reading,
}

/// Refreshes `imported` with the value of `own` at each of `keys`, or with none where that has none.
pub fn refresh_from_own(
    plugin: &dyn Provider,
    imported: &ResourceEntry,
    own: &Json,
    keys: &[String],
) -> Result<Refreshed, Silence> {
    let mut best: Option<Refreshed> = None;
    let mut groups = vec![keys];
    while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
        let start = best.as_ref().map_or(imported, |it| &it.sent).clone();
        let mut refreshed = found(plugin, with_values(&start, own, group))?;
        if refreshed.is_none() && group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            groups.extend([second, first]);
            continue;
        }
        // An own value that cannot be read is no reason to take the importer's.
        for other in [&imported.inputs, &Json::default()] {
            if refreshed.is_none() {
                refreshed = found(plugin, with_values(&start, other, group))?;
            }
        }
        best = refreshed.or(best);
    }
    match best {
        Some(refreshed) => Ok(refreshed),
        None => Ok(Refreshed {
            reading: plugin.read(imported, ReadManner::Refresh)?,
            sent: imported.clone(),
        }),
    }
}

fn with_values(entry: &ResourceEntry, values: &Json, keys: &[String]) -> ResourceEntry {
    let is_lacked = |key: &str| keys.iter().any(|it| it == key) && values.get(key).is_none();
    let mut outputs = without(&entry.outputs, is_lacked);
    for key in keys {
        if let Some(value) = values.get(key) {
            outputs.insert(key, value.clone());
        }
    }
    entry.with_outputs(outputs)
}

/// The refresh of `sent`, if it finds the object of that name.
fn found(plugin: &dyn Provider, sent: ResourceEntry) -> Result<Option<Refreshed>, Silence> {
    let reading = plugin.read(&sent, ReadManner::Refresh)?;
    let Reading::Found { outputs, .. } = &reading else {
        return Ok(None);
    };
    let read = sent.with_outputs(outputs.clone());
    let is_another = contradicted_name(&sent.tree(), &read.tree()).is_some();
    Ok((!is_another).then_some(Refreshed { sent, reading }))
}
