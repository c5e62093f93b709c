//! Values that reach a resource from another one, so that their change is not its program's.

use std::collections::HashSet;

use super::family::Rules;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::inquiry::Inquiry;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::values::Origin;
use crate::json::Json;
use crate::json::special::MASK;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::urn::Urn;

pub const RULES: Rules = Rules {
    of_property: &[dragged_along, known_value],
    of_whole_step: &[replaced_dependency],
    ..Rules::NONE
};

const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";
/// An input with more dependencies than this was given them all, for want of its own.
const MOST_LOOKED_INTO: usize = 8;
const SHORTEST_PART: usize = 4;

fn replaced_dependency(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let source = index.changing_among(step.new.list("dependencies"))?;
    (step.op == StepOp::Replace && source.op == StepOp::Replace)
        .then(|| knock_on(source).likely(Test::Preview))
}

/// Before it deletes a resource to replace it, Pulumi deletes each that would be replaced if the values from it changed.
fn dragged_along(property: &Property<'_>) -> Option<Verdict> {
    let own = dependencies(&property.step.old, property);
    let source = property.index.changing_among(own)?;
    let is_dragged =
        property.diff.replaces && property.origin == Origin::Nobody && source.op == StepOp::Replace;
    is_dragged.then(|| {
        knock_on(source)
            .adding("This value is made from it, and goes with it if that one is deleted first, as one with a fixed name is.")
            .likely(Test::Preview)
    })
}

/// The new value is known, or is a secret, and is made from another resource.
fn known_value(property: &Property<'_>) -> Option<Verdict> {
    let Property {
        index,
        step,
        values,
        ..
    } = property;
    let is_open =
        property.differs_as(&codes::REAL_CHANGE) || property.differs_as(&codes::MASKED_BY_SECRET);
    let is_hidden = values
        .declared
        .is_some_and(|it| it.any(|part| part.as_str() == Some(MASK)));
    if !is_open || !(values.inputs_differ() || is_hidden) {
        return None;
    }
    let (now, before) = (
        dependencies(&step.new, property),
        dependencies(&step.old, property),
    );
    // Where the program names another resource than it did, that is its own change.
    let kept: Vec<Json> = now
        .iter()
        .filter(|urn| before.is_empty() || before.contains(urn))
        .cloned()
        .collect();
    match index.changing_among(&kept) {
        Some(source)
            if holds(&source.new, values.declared) && !holds(&source.old, values.declared) =>
        {
            return Some(from_own_source(source, property));
        }
        // A secret's mask also hides that its value is unknown.
        Some(source) if is_hidden && source.op == StepOp::Replace => {
            return Some(knock_on(source).likely(Test::Preview));
        }
        _ => {}
    }
    let urns = || now.iter().filter_map(Json::as_str).map(Urn::new);
    // Dependencies are recorded for a whole input, and say nothing of one value inside it.
    let gives_it = |urn: &Urn| {
        property.diff.path.len() == 1
            || values.declared.is_none_or(Json::is_empty)
            || index
                .stored(urn)
                .is_some_and(|it| has_part_of(&it, values.input))
    };
    if let Some(reference) = urns().find(|urn| urn.type_token() == STACK_REFERENCE && gives_it(urn))
    {
        return Some(of_stack_reference(property, &reference));
    }
    let same = urns().filter(|urn| before.iter().any(|old| old.as_str() == Some(urn.as_str())));
    same.take(MOST_LOOKED_INTO)
        .find_map(|urn| of_stored_output(property, &urn))
}

/// The value is an output of a resource that does not change, and that no longer has the old one.
fn of_stored_output(property: &Property<'_>, urn: &Urn) -> Option<Verdict> {
    let (source, values) = (property.index.stored(urn)?, &property.values);
    values.input?.as_str()?;
    let own_input = property.input_inquiry();
    if property.index.case.past.recall(&own_input).is_some() {
        return None;
    }
    let fact = format!(
        "It takes this value from {}, which does not change. So that one's stored output was \
         rewritten, or this input was: by a refresh, an edit or a partial update.",
        urn.label()
    );
    (holds(&source, values.declared) && !holds(&source, values.input)).then(|| {
        Verdict::new(&codes::KNOCK_ON, &fact)
            .likely(Test::AskProviders)
            .hinted("Compare both with the cloud before any `up`. If something else has set this value, `up` would take that back.")
            .asking(own_input)
            .asking(Inquiry::Edits(Some(urn.clone())))
    })
}

/// The resources that the input of `property` was made from.
pub fn dependencies<'j>(resource: &'j Json, property: &Property<'_>) -> &'j [Json] {
    let all = resource.get("propertyDependencies");
    all.zip(property.diff.path.field())
        .map_or(&[], |(all, key)| all.list(key))
}

fn sources<'j>(resource: &'j Json, property: &Property<'_>) -> impl Iterator<Item = &'j str> {
    dependencies(resource, property)
        .iter()
        .filter_map(Json::as_str)
}

fn holds(resource: &Json, value: Option<&Json>) -> bool {
    let Some(text) = value.and_then(Json::as_str).filter(|text| !text.is_empty()) else {
        return false;
    };
    let mut fields = ["id", "outputs", "inputs"]
        .into_iter()
        .filter_map(|field| resource.get(field));
    fields.any(|field| field.any(|part| part.as_str() == Some(text)))
}

