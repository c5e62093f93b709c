//! Diffs that show nothing of today's values: one side has changed since, or is not known yet.

use super::family::Rules;
use super::sources::{dependencies, from_own_source, knock_on};
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::causes::is_stale;
use crate::diagnose::diffs::property::Property;
use crate::json::Json;
use crate::runs::step::StepOp;
use crate::state::urn::Urn;

pub const RULES: Rules = Rules {
    of_property: &[stale_preview, unknown_value],
    ..Rules::NONE
};

fn stale_preview(property: &Property<'_>) -> Option<Verdict> {
    is_stale(property.step, &property.diff.path, property.stored?)
        .then(|| Verdict::new(&codes::STALE_PREVIEW, ""))
}

/// The new value waits for another resource.
fn unknown_value(property: &Property<'_>) -> Option<Verdict> {
    let Property { index, step, .. } = property;
    if !property.differs_as(&codes::KNOCK_ON) {
        return None;
    }
    let own = dependencies(&step.new, property);
    if let Some(source) = index.changing_among(own) {
        let verdict = from_own_source(source, property);
        if source.op == StepOp::Update && property.diff.replaces {
            return Some(verdict.hinted("That one is only updated, so the value may turn out the same. Deploy it alone, with `--target`, and preview again."));
        }
        return Some(verdict);
    }
    if let Some(source) = index.changing_among(step.new.list("dependencies")) {
        return Some(knock_on(source).likely(Test::Preview));
    }
    let source = own.iter().find_map(Json::as_str);
    let from = source.map_or("another resource".to_owned(), |urn| Urn::new(urn).label());
    let fact = format!("The new value comes from {from}, and is not known until `up` runs.");
    let verdict = Verdict::new(&codes::KNOCK_ON, &fact).likely(Test::AskProviders);
    Some(match source {
        Some(_) => verdict.hinted("That resource does not change, so this may show only in a preview. See whether its stored outputs have the value that the program takes."),
        None => verdict,
    })
}
