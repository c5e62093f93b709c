//! Steps that keep their object, and put data at risk all the same.

use super::family::Rules;
use std::collections::HashSet;

use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::values::{Values, is_hidden};
use crate::facts::holdings::{Change, Kind, Label, Risk};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;
use crate::recipe::about::DiffKind;
use crate::runs::step::{Diff, PreviewStep, StepOp};

pub const RULES: Rules = Rules {
    of_harm: &[risky_update],
    ..Rules::NONE
};

fn risky(fact: &str) -> Verdict {
    Verdict::new(&codes::RISKY_UPDATE, fact).endangering(Danger::RiskyUpdate)
}

fn risky_update(index: &Index<'_>, step: &PreviewStep, found: &[Verdict]) -> Option<Verdict> {
    if step.is_refresh || step.urn.is_provider() || !step.has_own_object() {
        return None;
    }
    let label = index.case.holdings.label_of(step.urn.type_token());
    let may_hold = !matches!(label, Some(Label::Nothing | Label::Relation));
    let of_values = || {
        let Risk { path, deed } = changed_paths(step)
            .iter()
            .find_map(|path| risk_at(step, path, label.as_ref()))?;
        Some(risky(&format!("The change {deed} `{path}`.")).at(&path))
    };
    match step.op {
        StepOp::Create | StepOp::Replace if label == Some(Label::Expiry) => of_values(),
        StepOp::Replace if label == Some(Label::Guard) => of_values(),
        StepOp::Same if may_hold => lost_option(step),
        StepOp::Update => may_hold
            .then(|| lost_option(step).or_else(of_values))
            .flatten()
            .or_else(|| overwritten_contents(index, step, found))
            .or_else(|| undeclared_items(step)),
        _ => None,
    }
}

fn lost_option(step: &PreviewStep) -> Option<Verdict> {
    let mut options = ["protect", "retainOnDelete"].into_iter();
    let lost = options.find(|option| step.old.has_flag(option) && !step.new.has_flag(option))?;
    Some(risky(&format!("The change takes off its option `{lost}`.")))
}

fn changed_paths(step: &PreviewStep) -> Vec<PropertyPath> {
    let inputs = step.new.get("inputs").map_or(&[][..], Json::members);
    if step.op != StepOp::Update {
        return inputs
            .iter()
            .map(|it| PropertyPath::of(&[&it.key]))
            .collect();
    }
    let mut seen = HashSet::new();
    let unlisted = step.unlisted_diffs();
    let paths = step
        .diffs
        .iter()
        .chain(&unlisted)
        .map(|diff| Change::compared_part(&diff.path));
    paths.filter(|path| seen.insert(path.clone())).collect()
}

/// The provider compares the program with the outputs. But they are padded, so a stored input that differs says it better.
fn risk_at(step: &PreviewStep, path: &PropertyPath, label: Option<&Label>) -> Option<Risk> {
    let values = Values::at(step, path);
    let is_old_an_output =
        values.output.is_some() && (values.input.is_none() || !values.inputs_differ());
    let old = if is_old_an_output {
        values.output
    } else {
        values.input
    };
    // A provider that sets an input by default may say nothing of it among the inputs.
    let is_left_to_provider =
        values.declared.is_none() && values.input.is_none() && !is_removed(step, path);
    let change = Change {
        path,
        old,
        new: values.declared,
        is_old_an_output,
        label,
    };
    change.risk().filter(|_| !is_left_to_provider)
}

/// Without a detailed diff, a provider names only the key.
fn may_remove(diff: &Diff) -> bool {
    matches!(diff.kind, None | Some(DiffKind::Delete))
}

fn is_removed(step: &PreviewStep, path: &PropertyPath) -> bool {
    let mut diffs = step.diffs.iter();
    diffs.any(|diff| may_remove(diff) && diff.path.starts_with(path))
}

