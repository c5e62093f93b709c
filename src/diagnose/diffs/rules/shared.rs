//! Steps on one object that take away what another entry declares.

use super::family::Rules;
use std::collections::HashSet;

use crate::asking::relatives::leaves;
use crate::check::certainty::{Danger, Test};
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::message::noun_of;
use crate::facts::holdings::{Kind, Label};
use crate::json::{Json, Member};
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::graph::references::Link;
use crate::state::resource::Resource;

pub const RULES: Rules = Rules {
    of_property: &[overwrites_twin, undoes_another],
    of_harm: &[rewrites_anothers, takes_anothers_along],
    ..Rules::NONE
};

fn texts(value: Option<&Json>) -> HashSet<&str> {
    let all = value.map(leaves).unwrap_or_default();
    all.into_iter().filter_map(Json::as_str).collect()
}

/// The step would take out of a list what an entry that refers to this one declares.
fn undoes_another(property: &Property<'_>) -> Option<Verdict> {
    let Property {
        index, step, diff, ..
    } = property;
    let key = diff.path.field()?;
    let outputs = step.old.get("outputs")?;
    let list = outputs.get(key).filter(|it| it.as_array().is_some())?;
    let scope = diff
        .path
        .get(..2)
        .and_then(|item| outputs.at(item))
        .unwrap_or(list);
    let removed = &texts(Some(scope)) - &texts(step.new.get("inputs")?.get(key));
    if removed.is_empty() {
        return None;
    }
    let own = texts(step.new.get("inputs"));
    let noun = noun_of(step.urn.type_token());
    staying_referrers(index, step).into_iter().find_map(|(other, inputs)| {
        // A peer, or a mere user of this object, may have the same value for its own ends.
        let mut keys = inputs.members().iter().map(|it| it.key.to_lowercase());
        let is_part = other.type_token != step.urn.type_token()
            && (Kind::of(&other.type_token).label() == Some(Label::Relation) || keys.any(|key| key.contains(&noun)));
        let declared = &texts(Some(&inputs)) & &removed;
        if !is_part || declared.len() * 2 < removed.len() || declared.is_subset(&own) {
            return None;
        }
        let fact = format!(
            "This would take out of `{key}` what {} declares. Both resources seem to manage that.",
            other.urn.label()
        );
        // That entry may only mention the value.
        let verdict = Verdict::new(&codes::UNDOES_ANOTHER, &fact).likely(Test::AskProviders);
        Some(verdict.endangering(Danger::Undoes).ignoring(key))
    })
}

/// The state has a second entry for the object, which stays and declares another value.
fn overwrites_twin(property: &Property<'_>) -> Option<Verdict> {
    let Property { index, step, .. } = property;
    let mut shared = index
        .case
        .of_state
        .iter()
        .filter(|it| it.is(&codes::SHARED_ID));
    let holders = index.neighbours.with_id(step.old.text("id"));
    let [first, second] = holders else {
        return None;
    };
    let twin = if first.urn == step.urn { second } else { first };
    let is_one_object = twin.urn != step.urn
        && shared.any(|it| {
            holders
                .iter()
                .any(|holder| it.urn.as_ref() == Some(&holder.urn))
        });
    if !is_one_object || step.op != StepOp::Update || index.change_of(twin.urn.as_str()).is_some() {
        return None;
    }
    let stored = index.open(twin)?;
    let theirs = stored.get("inputs")?.at(&property.diff.path)?;
    let fact = format!(
        "{} is the same object, and declares another value. Each overwrites the other.",
        twin.urn.label()
    );
    let hint = "If they are to be two objects, forget one entry, and then give that resource a name of its own. A new name alone would delete the object that both have.";
    (Some(theirs) != property.values.declared).then(|| {
        Verdict::new(&codes::UNDOES_ANOTHER, &fact)
            .likely(Test::AskProviders)
            .hinted(hint)
            .endangering(Danger::Undoes)
    })
}

/// Each update of the type sets a list anew, and an entry that stays declares an item that it would then lack.
fn rewrites_anothers(index: &Index<'_>, step: &PreviewStep, _: &[Verdict]) -> Option<Verdict> {
    if step.op != StepOp::Update || step.is_refresh {
        return None;
    }
    let kind = Kind::of(step.urn.type_token());
    kind.rewrites().find_map(|rewrite| {
        let is_listed = |side: &Json, field, item| {
            texts(side.get(field).and_then(|it| it.get(&rewrite.key))).contains(item)
        };
        let is_kept = |item| {
            let is_unchanged = step
                .diffs
                .iter()
                .all(|diff| diff.path.field() != Some(&rewrite.key));
            is_listed(&step.new, "inputs", item)
                || (is_unchanged && is_listed(&step.old, "outputs", item))
        };
        let others = staying_referrers(index, step);
        let (other, _) = others.iter().find(|(other, inputs)| {
            Kind::of(&other.type_token).is(&rewrite.declared_by)
                && inputs.text(&rewrite.of) == step.old.text("id")
                && !is_made_again(index, other)
                && !is_kept(inputs.text(&rewrite.value))
        })?;
        let fact = format!(
            "Each update of this type sets `{}` anew, which takes away what {} declares.",
            rewrite.key,
            other.urn.label()
        );
        let hint = format!("Name that in this resource's `{}` too.", rewrite.key);
        Some(
            Verdict::new(&codes::UNDOES_ANOTHER, &fact)
                .hinted(hint)
                .endangering(Danger::Undoes),
        )
    })
}

