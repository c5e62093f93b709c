//! What is known of missing resources outside the state: the history, and the last run's errors.

use std::collections::HashMap;

use super::backend::past::{under_present_name, updates_of};
use super::evidence::read_last_run;
use super::load::Loaded;
use crate::adoption::wanted::{Wanted, WantedKind};
use crate::asking::provider::ResourceEntry;
use crate::asking::question::is_managed;
use crate::error::Result;
use crate::interrupt::check_interrupted;
use crate::json::Json;
use crate::runs::transcript::diagnostic::Named;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::skeleton::Pending;
use crate::state::urn::Urn;
use crate::workflow::context::Context;
use crate::workflow::write::destination::store_of_stack;

/// Each may be a call to Pulumi Cloud.
const MOST_UPDATES: usize = 10;

/// The newest entry of each resource that the history has. Only its id and its open outputs are of use.
pub fn earlier_entries(
    context: Context<'_>,
    loaded: &Loaded,
    wanted: &[Wanted],
) -> Result<HashMap<Urn, ResourceEntry>> {
    let mut entries = HashMap::new();
    let Ok(updates) = updates_of(context, &loaded.source) else {
        return Ok(entries);
    };
    for update in updates.all.iter().rev().take(MOST_UPDATES) {
        check_interrupted()?;
        let mut objects = wanted
            .iter()
            .filter(|it| it.kind() == WantedKind::Object && it.pending.is_none());
        if objects.all(|it| entries.contains_key(&it.urn)) {
            break;
        }
        let Ok(old) = context.with_spinner("Searching the history", || updates.state_after(update))
        else {
            break;
        };
        let old = under_present_name(old, &loaded.state);
        for resource in old.resources.iter().filter(|it| is_managed(it)) {
            let outputs = resource
                .open(&old.keys)
                .ok()
                .and_then(|tree| tree.get("outputs").cloned());
            entries
                .entry(resource.urn.clone())
                .or_insert_with(|| ResourceEntry {
                    urn: resource.urn.clone(),
                    token: resource.type_token.clone(),
                    id: resource.id.clone(),
                    inputs: Json::default(),
                    outputs: outputs.unwrap_or_default(),
                    ignored: Vec::new(),
                });
        }
    }
    Ok(entries)
}

/// By the name of their resource. A log that cannot be read has none.
pub fn last_errors(context: Context<'_>, loaded: &Loaded) -> HashMap<String, Vec<String>> {
    let mut errors: HashMap<String, Vec<String>> = HashMap::new();
    let log = read_last_run(context, &loaded.source)
        .ok()
        .and_then(|(_, log)| log);
    for error in log
        .into_iter()
        .flat_map(|log| log.diagnostics())
        .filter(|it| it.is_error)
    {
        let name = match error.about {
            Named::Urn(urn) => urn.name().to_owned(),
            Named::Heading(_, name) => name,
            Named::Nothing => continue,
        };
        errors.entry(name).or_default().push(error.message);
    }
    errors
}

/// The pending creates that a live stack had before an edit which was undone. No import can put them
/// back, so an adoption takes them from that edit's backup.
pub fn dropped_creates(context: Context<'_>, loaded: &Loaded) -> Result<Vec<Json>> {
    const MOST_BACKUPS: usize = 10;
    let now = &loaded.state;
    let Some(stack) = loaded.source.stack().filter(|_| now.pending.is_empty()) else {
        return Ok(Vec::new());
    };
    let store = store_of_stack(context, stack, Some(now))?;
    let entries = store.history(Some(now.input.sha256()))?.entries;
    let undone = entries
        .iter()
        .rev()
        .filter_map(|undo| entries.iter().find(|entry| Some(entry.id) == undo.restores));
    let backups = undone.take(MOST_BACKUPS).filter_map(|entry| {
        State::from_bytes(store.read_backup(entry.starting_point()).ok()?).ok()
    });
    for backup in backups.filter(|backup| backup.keys.provider == now.keys.provider) {
        let is_new_since = |it: &Resource| {
            !backup
                .resources
                .iter()
                .any(|was| was.urn == it.urn && was.id == it.id)
        };
        let is_open = |pending: &Pending| {
            pending.is_create()
                && !now
                    .resources
                    .iter()
                    .any(|it| it.urn == pending.resource.urn && is_new_since(it))
        };
        let operations = backup
            .pending
            .iter()
            .zip(backup.skeleton.list("pending_operations"));
        let open: Vec<Json> = operations
            .filter(|(pending, _)| is_open(pending))
            .map(|(_, operation)| operation.clone())
            .collect();
        if !open.is_empty() {
            return Ok(open);
        }
    }
    Ok(Vec::new())
}
