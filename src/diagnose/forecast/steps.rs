//! The order of an upgrade's steps. Until its first `up`, Pulumi refreshes and deletes with the version that the state names.

use serde::Serialize;

use super::prediction::{OldVersion, WayStep};
use super::verdicts::UpgradeCause;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::command::ShellCommand;
use crate::prose::{Prose, prose};
use crate::words::at_most;

pub type Advised<'a> = (&'a UpgradeCause, &'a Finding);

#[derive(Default, Serialize)]
pub struct UpgradeStep {
    pub text: Prose,
    /// What the program must change, each as a sentence.
    pub changes: Vec<String>,
    pub commands: Vec<ShellCommand>,
}

/// Each cause stands with its finding, which has the commands. `choice` names the other version, and `gate` is the check of a preview.
pub fn steps(causes: &[Advised<'_>], choice: &str, gate: &ShellCommand) -> Vec<UpgradeStep> {
    let step = |text: Prose| UpgradeStep {
        text,
        ..UpgradeStep::default()
    };
    let (dropped, open): (Vec<&UpgradeCause>, Vec<&UpgradeCause>) = causes
        .iter()
        .filter(|(cause, finding)| finding.severity == Severity::Error && !has_way(cause, finding))
        .map(|(cause, _)| *cause)
        .partition(|it| it.verdict.is(&codes::UPGRADE_DROPS_TYPE));
    let mut steps = Vec::new();
    if !open.is_empty() {
        steps.push(step(prose!(
            "Settle what has no tried cure, before all else: {}.",
            names(&open)
        )));
    }
    if !dropped.is_empty() {
        steps.push(step(prose!("With today's version, take {} out of the program, and run `pulumi up`. That deletes the object, unless an earlier `up` gave it `retainOnDelete`.", names(&dropped))));
    }
    steps.extend(editing(
        causes,
        true,
        "Edit the state. Both versions take the result:",
    ));
    let change = |(cause, _): &Advised<'_>| {
        Some(format!(
            "For {}, {}.",
            names(&[cause]),
            cause.change.as_ref()?
        ))
    };
    steps.push(UpgradeStep {
        changes: causes.iter().filter_map(change).collect(),
        ..step(prose!("Change the program to {}.", choice.to_owned()))
    });
    steps.extend(editing(
        causes,
        false,
        "Edit the state. From then until `up`, run no refresh or destroy, and no older program; `stackmend undo` is the way back:",
    ));
    steps.push(UpgradeStep {
        commands: vec![gate.clone(), ShellCommand::pulumi(&["up"])],
        ..step("See that the preview loses nothing, and deploy:".into())
    });
    steps
}

/// A state edit counts once it has a command. What follows from a replacement goes with that.
fn has_way(cause: &UpgradeCause, finding: &Finding) -> bool {
    match cause.step {
        Some(WayStep::State(..)) => !finding.offers.is_empty(),
        Some(_) => true,
        None => cause.follows,
    }
}

fn editing(causes: &[Advised<'_>], is_early: bool, text: &'static str) -> Option<UpgradeStep> {
    let is_now = |(cause, _): &&Advised<'_>| matches!(cause.step, Some(WayStep::State(_, old)) if (old == OldVersion::Takes) == is_early);
    let offers = causes
        .iter()
        .filter(is_now)
        .filter_map(|(_, finding)| finding.offers.first());
    let commands: Vec<ShellCommand> = offers.map(|offer| offer.command()).collect();
    (!commands.is_empty()).then(|| UpgradeStep {
        text: text.into(),
        changes: Vec::new(),
        commands,
    })
}

fn names(causes: &[&UpgradeCause]) -> String {
    let urns = causes.iter().flat_map(|cause| &cause.verdict.urns);
    let names = urns.map(|urn| format!("`{}`", urn.name()));
    at_most(12, names).join(", ")
}
