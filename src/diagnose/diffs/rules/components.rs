//! Changes that a component makes, and not the program that uses it.

use super::family::Rules;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::values::Origin;
use crate::facts::Facts;
use crate::facts::role::{Role, Roles};
use crate::json::special::UNKNOWN;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::graph::references::Link;
use crate::state::urn::Urn;

pub const RULES: Rules = Rules {
    of_property: &[own_choice],
    of_whole_step: &[not_rendered],
    ..Rules::NONE
};

/// A state may have a circle of parents.
const MOST_ANCESTORS: usize = 32;

/// Its parent first.
fn ancestors(index: &Index<'_>, step: &PreviewStep) -> Vec<Urn> {
    let parent = |urn: &Urn| Some(index.directory.get(urn)?.link(Link::Parent)?.urn.clone());
    let first = Urn::new(step.old.text("parent"));
    std::iter::successors(Some(first), parent)
        .take(MOST_ANCESTORS)
        .collect()
}

/// A component that stays has an unknown input, and every child that the state has of it is deleted.
fn not_rendered(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let is_deleted = |urn: &Urn| index.has(&StepOp::Delete, urn.as_str());
    if step.op != StepOp::Delete {
        return None;
    }
    let holder = ancestors(index, step)
        .into_iter()
        .find(|urn| !is_deleted(urn))?;
    let change = index.change_of(holder.as_str())?;
    let inputs = change
        .new
        .get("inputs")
        .filter(|_| !change.has_own_object())?;
    let mut children = index.directory.children_of(&holder).iter();
    let is_unrendered =
        inputs.any(|part| part.as_str() == Some(UNKNOWN)) && children.all(|it| is_deleted(&it.urn));
    let fact = format!(
        "{} stays, has an unknown value, and loses all its children.",
        holder.label()
    );
    is_unrendered.then(|| Verdict::new(&codes::NOT_RENDERED, &fact))
}

/// A packaged component gives a child another name or range, as a new layout of subnets does, and the preview shows no change of its own.
fn own_choice(property: &Property<'_>) -> Option<Verdict> {
    let Property { index, step, .. } = property;
    let role = || Roles::of(step.urn.type_token()).role(&property.diff.path.to_string());
    if !property.diff.replaces
        || property.origin != Origin::Program
        || !property.is_plain()
        || role() != Role::Names
    {
        return None;
    }
    let is_packaged = |urn: &Urn| Facts::is_packaged_component(urn.type_token());
    let component = ancestors(index, step).into_iter().find(is_packaged)?;
    let fact = format!(
        "The component {} sets this, and not the program. Its arguments have changed, or its version.",
        component.label()
    );
    let is_steady = index.change_of(component.as_str()).is_none();
    is_steady.then(|| Verdict::new(&codes::COMPONENT_CHANGED, &fact))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::UNKNOWN;
    use crate::diagnose::testing::{child_of, component, entry, explained, step, with_inputs};

    #[test]
    fn deletes_are_unrendered_only_if_all_children_go_while_a_value_is_unknown() {
        let chart = component("k:helm:Chart", "site");
        let [one, two] =
            ["one", "two"].map(|name| child_of(&chart, entry("a:b:C", name, json!({}))));
        let state = [chart.clone(), one.clone(), two.clone()];
        let first = |value: &str, deleted: &[&Value]| {
            let new = with_inputs(&chart, json!({"values": value}));
            let mut steps = vec![step("update", &chart, &new, &[])];
            steps.extend(
                deleted
                    .iter()
                    .map(|old| step("delete", old, &Value::Null, &[])),
            );
            explained(&state, &steps).remove(0)
        };
        assert_eq!(first(UNKNOWN, &[&one, &two]), "not-rendered likely Loss");
        assert_eq!(first(UNKNOWN, &[&one]), "real-change likely Loss");
        assert_eq!(first("known", &[&one, &two]), "real-change likely Loss");
    }

    #[test]
    fn only_a_packaged_component_is_suspected_of_its_childs_change() {
        for (token, key, expected) in [
            ("awsx:ec2:Vpc", "name", "component-changed likely Loss"),
            ("awsx:ec2:Vpc", "image", "real-change likely Loss"),
            ("ours:net:Vpc", "name", "real-change likely Loss"),
        ] {
            let parent = component(token, "net");
            let old = child_of(&parent, entry("a:b:C", "x", json!({key: "1"})));
            let replace = step(
                "replace",
                &old,
                &with_inputs(&old, json!({key: "2"})),
                &[key],
            );
            assert_eq!(explained(&[parent, old], &[replace]), [expected]);
        }
    }

    #[test]
    fn a_cloud_resource_renders_no_children() {
        let server = entry("a:b:Server", "server", json!({}));
        let database = child_of(&server, entry("a:b:C", "x", json!({})));
        let moved = with_inputs(&server, json!({"address": UNKNOWN}));
        let steps = [
            step("update", &server, &moved, &[]),
            step("delete", &database, &Value::Null, &[]),
        ];
        assert_eq!(
            explained(&[server, database], &steps)[0],
            "real-change likely Loss"
        );
    }
}
