//! Trying recipes to learn what they would touch. Nothing is masked, since nothing is shown.

use super::change::Op;
use super::chosen::{Chosen, Serials};
use super::raw_change::RawChange;
use super::runner::{Runner, StepFailure};
use super::workspace::Workspace;
use crate::error::ErrorKind;
use crate::facts::Facts;
use crate::recipe::Recipe;
use crate::state::State;

pub struct Trial {
    pub after: State,
    pub changed: Serials,
    /// Those of `changed` that did more than follow another: more than their URN, their place or their references changed.
    pub edited: Serials,
    /// The resources in which a secret that stays closed stopped a step.
    pub blocked: Serials,
    /// The resources in which a filter or a search went past such a secret.
    pub unseen: Serials,
    pub changes: usize,
}

/// The fields that change in a resource because another goes.
const FOLLOWING: [&str; 4] = [
    "dependencies",
    "propertyDependencies",
    "deletedWith",
    "replaceWith",
];

/// Runs `recipes` on the resources of `scope`, or on all. `None` if they are refused.
pub fn trial(state: &State, recipes: &[Recipe], scope: Option<Serials>) -> Option<Trial> {
    let mut blocked = Serials::new();
    let mut on_failure = |failure: StepFailure<'_>| {
        if failure.error.kind() != ErrorKind::Secret {
            return Err(failure.error);
        }
        blocked.insert(failure.serial);
        Ok(())
    };
    let scope = scope.map(Chosen::named);
    let mut workspace = Workspace::new(state.clone());
    let mut runner = Runner {
        workspace: &mut workspace,
        on_failure: &mut on_failure,
    };
    for recipe in recipes {
        runner.recipe(recipe, scope.as_ref()).ok()?;
    }

    let unseen = workspace.with_closed_secrets();
    let finished = workspace.finish();
    let records = || finished.records.iter().map(|(_, record)| record);
    Some(Trial {
        changed: records().filter_map(RawChange::serial).collect(),
        edited: records()
            .filter(|record| !only_follows(record))
            .filter_map(RawChange::serial)
            .collect(),
        blocked,
        unseen,
        changes: finished.records.len(),
        after: finished.state,
    })
}

fn only_follows(record: &RawChange) -> bool {
    match record {
        RawChange::Public(change) => matches!(change.kind, Op::Rename | Op::Reorder),
        RawChange::Values { differences, .. } => differences.iter().all(|difference| {
            difference
                .path
                .field()
                .is_some_and(|field| FOLLOWING.contains(&field))
                || Facts::records_of_shape().any(|record| record == difference.path)
        }),
        RawChange::Deployment(_) => false,
    }
}
