//! What can be said of a step as a whole, apart from its diffs.

use super::causes::side;
use super::harmless::differ;
use super::upgrades::Upgrade;
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::command::ShellCommand;
use crate::diagnose::step::{Diff, PreviewStep, StepOp};
use crate::facts::schema_version;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::State;
use crate::state::urn::Urn;
use crate::state::urn::displayed_type;
use crate::words::{at_most, one_line};

const DESTROYS: &str = "`up` would delete the cloud object. If that is not meant, change the \
                        program back; if it was renamed, `stackmend refactor` takes `--map \
                        OLD=NEW`.";
const REPLACES: &str = "`up` would delete the cloud object. If that is not meant, change the program \
                        back. If nobody changed it, the state was changed: `stackmend log STATE` \
                        shows when.";
const DRIFT: &str = "Do not edit the state. A refresh records this, and the next `up` may then \
                     change the object back, also where another resource made the change. To keep \
                     it, first put it in the program, or have Pulumi ignore it.";
const MAY_EXIST: &str = "If it is new, do not edit the state. If the object exists in the cloud \
                         already, bring it in before any `up`: `stackmend log` shows whether the \
                         state once had it, `stackmend adopt STATE` with a preview looks for it, \
                         and `pulumi import` takes its id.";

/// A real change's hint, which must fit what the step would do.
pub fn fit_hint(finding: &mut Finding, step: &PreviewStep) {
    if !finding.is(&codes::REAL_CHANGE) {
        return;
    }
    if step.is_refresh {
        DRIFT.clone_into(&mut finding.hint);
    } else if step.destroys() && finding.path.is_some() {
        REPLACES.clone_into(&mut finding.hint);
    } else if step.destroys() {
        DESTROYS.clone_into(&mut finding.hint);
    } else if step.op == StepOp::Create {
        MAY_EXIST.clone_into(&mut finding.hint);
    }
}

/// A create is no change of the program's if it was cut short, and need be none if the state is empty.
pub fn doubt_create(finding: &mut Finding, step: &PreviewStep, state: &State) {
    if step.op != StepOp::Create || !finding.is(&codes::REAL_CHANGE) {
        return;
    }
    let mut pending = state.pending.iter().filter(|it| it.is_create());
    let doubt = if pending.any(|it| it.resource.urn == step.urn) {
        "Its create was interrupted, so it may exist."
    } else if state.resources.is_empty() {
        "The stack is new, or its state is lost."
    } else {
        return;
    };
    finding.message = finding
        .message
        .replace(codes::REAL_CHANGE.consequence, doubt);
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
    if step.op == StepOp::ImportReplacement {
        return Some(imported_over(step));
    }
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

/// The engine compares the `import` option with the stored id as text, so two spellings of one id count as two objects.
fn imported_over(step: &PreviewStep) -> Finding {
    let fact = "The program's `import` option has another id than the state. `up` would import \
                that object, and delete the stored one, which may be the same.";
    let hint = "Do not run `up`. If the resource was imported already, remove its `import` option.";
    let mut finding = Finding::new(&codes::FORCED_REPLACEMENT, fact).hinted(hint);
    finding.extra.is_unasked_loss = step.old.get("inputs") == step.new.get("inputs");
    finding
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
            .refreshing(&step.urn)
            .cured_by([Cure::recipe("clear-init-errors").on(&step.urn)]),
    )
}