/// An entry that stays names the object that goes, as a grant does its role. Pulumi would not make that one again.
fn takes_anothers_along(index: &Index<'_>, step: &PreviewStep, _: &[Verdict]) -> Option<Verdict> {
    let holds = index.case.holdings.of(step.urn.type_token());
    if !step.loses_object() || step.op == StepOp::DeleteReplaced || holds.is_some() {
        return None;
    }
    let noun = noun_of(step.urn.type_token());
    let outputs = step.old.get("outputs")?;
    let handles = [step.old.text("id"), outputs.text("arn")];
    let is_made_from_it = |other: &Resource| {
        let mut links = other.links.iter();
        links.any(|it| it.link == Link::PropertyDependency && it.urn == step.urn)
    };
    let names_it = |input: &Member| {
        let mut values = input
            .value
            .items()
            .iter()
            .chain([&input.value])
            .filter_map(Json::as_str);
        input.key.to_lowercase().contains(&noun)
            && values.any(|it| !it.is_empty() && handles.contains(&it))
    };
    let others = staying_referrers(index, step);
    let (other, _) = others.iter().find(|(other, inputs)| {
        other.type_token != step.urn.type_token()
            && !is_made_from_it(other)
            && !is_made_again(index, other)
            && inputs.members().iter().any(names_it)
    })?;
    let fact = format!(
        "{} stays, and names this object, so what it declares would go too.",
        other.urn.label()
    );
    let verdict = Verdict::new(&codes::UNDOES_ANOTHER, &fact).likely(Test::ScratchStack);
    let hint = "See first whether this object has to go. If so, have that one take the name from this resource's output, so that Pulumi makes it again; or remove both, if neither is needed.";
    Some(verdict.hinted(hint).endangering(Danger::Undoes))
}

fn is_made_again(index: &Index<'_>, resource: &Resource) -> bool {
    index.has(&StepOp::Replace, resource.urn.as_str())
}

/// Each with its inputs, as an update leaves them.
fn staying_referrers<'a>(index: &Index<'a>, step: &PreviewStep) -> Vec<(&'a Resource, Json)> {
    let own = index.neighbours.get(&step.urn);
    let referrers = own
        .map(|own| index.neighbours.referring_to(own))
        .unwrap_or_default();
    let with_inputs = |other: &'a Resource| {
        let tree = match index.change_of(other.urn.as_str()) {
            Some(change) if change.op == StepOp::Delete => return None,
            Some(change) if change.op == StepOp::Update => change.new.clone(),
            _ => index.open(other)?,
        };
        Some((
            other,
            tree.get("inputs").filter(|_| !other.external)?.clone(),
        ))
    };
    referrers.into_iter().filter_map(with_inputs).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::diagnose::testing::{entry, explained, step, with_inputs};

    #[test]
    fn what_a_step_removes_is_anothers_only_if_that_one_refers_to_it() {
        let first = |input: Value, member: Value| {
            let mut old = entry("a:b:RoleV2", "mia", input);
            old["outputs"] = json!({"roles": ["auditors"]});
            let update = step("update", &old, &with_inputs(&old, json!({})), &["roles"]);
            explained(&[old, entry("a:b:Member", "member", member)], &[update]).remove(0)
        };
        let member = json!({"role": "mia-id", "of": "auditors"});
        assert_eq!(
            first(json!({}), member.clone()),
            "undoes-another likely Undoes"
        );
        assert_eq!(
            first(json!({"roles": ["auditors"]}), member),
            "undoes-another likely Undoes"
        );
        for other in [
            json!({"role": "bob-id", "of": "auditors"}),
            json!({"role": "mia-id", "of": "admins"}),
            json!({"target": "mia-id", "of": "auditors"}),
        ] {
            assert_eq!(first(json!({}), other), "computed-value unknown None");
        }
    }

    #[test]
    fn a_roles_update_takes_a_membership_away_unless_the_role_lists_it() {
        let old = entry("postgresql:index/role:Role", "app", json!({"limit": 1}));
        let member = entry(
            "postgresql:index/grantRole:GrantRole",
            "member",
            json!({"role": "app-id", "grantRole": "readers"}),
        );
        for (roles, expected) in [
            (json!([]), "undoes-another shown Undoes"),
            (json!(["readers"]), "real-change likely None"),
        ] {
            let new = with_inputs(&old, json!({"limit": 2, "roles": roles}));
            let update = step("update", &old, &new, &["limit"]);
            assert_eq!(
                explained(&[old.clone(), member.clone()], &[update])[0],
                expected
            );
        }
    }

    #[test]
    fn a_delete_takes_along_only_what_names_it_as_its_kind() {
        let role = entry("a:b:Role", "app", json!({}));
        for (key, expected) in [
            ("role", "undoes-another likely Undoes"),
            ("comment", "real-change shown Loss"),
        ] {
            let state = [
                role.clone(),
                entry("a:b:Grant", "read", json!({key: "app-id"})),
            ];
            assert_eq!(
                explained(&state, &[step("delete", &role, &Value::Null, &[])])[0],
                expected
            );
        }
    }
}
