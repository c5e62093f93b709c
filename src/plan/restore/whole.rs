//! Putting a whole other copy in a state's place, as a plan like any other.

use std::collections::BTreeMap;
use std::collections::HashMap;
use std::sync::Arc;

use super::resealing::Resealing;
use crate::check::all::check_with;
use crate::check::families::leaks::Leaks;
use crate::error::{Error, Result};
use crate::facts::identity::owns_its_id;
use crate::json::path::PropertyPath;
use crate::json::{Difference, Json, differences};
use crate::plan::engine::change::Change;
use crate::plan::engine::planned::Plan;
use crate::plan::engine::raw_change::RawChange;
use crate::plan::engine::run::Run;
use crate::plan::engine::workspace::Workspace;
use crate::plan::steps::secrecy::hide_new_copies;
use crate::state::State;
use crate::state::resource::{Resource, Serial};
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

pub fn restore_whole(states: Resealing<'_>) -> Result<Plan> {
    let now = states.now;
    let mut workspace = Workspace::new(now.succeeded_by(with_present_key(states)?));
    workspace.begin(Run::of_command(
        "restore",
        "Put another copy in the state's place",
    ));
    keep_secrets(&mut workspace, states)?;
    let after = workspace.state().clone();
    refuse_dropped_creates(now, &after)?;
    record_resources(&mut workspace, now, &after)?;
    record_surroundings(&mut workspace, now, &after);
    if !workspace.has_changed() {
        workspace.note("The two hold the same.");
    }
    let secrets = secret_texts(&[now, states.old]);
    Ok(Plan::of(now, Some(states.old), workspace, &secrets, false))
}

fn with_present_key(states: Resealing<'_>) -> Result<State> {
    let Resealing { now, old, .. } = states;
    let mut result = old.clone();
    if states.takes_old_key() {
        return Ok(result);
    }
    if !states.shares_key()
        && let Some(provider) = now.skeleton.get("secrets_providers")
    {
        let mut document = result.skeleton.editable();
        if let Some(deployment) = document.at_mut(&PropertyPath::of(&["deployment"])) {
            deployment.insert("secrets_providers", provider.clone());
        }
        result.set_skeleton(&document)?;
    }
    result.keys = Arc::clone(&now.keys);
    // Two `--show-secrets` exports need no key.
    if now.has_plaintext_secrets() && !old.has_encrypted_secrets() {
        return Ok(result);
    }
    for resource in result
        .resources
        .iter_mut()
        .filter(|resource| resource.needs_inspection)
    {
        *resource = resource.rewritten(&states.open(resource)?, &now.keys)?;
    }
    Ok(result)
}

/// What has become a secret since the old copy stays one.
fn keep_secrets(workspace: &mut Workspace, states: Resealing<'_>) -> Result<()> {
    let now = states.now;
    let leaks = Leaks::of(now);
    let present: HashMap<Serial, &Resource> =
        now.resources.iter().map(|it| (it.serial, it)).collect();
    let restored = workspace.state().clone();
    for (at, resource) in restored
        .resources
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.too_deep)
    {
        let present = present.get(&resource.serial);
        if !present.is_some_and(|it| it.needs_inspection) && !leaks.may_be_in(resource) {
            continue;
        }
        let present = present.map(|it| it.open(&now.keys)).transpose()?;
        let old = resource.open(&restored.keys)?;
        let mut tree = old.clone();
        if let Some(present) = &present {
            states.keep_secrets(workspace, present, &mut tree);
        }
        hide_new_copies(&leaks, present.as_ref(), &mut tree)?;
        if !tree.same(&old) {
            workspace.replace(at, resource.rewritten(&tree, &restored.keys)?);
        }
    }
    Ok(())
}

/// The present state has the only record of a create that was cut short.
fn refuse_dropped_creates(now: &State, after: &State) -> Result<()> {
    let is_settled = |urn: &Urn| {
        after.with_pending().any(|it| {
            it.urn == *urn
                && !now
                    .resources
                    .iter()
                    .any(|was| was.urn == *urn && was.id == it.id)
        })
    };
    match now
        .pending
        .iter()
        .find(|pending| pending.is_create() && !is_settled(&pending.resource.urn))
    {
        Some(pending) => Err(Error::refused(format!(
            "that would drop the pending create of {}, whose object may exist",
            pending.resource.urn.label()
        ))
        .hint("Settle it first: `stackmend check STATE` has the commands.")),
        None => Ok(()),
    }
}

fn record_resources(workspace: &mut Workspace, now: &State, after: &State) -> Result<()> {
    let mut unclaimed: BTreeMap<Serial, (usize, &Resource)> = now
        .resources
        .iter()
        .enumerate()
        .map(|(at, it)| (it.serial, (at, it)))
        .collect();
    let mut furthest = 0;
    let mut untracked = Vec::new();
    for (place, resource) in after.resources.iter().enumerate() {
        let Some((was_at, before)) = unclaimed.remove(&resource.serial) else {
            workspace.record_public(Change::created(resource, 0));
            continue;
        };
        if was_at < furthest {
            workspace.record_public(Change::reordered(resource, was_at, place));
        }
        furthest = furthest.max(was_at);
        if *before.text == *resource.text {
            continue;
        }
        if before.id != resource.id && owns_its_id(before) {
            untracked.push(before.urn.label());
        }
        let differences = differences(&before.open(&now.keys)?, &resource.open(&after.keys)?);
        if !differences.is_empty() {
            workspace.record(RawChange::Values {
                before: before.clone(),
                after: resource.clone(),
                differences,
            });
        }
    }
    for (_, lost) in unclaimed.into_values() {
        workspace.record_public(Change::deleted(lost, 0));
        if owns_its_id(lost) {
            untracked.push(lost.urn.label());
        }
    }
    if !untracked.is_empty() {
        workspace.warn(format!(
            "The state would no longer track the present objects of {}. To keep them, restore \
             only what is lost, with -t.",
            at_most(20, untracked).join(", ")
        ));
    }
    Ok(())
}

fn record_surroundings(workspace: &mut Workspace, now: &State, after: &State) {
    for pending in &now.pending {
        workspace.record_public(Change::field(
            &pending.resource,
            "pending_operations",
            Some(&pending.operation),
            None,
        ));
    }
    let [then, since] = [now, after].map(|state| {
        let mut document = state.skeleton.editable();
        let parts: [&[&str]; 3] = [
            &["deployment", "resources"],
            &["deployment", "pending_operations"],
            &["deployment", "manifest", "time"],
        ];
        document.remove_all(&parts.map(PropertyPath::of));
        document
    });
    let found = differences(&then, &since);
    if !found.is_empty() {
        workspace.record(RawChange::Deployment(found));
    }
    // A repeated or miscased key makes no difference to any value.
    if !workspace.has_changed() {
        let faults = |state: &State| check_with(state, &state.keys.without_deriving()).len();
        let (before, left) = (faults(now), faults(after));
        if before != left {
            let [before, after] =
                [before, left].map(|faults| Some(Json::from(count(faults, "finding"))));
            workspace.record(RawChange::Deployment(vec![Difference {
                path: PropertyPath::of(&["spelling"]),
                before,
                after,
            }]));
        }
    }
}
