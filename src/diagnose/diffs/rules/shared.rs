//! One object that two entries manage, or both halves of a replacement.

use std::collections::HashSet;

use crate::asking::relatives::leaves;
use crate::check::certainty::{Danger, Test};
use crate::check::codes;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::property::Property;
use crate::facts::Facts;
use crate::facts::holdings::Holdings;
use crate::facts::marks::unique_output;
use crate::facts::naming::is_part_of;
use crate::json::Json;
use crate::runs::step::{PreviewStep, StepOp, is_sent};

fn texts(value: Option<&Json>) -> HashSet<&str> {
    let all = value.map(leaves).unwrap_or_default();
    all.into_iter().filter_map(Json::as_str).collect()
}

/// The step would take out of a list what the program never put there, and an entry that refers to this one declares that.
pub fn undoes_another(property: &Property<'_>) -> Option<Verdict> {
    let Property {
        index,
        step,
        diff,
        values,
        ..
    } = property;
    let key = diff.path.field()?;
    if values.inputs_differ() && is_sent(&step.old, &diff.path) != Some(false) {
        return None;
    }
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
    let referrers = index
        .directory
        .referring_to(index.directory.get(&step.urn)?);
    referrers.into_iter().find_map(|other| {
        let tree = index
            .stored(&other.urn)
            .filter(|_| !index.has(&StepOp::Delete, other.urn.as_str()))?;
        let declared = &texts(tree.get("inputs")) & &removed;
        if declared.len() * 2 < removed.len() || declared.is_subset(&own) {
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

/// A create-first replacement of what has no identity but its inputs, as a grant or a membership, while those stay.
pub fn replaces_itself(step: &PreviewStep) -> Option<Verdict> {
    let token = step.urn.type_token();
    let creates_first =
        step.op == StepOp::Replace && step.old.get("delete").and_then(Json::as_bool) == Some(true);
    if !creates_first
        || !step.loses_object()
        || step.old.text("provider") != step.new.text("provider")
        || Facts::of_type(token).reads_nothing_back()
        || Holdings::default().of(token).is_some()
        || unique_output(&step.old).is_some()
    {
        return None;
    }
    let id = step.old.text("id");
    let mut parts = texts(step.old.get("inputs"));
    parts.retain(|text| *text != id && is_part_of(text, id));
    let is_mostly_parts = parts.iter().map(|it| it.len()).sum::<usize>() * 2 > id.len();
    let stays =
        parts.len() > 1 && is_mostly_parts && parts.is_subset(&texts(step.new.get("inputs")));
    let fact = "The new one is created first, and all that makes up the old one's id stays.";
    stays.then(|| Verdict {
        severity: Severity::Warning,
        ..Verdict::new(&codes::REPLACES_ITSELF, fact).endangering(Danger::Undoes)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::diagnose::testing::{entry, explained, step, with_inputs};

    #[test]
    fn what_a_step_removes_is_anothers_only_if_that_one_refers_to_it_and_the_program_never_set_it()
    {
        let first = |input: Value, member: Value| {
            let mut old = entry("a:b:Role", "mia", input);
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
            "real-change likely None"
        );
        for other in [
            json!({"role": "bob-id", "of": "auditors"}),
            json!({"role": "mia-id", "of": "admins"}),
        ] {
            assert_eq!(first(json!({}), other), "computed-value unknown None");
        }
    }

    #[test]
    fn a_replacement_meets_itself_only_if_it_creates_first_and_its_ids_parts_stay() {
        let last = |role: &str, creates_first: bool| {
            let mut old = entry(
                "a:b:Grant",
                "read",
                json!({"role": "viewer", "objects": ["books"]}),
            );
            (old["id"], old["delete"]) = (json!("viewer_books"), json!(creates_first));
            let new = with_inputs(&old, json!({"role": role, "objects": ["books", "loans"]}));
            explained(&[], &[step("replace", &old, &new, &["objects"])]).remove(0)
        };
        assert_eq!(last("viewer", true), "replaces-itself likely Undoes");
        assert_eq!(last("viewer", false), "real-change likely Loss");
        assert_eq!(last("editor", true), "real-change likely Loss");
    }
}
