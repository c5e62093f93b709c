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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained, step, with_inputs};
    use crate::json::special::UNKNOWN;

    #[test]
    fn an_unknown_value_is_shown_to_follow_only_if_it_has_the_sources_that_it_had() {
        let source = entry("a:b:C", "source", json!({"tag": 1}));
        let tagged = with_inputs(&source, json!({"tag": 2}));
        let added = entry("a:b:C", "added", json!({}));
        for (now, expected) in [
            (json!([source["urn"]]), "knock-on shown None"),
            (json!([source["urn"], added["urn"]]), "knock-on likely None"),
        ] {
            let mut old = entry("a:b:C", "x", json!({"k": "a"}));
            old["propertyDependencies"] = json!({"k": [source["urn"]]});
            let mut new = with_inputs(&old, json!({"k": UNKNOWN}));
            new["propertyDependencies"] = json!({"k": now});
            let steps = [
                step("update", &source, &tagged, &["tag"]),
                step("update", &old, &new, &["k"]),
            ];
            assert_eq!(explained(&[], &steps)[1], expected);
        }
    }
}