/// Says what a provider's upgrade means for a diff that has no better explanation.
pub fn in_light_of_upgrade(finding: &mut Finding, step: &PreviewStep, upgrade: &Upgrade) {
    let is_any = |codes: &[&Code]| codes.iter().any(|code| finding.is(code));
    let is_unexplained = is_any(&[
        &codes::REAL_CHANGE,
        &codes::COMPUTED_VALUE,
        &codes::MASKED_BY_SECRET,
        &codes::NO_KNOWN_CAUSE,
    ]);
    let is_equal = finding.is(&codes::EQUAL_VALUES);
    let comes_with = format!("It comes with its provider's change {}.", upgrade.change);
    if (is_unexplained || is_equal) && step.destroys() && upgrade.may_break {
        let lead = if is_equal {
            "The program and the state agree on these values. "
        } else {
            ""
        };
        let fact = format!(
            "{lead}The replacement comes with its provider's change {}.",
            upgrade.change
        );
        finding.take_verdict(Finding::new(&codes::SUSPECT_REPLACEMENT, &fact));
        if is_equal {
            *finding = finding.clone().cured_by(later_schema_version(step));
        }
    } else if is_new_property(finding, step) {
        let fact = format!(
            "The provider's upgrade {} added this property.",
            upgrade.change
        );
        finding.take_verdict(Finding::new(&codes::PROVIDER_UPGRADE, &fact));
    } else if is_any(&NOT_THE_PROGRAMS) && !finding.is(&codes::STACK_REFERENCE) {
        finding.message += &format!(" {comes_with}");
    }
}

/// A migration that loses the stored values makes every one of them look new.
fn later_schema_version(step: &PreviewStep) -> Option<Cure> {
    let version = schema_version::of(&step.old)?;
    let label = format!(
        "If the migration from its stored schema version, {version}, is what loses them, skip it \
         with a later version. Rehearse that"
    );
    Some(Cure {
        is_last_resort: true,
        ..Cure::recipe("set-schema-version")
            .on(&step.urn)
            .labelled(label)
    })
}

fn is_new_property(finding: &Finding, step: &PreviewStep) -> bool {
    let path = finding
        .path
        .as_deref()
        .map(PropertyPath::parse)
        .unwrap_or_default();
    finding.is(&codes::COMPUTED_VALUE)
        && step.op == StepOp::Update
        && !step.is_refresh
        && step
            .old
            .get("outputs")
            .is_some_and(|outputs| outputs.at(&path).is_none())
}

/// A computed value in a step that has no other diff for it to follow.
pub fn lone_computed(finding: &mut Finding, step: &PreviewStep) {
    if is_new_property(finding, step) {
        let fact = "The program does not set this, and the state has no output for it. So the \
                    provider has a property that it lacked when it wrote the state, as after an upgrade.";
        finding.take_verdict(Finding::new(&codes::PROVIDER_UPGRADE, fact));
    } else if !step.is_refresh {
        finding.hint = "Nothing else changes, so the provider itself wants this, or one of its settings does. \
                        Look at those, and at its release notes."
            .to_owned();
        let path = PropertyPath::of(&["outputs"]).join(&PropertyPath::parse(
            finding.path.as_deref().unwrap_or_default(),
        ));
        finding.extra.inquiries.push(Inquiry::Value {
            urn: step.urn.clone(),
            path,
            declared: None,
        });
    }
}

/// The codes that show a diff not to be the program's doing.
const NOT_THE_PROGRAMS: [&Code; 8] = [
    &codes::OUTPUT_DIFFERS,
    &codes::OUTPUT_LOST,
    &codes::STALE_INPUT,
    &codes::EQUAL_VALUES,
    &codes::NEW_DEFAULT,
    &codes::LOST_AUTO_NAME,
    &codes::NEVER_READ,
    &codes::STACK_REFERENCE,
];

