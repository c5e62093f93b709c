//! The rules that explain a preview, by family and in the order of their evidence. The first that fits gives the verdict.
//!
//! A rule is a function in its family's file, named in the list at the top of that, with its cases below. It sees
//! the whole case, and returns a finished verdict. What no rule explains is unknown.

mod comings;
mod components;
mod family;
mod options;
mod origins;
mod providers;
mod recipes;
mod refresh;
mod remainder;
mod shared;
mod sources;
mod uncompared;
mod updates;
mod versions;

use self::family::Rules;
use super::index::Index;
use super::property::Property;
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::runs::step::PreviewStep;

pub use recipes::no_operation_for;

const FAMILIES: &[Rules] = &[
    options::RULES,
    uncompared::RULES,
    recipes::RULES,
    providers::RULES,
    refresh::RULES,
    shared::RULES,
    sources::RULES,
    origins::RULES,
    versions::RULES,
    components::RULES,
    comings::RULES,
    updates::RULES,
    remainder::RULES,
];

pub fn of_options(index: &Index<'_>, step: &PreviewStep) -> Vec<Verdict> {
    let rules = FAMILIES.iter().flat_map(|it| it.of_options);
    rules.filter_map(|rule| rule(index, step)).collect()
}

/// `found` are the step's other verdicts.
pub fn of_harm(index: &Index<'_>, step: &PreviewStep, found: &[Verdict]) -> Option<Verdict> {
    if found.iter().any(|it| it.danger <= Danger::Undoes) {
        return None;
    }
    let mut rules = FAMILIES.iter().flat_map(|it| it.of_harm);
    rules.find_map(|rule| rule(index, step, found))
}

pub fn of_property(property: &Property<'_>) -> Verdict {
    let mut rules = FAMILIES.iter().flat_map(|it| it.of_property);
    let found = rules.find_map(|rule| rule(property));
    versions::beside_upgrade(
        found.unwrap_or_else(|| remainder::unknown(property)),
        property,
    )
}

pub fn of_whole_step(index: &Index<'_>, step: &PreviewStep) -> Verdict {
    let mut rules = FAMILIES.iter().flat_map(|it| it.of_whole_step);
    let found = rules.find_map(|rule| rule(index, step));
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
