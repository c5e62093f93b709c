//! Changes as they are recorded while planning, and masking them once every recipe has run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::change::Change;
use super::run::Run;
use crate::json::Difference;
use crate::json::path::INPUTS_COPY;
use crate::json::path::PropertyPath;
use crate::secrets::mask::{Mask, open_texts};
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::{Resource, Serial};
use crate::words::at_most;

/// A position in a plan's list of runs.
pub type RunId = usize;

/// A change before masking.
pub enum RawChange {
    Public(Change),
    Values {
        before: Resource,
        after: Resource,
        differences: Vec<Difference>,
    },
    Deployment(Vec<Difference>),
}

impl RawChange {
    pub fn serial(&self) -> Option<Serial> {
        match self {
            Self::Public(change) => change.serial,
            Self::Values { before, .. } => Some(before.serial),
            Self::Deployment(_) => None,
        }
    }

    /// Whether a value that stood in the open is a secret afterwards.
    pub fn hides_open_value(&self) -> bool {
        matches!(self, Self::Values { differences, .. } if differences.iter().any(Difference::becomes_secret))
    }
}

/// A resource whose values were edited.
struct Masked {
    /// Hides everything that was ever secret in it, so that a later recipe's `mark-secret` also
    /// hides the value in an earlier one's change.
    mask: Mask,
    latest: Resource,
}

/// The records as masked changes. A run whose edit will cure nothing gets a warning.
pub fn publish(
    records: Vec<(RunId, RawChange)>,
    runs: &mut [Run],
    state: &State,
    secrets: &Arc<SecretTexts>,
    reveal: bool,
) -> Vec<Change> {
    let mut edited = edited_resources(&records, state, secrets, reveal);
    hide_derived_values(&records, runs, state, &mut edited);
    let mut changes = Vec::new();
    let mut uncured = vec![Vec::new(); runs.len()];
    for (run_id, record) in records {
        let run = &runs[run_id];
        let mut publish = |change: Change| {
            changes.push(Change {
                recipe: run.name.clone(),
                ..change
            })
        };
        match record {
            RawChange::Public(mut change) => {
                if !reveal {
                    change.hide_id(secrets);
                }
                publish(change);
            }
            RawChange::Deployment(differences) => {
                for difference in &differences {
                    publish(Change::of_deployment(difference));
                }
            }
            RawChange::Values {
                before,
                differences,
                ..
            } => {
                let Masked { mask, latest } = &edited[&before.serial];
                let is_known = |key: &str| {
                    run.recipe
                        .as_ref()
                        .is_some_and(|recipe| recipe.mentions(key))
                };
                for difference in &differences {
                    publish(Change::masked(Some(&before), difference, mask, is_known));
                }
                uncured[run_id].extend(left_in_copy(latest, &differences, state));
            }
        }
    }
    for (run, places) in runs.iter_mut().zip(uncured) {
        if !places.is_empty() {
            run.warnings.push(format!(
                "The edit changes `inputs` and not `outputs.__inputs`, the copy that the provider \
                 compares, so it will not cure a diff: {}. Make the same change there, as with \
                 `-e 'copy: {{from: $.inputs.KEY, to: $.outputs.__inputs.KEY}}'`.",
                at_most(3, places).join(", ")
            ));
        }
    }
    changes
}

fn edited_resources(
    records: &[(RunId, RawChange)],
    state: &State,
    secrets: &Arc<SecretTexts>,
    reveal: bool,
) -> HashMap<Serial, Masked> {
    let mut all: HashMap<Serial, Masked> = HashMap::new();
    for (_, record) in records {
        let RawChange::Values { before, after, .. } = record else {
            continue;
        };
        let edited = all.entry(before.serial).or_insert_with(|| Masked {
            mask: Mask::new(before.is_provider(), reveal).beside(secrets),
            latest: after.clone(),
        });
        edited.latest = after.clone();
        for version in [before, after] {
            let may_hold_secrets =
                version.needs_inspection || version.text.contains("additionalSecretOutputs");
            if may_hold_secrets && let Ok(tree) = version.open(&state.keys) {
                edited.mask.learn(&tree);
            }
        }
    }
    all
}

/// What a step makes of a secret's open copy gives the secret away, however it is changed. So a new
/// value is hidden if the old one held a copy, or if the recipe could have fetched one from elsewhere.
fn hide_derived_values(
    records: &[(RunId, RawChange)],
    runs: &[Run],
    state: &State,
    edited: &mut HashMap<Serial, Masked>,
) {
    let mentions = |run: &Run, word: &str| {
        run.recipe
            .as_ref()
            .is_some_and(|recipe| recipe.mentions(word))
    };
    let fetches: Vec<bool> = runs
        .iter()
        .map(|run| {
            ["copy", "move", "join"]
                .iter()
                .any(|step| mentions(run, step))
        })
        .collect();
    for (run_id, record) in records {
        let RawChange::Values {
            before,
            differences,
            ..
        } = record
        else {
            continue;
        };
        let Some(Masked { mask, .. }) = edited.get_mut(&before.serial) else {
            continue;
        };
        if mask.knows_no_secret() {
            continue;
        }
        let old = before.open(&state.keys).unwrap_or_default();
        let may_have_fetched = fetches[*run_id] && mask.finds_copy_in(&old);
        let mut old_texts: Option<HashSet<&str>> = None;
        for difference in differences {
            let held_copy = difference
                .before
                .as_ref()
                .is_some_and(|value| mask.finds_copy_in(value));
            if let Some(after) = &difference.after
                && (held_copy || may_have_fetched)
            {
                let known = old_texts.get_or_insert_with(|| open_texts(&old).into_iter().collect());
                mask.learn_derived(after, |text| {
                    known.contains(text) || mentions(&runs[*run_id], text)
                });
            }
        }
    }
}

/// The input that was changed, and that `outputs.__inputs` still has as it was.
fn left_in_copy(resource: &Resource, differences: &[Difference], state: &State) -> Option<String> {
    let mut edits = differences
        .iter()
        .filter(|difference| difference.path.field() == Some("inputs"))
        .peekable();
    edits.peek()?;
    let tree = resource.open(&state.keys).ok()?;
    let (inputs, copy) = (tree.get("inputs")?, tree.get("outputs")?.get(INPUTS_COPY)?);
    let is_closed = copy.revealed().is_err();
    let is_edited = |key: &str| {
        differences
            .iter()
            .any(|it| it.path.starts_with(&PropertyPath::of(&["inputs", key])))
    };
    // Newer Kubernetes providers keep only a placeholder there, with the object's kind and name.
    let is_placeholder = inputs
        .members()
        .iter()
        .any(|it| copy.get(&it.key).is_none() && !is_edited(&it.key));
    let is_left = |edit: &&Difference| {
        let place = &edit.path[1..];
        copy.at(place) != inputs.at(place)
            && copy.at(place) == edit.before.as_ref()
            && !is_placeholder
    };
    let key = edits
        .find(|edit| is_closed || is_left(edit))?
        .path
        .get(1)?
        .key()?;
    let doubt = if is_closed {
        " (whose copy is encrypted, and was not looked at)"
    } else {
        ""
    };
    Some(format!("`{key}` of {}{doubt}", resource.urn.name()))
}
