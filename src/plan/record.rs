//! Changes as they are recorded while planning, and masking them once every recipe has run.

use std::collections::HashMap;

use super::change::Change;
use super::run::Run;
use crate::json::Difference;
use crate::json::path::INPUTS_COPY;
use crate::secrets::mask::Mask;
use crate::state::State;
use crate::state::resource::{Resource, Serial};
use crate::words::at_most;

/// A position in a plan's list of runs.
pub type RunId = usize;

/// A change before masking.
pub enum Record {
    Public(Change),
    Values {
        before: Resource,
        after: Resource,
        differences: Vec<Difference>,
    },
    Deployment(Vec<Difference>),
}

impl Record {
    pub fn serial(&self) -> Option<Serial> {
        match self {
            Self::Public(change) => change.serial,
            Self::Values { before, .. } => Some(before.serial),
            Self::Deployment(_) => None,
        }
    }
}

/// A resource whose values were edited.
struct Edited {
    /// Hides everything that was ever secret in it, so that a later recipe's `mark-secret` also
    /// hides the value in an earlier one's change.
    mask: Mask,
    latest: Resource,
}

/// The records as masked changes. A run whose edit will cure nothing gets a warning.
pub fn publish(
    records: Vec<(RunId, Record)>,
    runs: &mut [Run],
    state: &State,
    reveal: bool,
) -> Vec<Change> {
    let edited = edited_resources(&records, state, reveal);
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
            Record::Public(change) => publish(change),
            Record::Deployment(differences) => {
                for difference in &differences {
                    publish(Change::of_deployment(difference));
                }
            }
            Record::Values {
                before,
                differences,
                ..
            } => {
                let Edited { mask, latest } = &edited[&before.serial];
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
                "The edit changes `inputs` and not `outputs.__inputs`, the copy that the provider compares, so it will not cure a diff: {}.",
                at_most(3, places).join(", ")
            ));
        }
    }
    changes
}

fn edited_resources(
    records: &[(RunId, Record)],
    state: &State,
    reveal: bool,
) -> HashMap<Serial, Edited> {
    let mut all: HashMap<Serial, Edited> = HashMap::new();
    for (_, record) in records {
        let Record::Values { before, after, .. } = record else {
            continue;
        };
        let edited = all.entry(before.serial).or_insert_with(|| Edited {
            mask: Mask::new(before.is_provider(), reveal),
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

/// An edited input that `outputs.__inputs` still has, or may have, as it was.
fn left_in_copy(resource: &Resource, differences: &[Difference], state: &State) -> Option<String> {
    let mut keys = differences
        .iter()
        .filter(|difference| difference.path.field() == Some("inputs"))
        .filter_map(|difference| difference.path.get(1)?.key())
        .peekable();
    keys.peek()?;
    let tree = resource.open(&state.keys).ok()?;
    let copy = tree.get("outputs")?.get(INPUTS_COPY)?;
    let key = keys.find(|key| {
        copy.revealed().is_err()
            || copy.get(key) != tree.get("inputs").and_then(|inputs| inputs.get(key))
    })?;
    let doubt = if copy.revealed().is_err() {
        " (whose copy is encrypted, and was not looked at)"
    } else {
        ""
    };
    Some(format!("`{key}` of {}{doubt}", resource.urn.name()))
}