/// Marks a replacement for which the program is known to have given no reason.
pub fn warn_if_unasked(found: &mut [Finding], step: &PreviewStep) {
    let replacing: Vec<String> = step
        .diffs
        .iter()
        .filter(|diff| diff.replaces)
        .map(|diff| diff.path.to_string())
        .collect();
    let forces = |finding: &Finding| {
        replacing.is_empty()
            || finding
                .path
                .as_ref()
                .is_none_or(|path| replacing.contains(path))
    };
    let is_asked = |finding: &Finding| {
        [
            &codes::REAL_CHANGE,
            &codes::FORCED_REPLACEMENT,
            &codes::KNOCK_ON,
        ]
        .iter()
        .any(|code| finding.is(code))
    };
    if !step.destroys()
        || found
            .iter()
            .any(|finding| forces(finding) && is_asked(finding))
    {
        return;
    }
    for finding in found.iter_mut().filter(|finding| forces(finding)) {
        let is_output = finding
            .extra
            .inquiries
            .iter()
            .any(|it| matches!(it, Inquiry::Value { .. }));
        if is_output
            || finding.extra.is_unasked_loss
            || NOT_THE_PROGRAMS.iter().any(|code| finding.is(code))
        {
            finding.hint.insert_str(0, "Do not run `up`. ");
            finding.extra.is_unasked_loss = true;
        }
        finding.extra.is_unasked_loss |=
            finding.is(&codes::KNOWN_SYMPTOM) || finding.is(&codes::SUSPECT_REPLACEMENT);
    }
}

/// Equal values have one cause, however many there are. The new name that a replacement brings has none of its own.
pub fn join_equal_values(found: &mut Vec<Finding>) {
    let is_equal = |finding: &Finding| finding.is(&codes::EQUAL_VALUES);
    let Some(first) = found.iter().position(is_equal) else {
        return;
    };
    let paths = found
        .iter()
        .filter(|it| is_equal(it))
        .filter_map(|finding| Some(format!("`{}`", finding.path.as_ref()?)));
    let others = at_most(6, paths.skip(1));
    if !others.is_empty() {
        found[first].message += &format!(" It is the same with {}.", others.join(", "));
    }
    let kept = found.remove(first);
    let is_new_name =
        |finding: &Finding| finding.is(&codes::LOST_AUTO_NAME) && finding.cures.is_empty();
    found.retain(|finding| !is_equal(finding) && !is_new_name(finding));
    // Beside a change that is known, a provider may list more keys than differ.
    if !found.iter().any(|finding| finding.is(&codes::REAL_CHANGE)) {
        found.insert(0, kept);
    }
}

/// A diff between the state and the cloud.
pub fn of_refresh(step: &PreviewStep, path: &PropertyPath, cause: &Code) -> Finding {
    if *cause != codes::REAL_CHANGE {
        return Finding::new(cause, "");
    }
    let (input, read) = (
        side(&step.old, "inputs", path),
        side(&step.new, "outputs", path),
    );
    if input.is_some() && !differ(input, read) && differ(side(&step.old, "outputs", path), read) {
        let fact = "The cloud has what the stored input says. Only the stored output is wrong.";
        return Finding::new(&codes::OUTPUT_DIFFERS, fact).hinted(format!(
            "`{}` fixes it.",
            ShellCommand::pulumi_refresh(step.urn.as_str())
        ));
    }
    Finding::new(cause, "The cloud has another value than the state.")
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
            "The refresh did not find it in the cloud, and the program still declares it."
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
        _ if step.is_refresh => {
            "The cloud differs from the state, and the preview names no property."
        }
        _ if step.old.get("inputs").is_some() && step.new.get("inputs").is_some() => {
            return Finding::new(
                &codes::EQUAL_VALUES,
                "The preview names no property, and the inputs are the stored ones.",
            );
        }
        _ => return Finding::new(&codes::NO_KNOWN_CAUSE, "The preview names no property."),
    };
    let mut finding = Finding::new(&codes::REAL_CHANGE, fact);
    finding.extra.is_missed_by_refresh = (step.op == StepOp::Delete && step.is_refresh)
        || (step.op == StepOp::Create && was_refreshed);
    if step.op != StepOp::Create || was_refreshed {
        return finding;
    }
    let (kind, name) = (
        displayed_type(step.urn.type_token()),
        step.urn.name().to_owned(),
    );
    finding.asking(Inquiry::Lost {
        kind,
        name,
        urn: Some(step.urn.clone()),
    })
}