/// Whether one of the outputs of `resource` stands in the text `value`.
fn has_part_of(resource: &Json, value: Option<&Json>) -> bool {
    let text = value.and_then(Json::as_str).unwrap_or_default();
    let is_part = |part: &str| part.len() >= SHORTEST_PART && text.contains(part);
    let outputs = resource.get("outputs");
    outputs.is_some_and(|all| all.any(|it| it.as_str().is_some_and(is_part)))
}

fn of_stack_reference(property: &Property<'_>, reference: &Urn) -> Verdict {
    let what = if property.values.declared.is_none_or(Json::is_empty) {
        "and now comes out empty, as it does when that stack lacks the output"
    } else {
        "so that stack may have changed, and not this program"
    };
    let fact = format!(
        "The value is made from the stack reference `{}`, {what}.",
        reference.name()
    );
    Verdict::new(&codes::STACK_REFERENCE, &fact).unasked()
}

/// If the input was not made from the same resources before, the program may have changed too.
pub fn from_own_source(source: &PreviewStep, property: &Property<'_>) -> Verdict {
    let before: HashSet<&str> = sources(&property.step.old, property).collect();
    if before == sources(&property.step.new, property).collect() {
        knock_on(source)
    } else {
        knock_on(source).likely(Test::ReadHistory)
    }
}

pub fn knock_on(source: &PreviewStep) -> Verdict {
    let change = match &source.op {
        StepOp::Replace | StepOp::CreateReplacement => "replacement",
        StepOp::Create => "creation",
        other => other.name(),
    };
    Verdict::new(
        &codes::KNOCK_ON,
        &format!("It follows from the {change} of {}.", source.urn.label()),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained, step, with_inputs};

    #[test]
    fn an_equal_value_is_dragged_along_only_by_the_replacement_of_its_source() {
        for (op, expected) in [
            ("replace", "knock-on likely Loss"),
            ("update", "equal-values unknown UnaskedLoss"),
        ] {
            let source = entry("a:b:C", "source", json!({"tag": 1}));
            let changed = with_inputs(&source, json!({"tag": 2}));
            let mut user = entry("a:b:C", "x", json!({"k": "a"}));
            user["propertyDependencies"] = json!({"k": [source["urn"]]});
            let steps = [
                step(op, &source, &changed, &["tag"]),
                step("replace", &user, &user, &["k"]),
            ];
            let found = explained(&[], &steps);
            assert!(found.iter().any(|it| it == expected), "{found:?}");
        }
    }

    #[test]
    fn a_known_value_beside_another_resources_is_not_blamed_on_that() {
        for (token, op) in [("a:b:C", "replace"), (super::STACK_REFERENCE, "same")] {
            let source = entry(token, "source", json!({"tag": 1}));
            let mut old = entry("a:b:C", "x", json!({"spec": {"replicas": 2}}));
            old["propertyDependencies"] = json!({"spec": [source["urn"]]});
            let mut new = with_inputs(&old, json!({"spec": {"replicas": 0}}));
            new["propertyDependencies"] = old["propertyDependencies"].clone();
            let steps = [
                step(op, &source, &source, &[]),
                step("update", &old, &new, &["spec.replicas"]),
            ];
            let found = explained(&[], &steps);
            assert_eq!(found.last().unwrap(), "real-change likely None");
        }
    }

    #[test]
    fn a_value_follows_its_source_only_if_it_changes_there_and_came_from_there() {
        for (was, depended, expected) in [
            ("a", true, "knock-on shown Loss"),
            ("a", false, "knock-on likely Loss"),
            ("b", false, "real-change likely Loss"),
        ] {
            let source = entry("a:b:C", "source", json!({"k": was, "tag": 1}));
            let update = step(
                "update",
                &source,
                &with_inputs(&source, json!({"k": "b", "tag": 2})),
                &["tag"],
            );
            let mut old = entry("a:b:C", "x", json!({"k": "a"}));
            let mut new = with_inputs(&old, json!({"k": "b"}));
            new["propertyDependencies"] = json!({"k": [source["urn"]]});
            if depended {
                old["propertyDependencies"] = new["propertyDependencies"].clone();
            }
            assert_eq!(
                explained(&[], &[update, step("replace", &old, &new, &["k"])])[0],
                expected
            );
        }
    }

    #[test]
    fn a_value_that_had_another_stacks_output_in_it_is_that_stacks() {
        let reference = entry(super::STACK_REFERENCE, "net", json!({"host": "db.example"}));
        let mut old = entry("a:b:C", "x", json!({"data": {"url": "pg://db.example/a"}}));
        old["propertyDependencies"] = json!({"data": [reference["urn"]]});
        let mut new = with_inputs(&old, json!({"data": {"url": "pg://undefined/a"}}));
        new["propertyDependencies"] = old["propertyDependencies"].clone();
        let steps = [step("replace", &old, &new, &["data.url"])];
        assert_eq!(
            explained(&[reference, old], &steps),
            ["stack-reference likely UnaskedLoss"]
        );
    }
}
