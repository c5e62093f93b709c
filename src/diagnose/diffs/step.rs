//! The verdicts of one step: one for each of its diffs, each with what the step puts at stake.

use std::sync::Arc;

use super::causes::Classifier;
use super::fates::loss_of;
use super::index::Index;
use super::property::Property;
use super::rules;
use super::values::Values;
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::severity::Severity;
use crate::check::verdict::{StepPlace, Verdict};
use crate::facts::holdings::Loss;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::raw;
use crate::runs::step::{Diff, PreviewStep, StepOp};
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::words::at_most;

/// What the engine names for want of a property. The rules on a whole step explain these.
const NO_PROPERTIES: [&str; 5] = [
    "id",
    "deletedWith",
    "replaceWith",
    "replacementTrigger",
    "provider",
];

pub fn explain<'a>(
    index: &'a Index<'a>,
    step: &'a PreviewStep,
    secrets: &Arc<SecretTexts>,
) -> Vec<Verdict> {
    let of_step = |verdict: Verdict| {
        let place = StepPlace {
            op: step.shown_op().name().to_owned(),
            ..verdict.step.clone().unwrap_or_default()
        };
        index.case.conclude(Verdict {
            step: Some(place),
            ..verdict.about(&step.urn)
        })
    };
    let is_change = step.op != StepOp::Same || !step.diffs.is_empty();
    let mut found = Vec::new();
    if is_change {
        found.extend(rules::of_options(index, step).into_iter().map(of_step));
    }
    let unlisted = step.unlisted_diffs();
    let mut diffs: Vec<&Diff> = step.diffs.iter().chain(&unlisted).collect();
    if !found.is_empty() {
        diffs.retain(|diff| match diff.path.field() {
            Some("version" | "__internal") => !step.urn.is_provider(),
            key => key.is_none_or(|key| !NO_PROPERTIES.contains(&key)),
        });
    }
    diffs.sort_by_key(|diff| !diff.replaces);
    found.extend(of_diffs(index, step, &diffs, secrets));
    if found.is_empty() && is_change {
        found.push(of_step(rules::of_whole_step(index, step)));
    }
    let mut found = with_dangers(with_one_cause_joined(without_new_name(found)), index, step);
    let harm = rules::of_harm(index, step, &found).map(|verdict| Verdict {
        severity: Severity::Warning,
        ..verdict.about(&step.urn).of_step(step.op.name())
    });
    match harm {
        Some(harm) if harm.danger == Danger::Undoes => found.insert(0, harm),
        other => found.extend(other),
    }
    with_one_ignore_list(found)
}

/// A resource has one `ignoreChanges`, so each verdict that offers it names all the properties.
fn with_one_ignore_list(mut found: Vec<Verdict>) -> Vec<Verdict> {
    let mut all: Vec<String> = Vec::new();
    for path in found.iter().flat_map(|it| &it.ignorable) {
        all.extend((!all.contains(path)).then(|| path.clone()));
    }
    for verdict in found.iter_mut().filter(|it| !it.ignorable.is_empty()) {
        verdict.ignorable.clone_from(&all);
    }
    found
}

fn of_diffs<'a>(
    index: &'a Index<'a>,
    step: &'a PreviewStep,
    diffs: &[&Diff],
    secrets: &Arc<SecretTexts>,
) -> Vec<Verdict> {
    if diffs.is_empty() {
        return Vec::new();
    }
    let mut mask = Mask::new(step.urn.is_provider(), index.case.show_secrets).beside(secrets);
    mask.learn(&step.old);
    mask.learn(&step.new);
    let stored = index
        .stored(&step.urn)
        .filter(|_| index.refreshed.is_empty());
    let mut classifier = Classifier::default();
    let mut found = Vec::new();
    for diff in diffs {
        let values = Values::at(step, &diff.path);
        let classified = classifier.classify(&values);
        let verdict = rules::of_property(&Property {
            index,
            step,
            diff,
            origin: values.origin(),
            values,
            classified: &classified,
            stored: stored.as_ref(),
        });
        let input = PropertyPath::of(&["inputs"]).join(&diff.path);
        let place = StepPlace {
            op: step.shown_op().name().to_owned(),
            old: raw(mask.show(&input, classified.old)),
            new: raw(mask.show(&input, classified.new)),
            forces_replacement: diff.replaces && step.destroys(),
        };
        found.push(index.case.conclude(Verdict {
            path: Some(diff.path.to_string()),
            step: Some(place),
            ..verdict.about(&step.urn)
        }));
    }
    found
}

fn is_forcing(verdict: &Verdict) -> bool {
    verdict
        .step
        .as_ref()
        .is_some_and(|it| it.forces_replacement)
}

