//! What a step's options and flags ask for outright.

use super::family::Rules;
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::json::Json;
use crate::runs::step::{Diff, PreviewStep, StepOp};
use crate::state::urn::Urn;
use crate::words::{at_most, one_line};

pub const RULES: Rules = Rules {
    of_options: &[forced, init_errors],
    ..Rules::NONE
};

fn forced(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let forced = |fact: &str| Verdict::new(&codes::FORCED_REPLACEMENT, fact);
    if step.op == StepOp::ImportReplacement {
        return Some(imported_over(step));
    }
    if step.op != StepOp::Replace {
        return None;
    }
    if step.old.has_flag("taint") {
        let untaint = Cure::recipe("untaint").on(&step.urn);
        return Some(forced("It is marked `taint` in the state.").cured_by([untaint]));
    }
    // A preview sets the flag itself on all that it would delete first, so only the state's counts.
    let stored = index.directory.get(&step.urn);
    if index.case.state.is_some() && stored.is_some_and(|it| it.pending_replacement) {
        let fact = "It is marked `pendingReplacement`: Pulumi deleted its object in an earlier run, and has not recorded a new one.";
        let hint = "Look for the object. If it is gone, `up` makes it again. If it is there, forget the entry, and `stackmend adopt STATE --run-preview` writes a new one.";
        return Some(forced(fact).hinted(hint));
    }
    let [old, new] = [&step.old, &step.new]
        .map(|tree| tree.get("replacementTrigger").filter(|it| !it.is_null()));
    if old.zip(new).is_some_and(|(old, new)| old != new) {
        return Some(forced("Its `replacementTrigger` changes."));
    }
    let leaders = [&step.new, &step.old]
        .into_iter()
        .flat_map(|tree| tree.list("replaceWith"));
    let mut leaders = leaders.filter_map(Json::as_str);
    match leaders.find(|urn| index.has(&StepOp::Replace, urn)) {
        Some(urn) => Some(forced(&format!(
            "Its `replaceWith` names {}, which is replaced.",
            Urn::new(urn).label()
        ))),
        None => replaced_with_owner(step),
    }
}

/// The engine compares the `import` option with the stored id as text, so two spellings of one id count as two objects.
fn imported_over(step: &PreviewStep) -> Verdict {
    let fact = "The program's `import` option has another id than the state. `up` would import \
                that object, and delete the stored one, which may be the same.";
    let is_unchanged = step.old.get("inputs") == step.new.get("inputs");
    Verdict::new(&codes::FORCED_REPLACEMENT, fact)
        .hinted("If the resource was imported already, remove its `import` option.")
        .endangering(if is_unchanged {
            Danger::UnaskedLoss
        } else {
            Danger::None
        })
}

/// The current engine replaces a resource along with the one that its `deletedWith` names.
fn replaced_with_owner(step: &PreviewStep) -> Option<Verdict> {
    let owner = step.new.text("deletedWith");
    let is_the_reason = |diff: &Diff| diff.replaces && diff.path.field() == Some("deletedWith");
    let fact = format!(
        "Its `deletedWith` names {}, which is replaced.",
        Urn::new(owner).label()
    );
    (!owner.is_empty() && step.diffs.iter().any(is_the_reason))
        .then(|| Verdict::new(&codes::KNOCK_ON, &fact))
}

fn init_errors(_: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let errors = step.old.list("initErrors").iter().filter_map(Json::as_str);
    let errors = at_most(5, errors.map(one_line));
    if errors.is_empty() || step.op != StepOp::Update || step.is_refresh {
        return None;
    }
    let fact = format!(
        "The state has `initErrors` for it: {}.",
        errors.join("; ").trim_end_matches('.')
    );
    // With a diff, the update runs whether or not they are there.
    let clear = Cure::recipe("clear-init-errors").on(&step.urn);
    Some(Verdict::new(&codes::INIT_ERRORS, &fact).cured_by(step.diffs.is_empty().then_some(clear)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained, of_preview, step, with_inputs};

    #[test]
    fn a_replacement_is_pending_only_if_the_state_says_so() {
        let plain = entry("a:b:C", "x", json!({"zone": "a"}));
        let mut marked = plain.clone();
        marked["pendingReplacement"] = json!(true);
        let new = with_inputs(&plain, json!({"zone": "b"}));
        let steps = [step("replace", &marked, &new, &["zone"])];
        for (state, is_pending) in [(vec![marked], true), (vec![plain], false), (vec![], false)] {
            let found = explained(&state, &steps);
            let is_said = found.iter().any(|it| it.starts_with("forced-replacement"));
            assert_eq!(is_said, is_pending, "{found:?}");
        }
    }

    #[test]
    fn init_errors_are_cleared_only_where_they_alone_bring_the_update() {
        let mut old = entry("a:b:C", "x", json!({"size": 1}));
        old["initErrors"] = json!(["not ready"]);
        for (size, paths, cures) in [(1, &[][..], 1), (2, &["size"], 0)] {
            let new = with_inputs(&old, json!({"size": size}));
            let found = of_preview(&[], &[step("update", &old, &new, paths)]);
            assert_eq!(found[0].code.name, "init-errors");
            assert_eq!(found[0].cures.len(), cures);
        }
    }
}
