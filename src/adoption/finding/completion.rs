//! The outputs that an import leaves out, and without which the next preview would not be clean.

use crate::adoption::wanted::Wanted;
use crate::asking::merge::{completed, overlaid, without_bookkeeping};
use crate::asking::provider::{DiffResult, Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::asking::refresh::{Refreshed, refresh_from_own};
use crate::asking::search::{EditSearch, Filling, Judged};
use crate::facts::role::Role;
use crate::json::Json;
use crate::json::path::PropertyPath;

/// An import knows nothing of the inputs that no cloud holds. They are filled in, and a refresh has the last word.
pub fn with_what_the_cloud_lacks(
    plugin: &dyn Provider,
    wanted: &Wanted,
    object: ResourceEntry,
) -> Result<Judged, Silence> {
    let imported = without_made_up_values(plugin, wanted, Judged::of(plugin, object)?)?;
    if imported.diff == DiffResult::Takes {
        return Ok(imported);
    }
    let filling = Filling::FromInputs {
        doubted: Vec::new(),
    };
    let filled = EditSearch::new(plugin, &[], filling).until_taken(imported.clone())?;
    let filled = with_own_copies(plugin, filled)?;
    let Reading::Found { outputs, .. } = plugin.read(&filled.entry, ReadManner::Refresh)? else {
        return Ok(imported);
    };
    let mut outputs = completed(&outputs, &filled.entry);
    for member in imported.entry.outputs.members() {
        // A provider may give back what it was sent, so what was read before stands above that.
        let is_read = !member.value.is_empty() && member.value.as_bool() != Some(false);
        if is_read && member.value.as_object().is_none() && member.value.as_array().is_none() {
            outputs.insert(&member.key, member.value.clone());
        }
    }
    // No cloud gives a secret back. Nor can the object of a pending create lack what it was made from.
    for input in filled
        .entry
        .inputs
        .members()
        .iter()
        .filter(|it| it.value.holds_secret() || wanted.pending.is_some())
    {
        if let (Some(read), Some(sent)) = (
            outputs.get(&input.key),
            filled.entry.outputs.get(&input.key),
        ) {
            outputs.insert(&input.key, overlaid(read, sent));
        }
    }
    let refreshed = Judged::of(plugin, filled.entry.with_outputs(outputs))?;
    Ok(if refreshed.diff.is_better_than(&imported.diff) {
        refreshed
    } else {
        imported
    })
}

/// `imported` with a refresh's word on each setting that its importer may have made up.
fn without_made_up_values(
    plugin: &dyn Provider,
    wanted: &Wanted,
    imported: Judged,
) -> Result<Judged, Silence> {
    let Judged { entry, diff } = &imported;
    let forces = |key: &str| matches!(diff, DiffResult::Changes { replacing, .. } if replacing.iter().any(|it| it.field() == Some(key)));
    let is_doubtful = |key: &str, value: &Json| {
        let is_plain = value.as_bool().is_some() || value.as_number().is_some();
        (is_plain || (diff.names(key) && !value.is_empty() && !forces(key)))
            && wanted.role_at(&PropertyPath::of(&[key])) == Role::Setting
            && entry.inputs.get(key) != Some(value)
    };
    let members = entry.outputs.members().iter();
    let doubtful = members.filter(|it| is_doubtful(&it.key, &it.value));
    let keys: Vec<String> = doubtful.map(|it| it.key.clone()).collect();
    if keys.is_empty() {
        return Ok(imported);
    }
    let own = without_bookkeeping(&entry.inputs);
    let Refreshed { sent, reading } = refresh_from_own(plugin, entry, &own, &keys)?;
    let Reading::Found { outputs, .. } = reading else {
        return Ok(imported);
    };
    let read = completed(&outputs, &sent);
    let mut outputs = entry.outputs.clone();
    for key in &keys {
        outputs.insert(key, read.get(key).cloned().unwrap_or_default());
    }
    Judged::of(plugin, entry.with_outputs(outputs))
}

/// A provider may note in a map which labels of the object are the program's, and an import leaves that empty.
/// Another of its maps serves, if the provider then has nothing to change there.
fn with_own_copies(plugin: &dyn Provider, mut best: Judged) -> Result<Judged, Silence> {
    let differs =
        |diff: &DiffResult, key: &str| diff.paths().iter().any(|path| path.field() == Some(key));
    let outputs = best.entry.outputs.clone();
    let maps: Vec<&Json> = outputs
        .members()
        .iter()
        .filter(|it| !it.key.starts_with("__") && !it.value.members().is_empty())
        .map(|it| &it.value)
        .collect();
    let keys: Vec<String> = best
        .diff
        .paths()
        .iter()
        .filter_map(|path| path.field())
        .map(str::to_owned)
        .collect();
    for key in keys
        .iter()
        .filter(|key| outputs.get(key).is_none_or(Json::is_empty))
    {
        for map in &maps {
            if best.entry.inputs.get(key).is_some() || !differs(&best.diff, key) {
                break;
            }
            let judged = Judged::of(plugin, best.entry.with_output(key, (*map).clone()))?;
            if judged.diff.is_better_than(&best.diff) && !differs(&judged.diff, key) {
                best = judged;
            }
        }
    }
    Ok(best)
}
