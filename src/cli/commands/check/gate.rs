//! The report of `check --gate`, short enough for a comment on a pull request.

use std::collections::{BTreeSet, HashSet};

use super::passes::{self, MOST_NAMED, names};
use crate::check::finding::Finding;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::{findings, many};
use crate::command::{Places, ShellCommand, joined};
use crate::diagnose::screening::stop::{Screening, Stop, StopReason};
use crate::json::literal;
use crate::prose::Prose;
use crate::runs::step::StepOp;
use crate::state::glob::Glob;
use crate::state::urn::{Urn, displayed_type};
use crate::words::count;
use crate::workflow::inspect::screening::GateReport;
use crate::workflow::report::Subject;

/// Of each reason, this many stops are explained. The rest are named.
const MOST_EXPLAINED: usize = 10;
const MOST_FINDINGS: usize = 3;
/// A gate that has no state runs in the project's folder.
const SELECTED_STACK: Places<'_> = Places {
    state: Some(&[]),
    name: None,
    urn: None,
};

pub fn status(gate: &GateReport) -> String {
    let standing: Vec<&Stop> = gate.screening.standing().collect();
    match standing.first().map(|worst| worst.reason) {
        None if gate.screening.stops.is_empty() => "passed".to_owned(),
        None => format!("passed, with {} allowed", gate.screening.stops.len()),
        Some(StopReason::PreviewIncomplete) => {
            "stopped: the preview did not finish, or cannot be judged".to_owned()
        }
        Some(StopReason::StateError) => "stopped: the state has errors".to_owned(),
        Some(StopReason::RefreshLoses) => {
            "stopped: a refresh would drop what may well exist".to_owned()
        }
        Some(_) => {
            let goes = |stop: &&&Stop| matches!(stop.op, Some(StepOp::Delete | StepOp::Replace));
            let deed = match standing.iter().filter(goes).count() {
                0 => "change",
                going if going == standing.len() => "delete or replace",
                _ => "delete, replace or change",
            };
            format!(
                "stopped: `up` would {deed} {}",
                count(standing.len(), "resource")
            )
        }
    }
}

pub fn report(doc: &mut Doc, subject: &Subject, gate: &GateReport, explains: bool) {
    let mut own = Doc::default();
    let name = gate.stack.as_ref().unwrap_or(&subject.name);
    own.heading(format!("{name}: {}", status(gate)));
    let standing: Vec<&Stop> = gate.screening.standing().collect();
    for alike in standing.chunk_by(|one, next| one.reason == next.reason) {
        of_one_reason(&mut own, alike);
    }
    if explains {
        passes::each(&mut own, &gate.screening);
    }
    many::fit_comment(&mut own);
    to_allow(&mut own, &gate.screening);
    passes::summary(&mut own, gate);
    for warning in &gate.warnings {
        own.gap();
        own.warning(0, warning);
    }
    doc.append(own);
}

fn of_one_reason(doc: &mut Doc, stops: &[&Stop]) {
    let (explained, rest) = stops.split_at(stops.len().min(MOST_EXPLAINED));
    for stop in explained {
        doc.gap();
        explain(doc, stop);
    }
    if !rest.is_empty() {
        doc.gap();
        doc.labelled(
            0,
            Tone::Bad,
            &format!("and {} more:", rest.len()),
            format!(
                "{}. --json has each.",
                names(rest.iter().filter_map(|stop| stop.urn.as_ref()))
            ),
        );
    }
    doc.gap();
    ways_out(doc, explained);
}

fn explain(doc: &mut Doc, stop: &Stop) {
    match &stop.urn {
        None => doc.say(0, &stop.why),
        Some(urn) => {
            let place = stop
                .source_position
                .as_ref()
                .map(|position| format!(", at `{position}`"));
            let holds = match (&stop.holds, stop.reason) {
                (Some(held), _) => Some(format!(" It holds {held}.")),
                (None, StopReason::UnknownLoss) => {
                    Some(" Nothing is known of what its type holds.".to_owned())
                }
                (None, _) => None,
            };
            doc.labelled(
                0,
                Tone::Bad,
                match &stop.op {
                    Some(op) => op.name(),
                    None if stop.reason == StopReason::PreviewIncomplete => "unjudged",
                    None => "error",
                },
                format!(
                    "`{}` (`{}`){}.{} {}",
                    urn.name(),
                    displayed_type(urn.type_token()),
                    place.unwrap_or_default(),
                    holds.unwrap_or_default(),
                    stop.why
                ),
            );
        }
    }
    for finding in stop.findings.iter().take(MOST_FINDINGS) {
        let extra = &finding.extra;
        if stop.reason == StopReason::PreviewIncomplete {
            doc.labelled(2, Tone::Bad, "error:", about(finding));
        } else if stop.reason != StopReason::LikelyRename && extra.old.is_some() {
            findings::diff(doc, finding);
        }
    }
    if let (Some(alias), [new]) = (&stop.alias, stop.renamed_to.as_slice()) {
        doc.say(2, format!("To keep it, give `{}` this option:", new.name()));
        doc.code(4, alias);
    } else if let (Some(old), [new]) = (&stop.urn, stop.renamed_to.as_slice())
        && stop.is_alias_enough
    {
        doc.say(
            2,
            format!(
                "To keep it, put this URN in the `aliases` of `{}`:",
                new.name()
            ),
        );
        doc.code(4, old);
    }
}