/// A replacement is unasked only if nothing that forces it is the program's doing.
fn with_dangers(found: Vec<Verdict>, index: &Index<'_>, step: &PreviewStep) -> Vec<Verdict> {
    let names_reason = found.iter().any(is_forcing);
    let forces =
        |it: &Verdict| step.destroys() && (is_forcing(it) || !names_reason || it.path.is_none());
    let is_asked = found.iter().any(|it| {
        let reasons = [
            &codes::REAL_CHANGE,
            &codes::COMPONENT_CHANGED,
            &codes::FORCED_REPLACEMENT,
            &codes::KNOCK_ON,
        ];
        forces(it) && it.danger > Danger::Undoes && it.is_any(&reasons)
    });
    let loss = step.loses_object().then(|| loss_of(index, step));
    let holds = loss.as_ref().and_then(Loss::holds);
    let placed = |verdict: Verdict| {
        let danger = match verdict.danger {
            Danger::UnaskedLoss | Danger::Undoes if forces(&verdict) && !is_asked => {
                Danger::UnaskedLoss
            }
            Danger::RefreshDrops | Danger::Undoes => verdict.danger,
            _ if forces(&verdict) && step.loses_object() => Danger::Loss,
            _ => Danger::None,
        };
        let is_grave = step.destroys() || danger != Danger::None;
        Verdict {
            danger,
            holds: holds.map(str::to_owned),
            severity: if is_grave {
                Severity::Warning
            } else {
                Severity::Note
            },
            ..verdict
        }
    };
    found.into_iter().map(placed).collect()
}

/// Each replacement brings a new made-up name, so that is no cause beside another.
fn without_new_name(mut found: Vec<Verdict>) -> Vec<Verdict> {
    let is_new_name = |it: &Verdict| it.is(&codes::LOST_AUTO_NAME) && it.cures.is_empty();
    let is_other_cause = |it: &Verdict| {
        it.is_any(&[&codes::EQUAL_VALUES, &codes::SUSPECT_REPLACEMENT])
            || (is_forcing(it) && !is_new_name(it))
    };
    if found.iter().any(is_other_cause) {
        found.retain(|it| !is_new_name(it));
    }
    found
}

/// Equal values, or an upgrade, are one cause for all their diffs.
fn with_one_cause_joined(found: Vec<Verdict>) -> Vec<Verdict> {
    let (equal, mut others): (Vec<Verdict>, Vec<Verdict>) = found
        .into_iter()
        .partition(|it| it.is_any(&[&codes::EQUAL_VALUES, &codes::SUSPECT_REPLACEMENT]));
    let Some((first, rest)) = equal.split_first() else {
        return others;
    };
    // Beside a change that is known, a provider may list more keys than differ.
    let needs_reason = equal.iter().any(is_forcing);
    if others
        .iter()
        .any(|it| it.is(&codes::REAL_CHANGE) && (is_forcing(it) || !needs_reason))
    {
        return others;
    }
    let paths = at_most(
        6,
        rest.iter()
            .filter_map(|it| Some(format!("`{}`", it.path.as_ref()?))),
    );
    let joined = match paths.as_slice() {
        [] => first.clone(),
        paths => first
            .clone()
            .adding(&format!("It is the same with {}.", paths.join(", "))),
    };
    others.insert(0, joined);
    others
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained, step, with_inputs};

    #[test]
    fn a_change_that_forces_nothing_does_not_hide_what_does() {
        let old = entry("a:b:C", "x", json!({"engine": "e", "tag": 1}));
        let mut replace = step(
            "replace",
            &old,
            &with_inputs(&old, json!({"engine": "e", "tag": 2})),
            &["engine"],
        );
        replace["detailedDiff"]["tag"] = json!({"kind": "update"});
        assert_eq!(
            explained(&[], &[replace]),
            [
                "equal-values unknown UnaskedLoss",
                "real-change likely None"
            ]
        );
    }

    #[test]
    fn a_made_up_name_is_a_cause_only_where_nothing_else_forces_the_replacement() {
        let old = entry(
            "a:b:C",
            "x",
            json!({"name": "x1", "zone": "a", "__defaults": ["name"]}),
        );
        for (zone, paths, expected) in [
            ("a", &["name"][..], "lost-auto-name likely UnaskedLoss"),
            ("b", &["name", "zone"][..], "real-change likely Loss"),
        ] {
            let new = with_inputs(
                &old,
                json!({"name": "x2", "zone": zone, "__defaults": ["name"]}),
            );
            assert_eq!(
                explained(&[], &[step("replace", &old, &new, paths)]),
                [expected]
            );
        }
    }

    #[test]
    fn updates_for_one_new_default_are_one_verdict_and_replacements_are_not() {
        for (op, verdicts) in [("update", 1), ("replace", 2)] {
            let steps = ["x", "y"].map(|name| {
                let old = entry("a:b:C", name, json!({"zone": "a", "__defaults": ["zone"]}));
                step(
                    op,
                    &old,
                    &with_inputs(&old, json!({"zone": "b", "__defaults": ["zone"]})),
                    &["zone"],
                )
            });
            assert_eq!(explained(&[], &steps).len(), verdicts);
        }
    }
}
