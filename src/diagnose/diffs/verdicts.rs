//! What can be said of a step as a whole, apart from its diffs.

use super::upgrades::Upgrade;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::diagnose::step::{Diff, PreviewStep, StepOp};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::urn::Urn;
use crate::words::{at_most, one_line};

const DESTROYS: &str = "`up` would delete the cloud object. If that is not meant, change the \
                        program back; if it was renamed, `stackmend refactor` takes `--map \
                        OLD=NEW`.";
const DRIFT: &str = "Do not edit the state. `pulumi refresh` records this; a preview after that \
                     shows what the program would change back.";
const MAY_EXIST: &str = "If it is new, do not edit the state. If the object exists in the cloud \
                         already, bring it in before any `up`: `stackmend log` shows whether the \
                         state once had it, and `pulumi import` takes any other.";

/// A real change's hint, which must fit what the step would do.
pub fn fit_hint(finding: &mut Finding, step: &PreviewStep) {
    if !finding.is(&codes::REAL_CHANGE) {
        return;
    }
    if step.is_refresh {
        DRIFT.clone_into(&mut finding.hint);
    } else if step.destroys() {
        DESTROYS.clone_into(&mut finding.hint);
    } else if step.op == StepOp::Create {
        MAY_EXIST.clone_into(&mut finding.hint);
    }
}

/// In a preview that failed, the other half of a rename may be missing.
pub fn doubt_lone_step(finding: &mut Finding, step: &PreviewStep) {
    let is_lone = matches!(step.op, StepOp::Create | StepOp::Delete) && !step.is_refresh;
    if is_lone && finding.is(&codes::REAL_CHANGE) {
        finding.message = finding.message.replace(
            codes::REAL_CHANGE.consequence,
            "The preview is cut short, so this may be half of a rename.",
        );
    }
}

/// `protect` refused the delete of a resource that only moves.
pub fn stopped_by_protect() -> Finding {
    let message = "`protect` stopped the preview at a resource that only moves, so other changes \
                   may be missing from it.";
    let hint = "Leave it protected. `stackmend refactor --run-preview` previews an unprotected \
                copy, which shows the whole change.";
    Finding {
        message: message.to_owned(),
        hint: hint.to_owned(),
        ..Finding::new(&codes::PREVIEW_FAILED, "")
    }
}

/// A replacement that the state or the program asks for outright. `is_replaced` tells of another resource.
pub fn forced(step: &PreviewStep, is_replaced: impl Fn(&str) -> bool) -> Option<Finding> {
    if step.op != StepOp::Replace {
        return None;
    }
    if step.old.get("taint").and_then(Json::as_bool) == Some(true) {
        let finding = Finding::new(
            &codes::FORCED_REPLACEMENT,
            "It is marked `taint` in the state.",
        );
        return Some(finding.cured_by([Cure::recipe("untaint").on(&step.urn)]));
    }
    let [old, new] = [&step.old, &step.new].map(|tree| {
        tree.get("replacementTrigger")
            .filter(|trigger| !trigger.is_null())
    });
    if old.zip(new).is_some_and(|(old, new)| old != new) {
        return Some(Finding::new(
            &codes::FORCED_REPLACEMENT,
            "Its `replacementTrigger` changes.",
        ));
    }
    let mut leaders = [&step.new, &step.old]
        .into_iter()
        .flat_map(|tree| tree.list("replaceWith"))
        .filter_map(Json::as_str);
    let leader = Urn::new(leaders.find(|urn| is_replaced(urn))?);
    Some(Finding::new(
        &codes::FORCED_REPLACEMENT,
        &format!(
            "Its `replaceWith` names {}, which is replaced.",
            leader.label()
        ),
    ))
}

/// The current engine replaces a resource along with the one that its `deletedWith` names.
pub fn replaced_with_owner(step: &PreviewStep) -> Option<Finding> {
    let owner = step.new.text("deletedWith");
    let is_the_reason = |diff: &Diff| diff.replaces && diff.path.field() == Some("deletedWith");
    if owner.is_empty() || !step.diffs.iter().any(is_the_reason) {
        return None;
    }
    let fact = format!(
        "Its `deletedWith` names {}, which is replaced.",
        Urn::new(owner).label()
    );
    Some(Finding::new(&codes::KNOCK_ON, &fact))
}

pub fn init_errors(step: &PreviewStep) -> Option<Finding> {
    let errors: Vec<String> = step
        .old
        .list("initErrors")
        .iter()
        .filter_map(Json::as_str)
        .map(one_line)
        .collect();
    if errors.is_empty() || step.op != StepOp::Update || step.is_refresh {
        return None;
    }
    let fact = format!(
        "The state has `initErrors` for it: {}.",
        at_most(5, errors).join("; ").trim_end_matches('.')
    );
    Some(
        Finding::new(&codes::INIT_ERRORS, &fact)
            .cured_by([Cure::recipe("clear-init-errors").on(&step.urn)]),
    )
}

/// Says what a provider's upgrade means for a diff that has no better explanation.
pub fn in_light_of_upgrade(finding: Finding, step: &PreviewStep, upgrade: &Upgrade) -> Finding {
    let is_unexplained = [
        &codes::REAL_CHANGE,
        &codes::COMPUTED_VALUE,
        &codes::MASKED_BY_SECRET,
        &codes::NO_KNOWN_CAUSE,
    ]
    .iter()
    .any(|code| finding.is(code));
    let path = finding
        .path
        .as_deref()
        .map(PropertyPath::parse)
        .unwrap_or_default();
    let is_new_property = finding.is(&codes::COMPUTED_VALUE)
        && step
            .old
            .get("outputs")
            .is_some_and(|outputs| outputs.at(&path).is_none());
    let new = if is_unexplained && step.destroys() && upgrade.may_break {
        Finding::new(
            &codes::SUSPECT_REPLACEMENT,
            &format!(
                "The replacement comes with its provider's change {}.",
                upgrade.change
            ),
        )
    } else if is_new_property && step.op == StepOp::Update {
        Finding::new(
            &codes::PROVIDER_UPGRADE,
            &format!(
                "The provider's upgrade {} added this property.",
                upgrade.change
            ),
        )
    } else {
        return finding;
    };
    Finding {
        code: new.code,
        message: new.message,
        hint: new.hint,
        ..finding
    }
}

/// A step that names no diff, and follows from no other.
pub fn without_diffs(step: &PreviewStep, was_refreshed: bool) -> Finding {
    if step.urn.is_default_provider() {
        return Finding::new(
            &codes::PROVIDER_CHANGED,
            "A default provider comes or goes, as when its SDK's version changes.",
        );
    }
    let fact = match step.op {
        StepOp::Delete if step.is_refresh => "The refresh did not find it in the cloud.",
        StepOp::Delete => "The program no longer declares it.",
        StepOp::Create if was_refreshed => {
            "The refresh found it gone from the cloud, and the program still declares it."
        }
        StepOp::Create => "The program declares it, and the state does not have it.",
        StepOp::Import => "The program imports it.",
        StepOp::DeleteReplaced => "It is left over from an earlier replacement.",
        _ if step.destroys() => {
            return Finding::new(
                &codes::NO_KNOWN_CAUSE,
                "The preview names no property that forces this.",
            );
        }
        _ => "The preview names no property.",
    };
    Finding::new(&codes::REAL_CHANGE, fact)
}
