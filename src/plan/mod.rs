//! Recipes applied to a state. Planning reads no file, clock or terminal, and is all or nothing.

pub(crate) mod cases;
pub(crate) mod change;
mod engine;
mod forget;
mod identity;
pub(crate) mod matching;
mod mend;
mod pending;
mod place;
mod property;
mod providers;
mod relink;
mod reshape;
pub(crate) mod suggest;
pub(crate) mod transfer;

use std::collections::HashSet;

use self::change::Change;
use self::engine::{Chosen, Engine};
use crate::check::finding::Finding;
use crate::check::gate::Verdict;
use crate::error::Result;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::select::Selection;

/// Which resources a plan may touch, and what its changes may show.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) selection: Selection,
    pub(crate) show_secrets: bool,
}

impl Options {
    /// Limits the plan to a URN, a URN glob or a unique name. Each call adds one.
    #[must_use]
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.selection.targets.push(target.into());
        self
    }
}

/// What some recipes would do to a state.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) before: State,
    pub(crate) after: State,
    pub(crate) changes: Vec<Change>,
    pub(crate) runs: Vec<Run>,
    /// How many secrets a filter, a search or a graph step could not look into.
    pub(crate) closed_secrets: usize,
    pub(crate) verdict: Verdict,
}

/// How one recipe fared.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub recipe: Recipe,
    /// Whether any resource is of the kind that the recipe is for, faulty or not.
    pub matched: bool,
    pub changed: bool,
    /// What happened besides the changes, and what the program now needs.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// Runs `recipes` on `state`, in order. Nothing is written: see [`Plan::into_state`].
pub fn plan(state: &State, recipes: &[Recipe], options: &Options) -> Result<Plan> {
    let scope = options.selection.resolve(state)?.map(Chosen::named);
    let mut engine = Engine::new(state.clone());
    engine.by_id = !options.selection.ids.is_empty();
    for recipe in recipes {
        engine.run(recipe, scope.as_ref())?;
    }
    Ok(engine.finish(state, options.show_secrets))
}

impl Plan {
    /// Every change, with secrets masked.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The errors and warnings of the result.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.verdict.findings()
    }

    /// The edited state, unless it has an error or no resources.
    pub fn into_state(self) -> Result<State> {
        self.verdict.allow(false)?;
        Ok(self.after)
    }

    pub(crate) fn changed_resources(&self) -> usize {
        self.changes
            .iter()
            .filter_map(|change| change.serial)
            .collect::<HashSet<_>>()
            .len()
    }
}