/// The object's value is not the one that the program last gave it, so it came from elsewhere. A preview masks
/// a secret, which only the state can then show.
fn overwritten_contents(
    index: &Index<'_>,
    step: &PreviewStep,
    found: &[Verdict],
) -> Option<Verdict> {
    let keys = Kind::of(step.urn.type_token()).content_keys();
    let contents: Vec<PropertyPath> = keys.iter().map(|key| PropertyPath::parse(key)).collect();
    let mut diffs = step.diffs.iter().map(|diff| &diff.path);
    let stored = index.stored(&step.urn).filter(|_| !contents.is_empty());
    let read = index
        .case
        .asked
        .and_then(|asked| asked.read_outputs(&step.urn));
    let has_other_text = |entry: &Json, path: &PropertyPath| {
        let text = |side: Option<&Json>| {
            Some(
                side?
                    .at(path)?
                    .as_str()
                    .filter(|it| !is_marker(it))?
                    .to_owned(),
            )
        };
        let given = text(entry.get("inputs"));
        let mut present = [entry.get("outputs"), read].into_iter().filter_map(text);
        given.is_some() && present.any(|it| Some(it) != given)
    };
    let has_drifted = |path: &PropertyPath| {
        let mut drifts = found
            .iter()
            .filter(|it| it.is_any(&[&codes::OUTPUT_DIFFERS, &codes::STATE_CHANGED]));
        drifts.any(|it| it.path == Some(path.to_string()))
            || stored
                .iter()
                .chain([&step.old])
                .any(|entry| has_other_text(entry, path))
    };
    let path =
        diffs.find(|path| contents.iter().any(|it| path.starts_with(it)) && has_drifted(path))?;
    let fact =
        format!("The update overwrites `{path}`, whose present value the program did not supply.");
    Some(
        risky(&fact)
            .at(path)
            .hinted("To keep that value, put it in the program, or have Pulumi ignore it."),
    )
}

/// A refresh found them in the cloud, where another resource, another stack, a person or the service put them.
fn undeclared_items(step: &PreviewStep) -> Option<Verdict> {
    let takes_out = |diff: &&Diff| {
        let list = PropertyPath(diff.path.iter().take(1).cloned().collect());
        let values = Values::at(step, &list);
        let count = |side: Option<&Json>| side.map_or(0, |it| it.items().len());
        may_remove(diff)
            && !values.inputs_differ()
            && !is_hidden(values.declared)
            && count(values.output) > count(values.declared)
    };
    let key = step.diffs.iter().find(takes_out)?.path.field()?;
    let fact = format!("The update takes out of `{key}` items that the program does not list.");
    let hint = "Someone else added them, or the service spells a value out so. To keep them, declare them, or have Pulumi ignore that property.";
    Some(risky(&fact).at(&key).hinted(hint).ignoring(key))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::diagnose::testing::{entry, explained, step, with_inputs};

    fn is_risky(steps: &[Value]) -> bool {
        explained(&[], steps)
            .iter()
            .any(|it| it.starts_with("risky-update"))
    }

    #[test]
    fn a_lower_number_is_a_risk_only_where_data_may_be() {
        for (token, expected) in [
            ("aws:sqs/queue:Queue", true),
            ("acme:index:Thing", true),
            ("aws:route53/record:Record", false),
        ] {
            let old = entry(token, "x", json!({"ttl": 300, "retentionSeconds": 600}));
            let new = with_inputs(&old, json!({"ttl": 300, "retentionSeconds": 60}));
            assert_eq!(
                is_risky(&[step("update", &old, &new, &["retentionSeconds"])]),
                expected,
                "{token}"
            );
        }
    }

    #[test]
    fn a_new_rule_is_a_risk_if_it_expires_something() {
        for (rule, expected) in [
            (json!({"expiration": {"days": 1}}), true),
            (json!({"transitions": [{"days": 1}]}), false),
        ] {
            let token = "aws:s3/bucketLifecycleConfiguration:BucketLifecycleConfiguration";
            let new = entry(token, "x", json!({"bucket": "b", "rules": [rule]}));
            assert_eq!(
                is_risky(&[step("create", &Value::Null, &new, &[])]),
                expected
            );
        }
    }
}
