//! The rules that explain a preview, in the order of their evidence. The first that fits gives the verdict.
//!
//! A rule is a function in its family's file, with its cases beside it. It sees the whole case, and returns a
//! finished verdict. What no rule explains is unknown.

mod comings;
mod components;
mod options;
mod origins;
mod providers;
mod recipes;
mod refresh;
mod shared;
mod sources;
mod updates;

use super::index::Index;
use super::property::Property;
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::runs::step::PreviewStep;

pub use recipes::no_operation_for;

type PropertyRule = fn(&Property<'_>) -> Option<Verdict>;
type StepRule = fn(&Index<'_>, &PreviewStep) -> Option<Verdict>;

const OF_PROPERTY: &[PropertyRule] = &[
    origins::stale_preview,
    sources::unknown_value,
    recipes::known_symptom,
    recipes::no_operation,
    providers::setting,
    refresh::drift,
    shared::overwrites_twin,
    shared::undoes_another,
    sources::dragged_along,
    sources::known_value,
    origins::lost_auto_name,
    origins::new_default,
    origins::stale_input,
    origins::never_read,
    origins::other_output,
    origins::state_changed,
    providers::upgrade,
    providers::new_property,
    components::own_choice,
    origins::program,
    origins::form_only,
];

/// What a step's options and flags explain, beside its diffs. Each that fits gives a verdict.
pub const OF_OPTIONS: &[StepRule] = &[
    options::forced,
    options::init_errors,
    providers::own_version,
    providers::exchanged,
];

/// For a step that names no diff.
const OF_WHOLE_STEP: &[StepRule] = &[
    sources::replaced_dependency,
    providers::default_provider,
    refresh::missed,
    components::not_rendered,
    comings::type_changed,
    comings::create,
    comings::delete,
    providers::upgrade_of_step,
];

/// What else the step would harm, whatever its cause. `found` are its other verdicts.
pub fn of_harm(index: &Index<'_>, step: &PreviewStep, found: &[Verdict]) -> Option<Verdict> {
    if found.iter().any(|it| it.danger <= Danger::Undoes) {
        return None;
    }
    shared::rewrites_anothers(index, step)
        .or_else(|| shared::takes_anothers_along(index, step))
        .or_else(|| updates::risky_update(index, step, found))
}

pub fn of_property(property: &Property<'_>) -> Verdict {
    let found = OF_PROPERTY.iter().find_map(|rule| rule(property));
    providers::beside_upgrade(
        found.unwrap_or_else(|| origins::unknown(property)),
        property,
    )
}

pub fn of_whole_step(index: &Index<'_>, step: &PreviewStep) -> Verdict {
    let found = OF_WHOLE_STEP.iter().find_map(|rule| rule(index, step));
    found.unwrap_or_else(|| {
        let inputs = step.old.get("inputs");
        if inputs.is_some() && inputs == step.new.get("inputs") && !step.destroys() {
            let fact = "The preview names no property, and the inputs are the stored ones.";
            return Verdict::new(&codes::EQUAL_VALUES, fact);
        }
        Verdict::new(
            &codes::NO_KNOWN_CAUSE,
            "The preview names no property as its reason.",
        )
    })
}
