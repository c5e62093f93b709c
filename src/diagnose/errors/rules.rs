//! The rules that explain an error, by family and in the order of their evidence. The first that fits gives the verdict.

use super::context::{Context, Rule};
use super::failure::Failure;
use super::stored_program;
use super::{by_recipe, by_state, exists, families, gone, guards, relations};
use super::{stored_shape, stored_type, unexplained};
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::inquiry::Inquiry;
use crate::check::verdict::Verdict;
use crate::diagnose::suggest::offer;
use crate::runs::transcript::Named;

const FAMILIES: &[&[Rule]] = &[
    by_state::RULES,
    stored_program::RULES,
    stored_shape::AHEAD_OF_RECIPES,
    guards::RULES,
    by_recipe::RULES,
    stored_type::RULES,
    stored_shape::RULES,
    exists::RULES,
    relations::RULES,
    families::RULES,
    gone::RULES,
    relations::AFTER_THE_WORDS,
    by_recipe::AFTER_THE_WORDS,
];

/// `None` for a warning that means nothing here.
pub fn of_failure(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let verdict = if failure.is_error {
        of_error(failure, context)
    } else {
        of_warning(failure, context)?
    };
    // A provider that cannot look may say so, and answer that the object is not there.
    let dropped = context.steps.as_ref().map(|it| &it.dropped_by_refresh);
    let is_dropped = dropped
        .zip(failure.urn.as_ref())
        .is_some_and(|(all, urn)| all.contains(urn));
    Some(if is_dropped && !verdict.is(&codes::GONE) {
        verdict.endangering(Danger::RefreshDrops)
    } else {
        verdict
    })
}

fn of_error(failure: &Failure<'_>, context: &Context<'_>) -> Verdict {
    let mut rules = FAMILIES.iter().copied().flatten();
    let found = rules.find_map(|rule| rule(failure, context));
    let verdict = with_recipe(
        found.unwrap_or_else(|| unexplained::verdict(failure, context)),
        context,
    );
    let may_be_an_edit = [
        &codes::STORED_TYPE,
        &codes::OUTPUT_MISSING,
        &codes::UNREADABLE_ID,
        &codes::PROGRAM_CRASHED,
        context.unknown,
    ];
    // The history would find an edit from after the run, perhaps the cure, and take it for the cause.
    let predates_edit =
        context.steps.is_none() && context.case.run.is_some_and(|run| run.predates_edit);
    if !verdict.is_any(&may_be_an_edit) || failure.is_of_new_resource() || predates_edit {
        return verdict;
    }
    let about = failure
        .urn
        .clone()
        .filter(|_| !verdict.is(&codes::PROGRAM_CRASHED));
    verdict.asking(Inquiry::Edits(about))
}

/// A provider that only warns may still drop its resource, or skip its work.
fn of_warning(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    if failure.named != Named::Nothing
        && let Some(known) = by_recipe::explain(failure, context)
    {
        return Some(known);
    }
    let verdict = families::explain(failure, context)?;
    let is_cut_off = verdict.is_any(&[&codes::ACCESS_DENIED, &codes::UNREACHABLE]);
    (verdict.is(&codes::IMPORT_BLOCKS_REPLACEMENT) || (is_cut_off && failure.package.is_some()))
        .then_some(verdict)
}

/// With the risk and the advice of its first recipe.
fn with_recipe(verdict: Verdict, context: &Context<'_>) -> Verdict {
    let mut recipes = context.case.recipes.iter();
    let recipe = recipes.find(|recipe| verdict.recipe.as_ref() == Some(&recipe.name));
    let cures = verdict.cures.clone();
    match recipe.zip(cures.first().cloned()) {
        Some((recipe, first)) => offer(verdict, recipe, first).cured_by(cures),
        None => verdict,
    }
}