fn about(finding: &Finding) -> String {
    match &finding.urn {
        Some(urn) => format!("`{}`: {}", Urn::new(urn.as_str()).name(), finding.message),
        None => finding.message.clone(),
    }
}

/// What avoids the loss, once for stops of one reason.
fn ways_out(doc: &mut Doc, stops: &[&Stop]) {
    let Some(reason) = stops.first().map(|stop| stop.reason) else {
        return;
    };
    let all = || stops.iter().flat_map(|stop| &stop.findings);
    let mut hints: Vec<Prose> = match reason {
        StopReason::LikelyRename => vec![of_renames(stops).into()],
        StopReason::UnknownLoss => return settling(doc, stops),
        _ => stops
            .iter()
            .flat_map(|stop| own_hints(stop))
            .map(|it| it.filled(SELECTED_STACK))
            .collect(),
    };
    let mut said = HashSet::new();
    hints.retain(|hint| said.insert(hint.clone()));
    for hint in hints.into_iter().take(MOST_FINDINGS) {
        doc.hint(0, hint);
    }
    let mut commands = HashSet::new();
    let tried: Vec<_> = all()
        .filter_map(|finding| finding.offers.first())
        .filter(|offer| offer.is_planned && commands.insert(&offer.args))
        .collect();
    for offer in &tried {
        doc.command(2, &offer.dry_run());
    }
    match reason {
        StopReason::LikelyRename if tried.is_empty() => {
            let refactor = ShellCommand::stackmend("refactor").arg("--run-preview");
            // What the files could not pair has changed its type, and its provider must read it.
            let is_paired = stops.iter().all(|stop| !stop.renamed_to.is_empty());
            doc.command(
                2,
                &if is_paired {
                    refactor
                } else {
                    refactor.arg("--ask")
                },
            );
        }
        StopReason::UnaskedReplacement if tried.is_empty() => {
            doc.say(0, "Where the stack can be read, this looks for the cure:");
            doc.command(2, &ShellCommand::stackmend("repair").arg("--run-preview"));
        }
        _ => {}
    }
}

/// Of a stop that undoes another, only that finding says what to do.
fn own_hints(stop: &Stop) -> Vec<Prose> {
    let most = if stop.reason == StopReason::UndoesAnother {
        1
    } else {
        usize::MAX
    };
    match &stop.hint {
        Some(hint) => vec![hint.clone()],
        None if stop.reason == StopReason::HoldsData => vec![of_data(stop).into()],
        None if stop.reason == StopReason::RiskyUpdate => {
            vec!["Keep it in the program for as long as that data is needed.".into()]
        }
        None => stop
            .findings
            .iter()
            .take(most)
            .map(|it| it.next_step.clone())
            .collect(),
    }
}

fn settling(doc: &mut Doc, stops: &[&Stop]) {
    doc.hint(0, "Settle each type once, in `stackmend.yaml` beside Pulumi.yaml. If it does hold something, say what, in place of `nothing`:");
    doc.code(2, &"version: 1");
    doc.code(2, &"types:");
    let tokens = stops
        .iter()
        .filter_map(|stop| Some(stop.urn.as_ref()?.type_token()));
    for token in tokens.collect::<BTreeSet<_>>() {
        doc.code(
            2,
            &format!(
                "  - {{type: {}, holds: nothing}}",
                literal(&Glob::escape(token))
            ),
        );
    }
}

fn of_renames(stops: &[&Stop]) -> &'static str {
    if stops.iter().all(|stop| stop.is_alias_enough) {
        "Or leave the program as it is, and make the state follow just before `up`:"
    } else if stops.iter().all(|stop| stop.renamed_to.len() < 2) {
        "Make the state follow the program before `up`, since an alias cannot do all of that:"
    } else {
        "Make the state follow the program before `up`. With `--aliases LANGUAGE`, this prints options \
         that need no state edit; `--map OLD=NEW` settles a doubt:"
    }
}

fn of_data(stop: &Stop) -> &'static str {
    if stop.op == Some(StepOp::Delete) {
        "To keep an object that leaves the program, deploy `retainOnDelete` for it first. If it was \
         only renamed, give the new resource `aliases`."
    } else {
        "A replacement starts empty. Take the change back, or copy the data out first."
    }
}

fn to_allow(doc: &mut Doc, screening: &Screening) {
    if screening
        .standing()
        .any(|stop| stop.reason == StopReason::PreviewIncomplete)
    {
        return;
    }
    let targets: Vec<String> = screening
        .standing()
        .filter(|stop| stop.can_be_allowed())
        .filter_map(|stop| stop.urn.as_ref())
        .take(MOST_NAMED)
        .flat_map(|urn| match screening.target_for(urn) {
            target if target.starts_with('-') => vec![format!("--allow={target}")],
            target => vec!["--allow".to_owned(), target],
        })
        .collect();
    if !targets.is_empty() {
        doc.gap();
        doc.say(0, "What a reviewer accepts passes with its flag:");
        doc.code(2, &joined(&targets));
    }
}
