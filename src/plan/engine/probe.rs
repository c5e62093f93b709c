//! Asking where a recipe would act, without making a plan of it.

use super::chosen::{Chosen, Serials};
use super::matching;
use super::run::Run;
use super::runner::{Runner, StepFailure};
use super::workspace::Workspace;
use crate::error::ErrorKind;
use crate::recipe::Recipe;
use crate::recipe::matcher::Matcher;
use crate::state::State;
use crate::state::resource::Resource;

/// What else speaks for the fault that a recipe repairs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grounds {
    StateOnly,
    /// A preview shows its symptom, so a closed secret does not hide it.
    Symptom,
}

/// Those of `scope` that `recipe` would change, or has advice for.
pub fn probe(state: &State, recipe: &Recipe, scope: &Serials, grounds: Grounds) -> Serials {
    let mut affected = Serials::new();
    if scope.is_empty() {
        return affected;
    }
    // A step that fails has found something to do, unless it only met a secret that it cannot open.
    let mut on_failure = |failure: StepFailure<'_>| {
        let is_known = grounds == Grounds::Symptom || failure.rule.matcher.condition.is_some();
        if is_known || failure.error.kind() != ErrorKind::Secret {
            affected.insert(failure.serial);
        }
        Ok(())
    };
    let mut workspace = Workspace::new(state.clone());
    let mut runner = Runner {
        workspace: &mut workspace,
        on_failure: &mut on_failure,
    };
    if runner
        .recipe(recipe, Some(&Chosen::named(scope.clone())))
        .is_err()
    {
        return Serials::new();
    }
    let finished = workspace.finish();
    affected.extend(
        finished
            .records
            .iter()
            .filter_map(|(_, record)| record.serial()),
    );
    affected.extend(finished.runs.iter().flat_map(|run| &run.advised));
    affected.retain(|serial| scope.contains(serial));
    affected
}

/// The resources that are `within` reach and meet one of `recipe`'s matchers.
pub fn matching(
    state: &State,
    recipe: &Recipe,
    matcher: &Matcher,
    within: impl Fn(&Resource) -> bool,
) -> Serials {
    let mut workspace = Workspace::new(state.clone());
    workspace.begin(Run::of(recipe));
    let found = matching::matches(&mut workspace, matcher, within).unwrap_or_default();
    found.iter().map(|resource| resource.serial).collect()
}
