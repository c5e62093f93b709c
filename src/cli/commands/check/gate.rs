//! The report of `check --gate`, short enough for a comment on a pull request.

use std::collections::HashSet;

use crate::check::finding::Finding;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::{findings, many};
use crate::command::{Places, ShellCommand, joined};
use crate::diagnose::screening::stop::{Screening, Stop, StopReason};
use crate::prose::Prose;
use crate::runs::step::StepOp;
use crate::state::urn::{Urn, displayed_type};
use crate::words::{at_most, count};
use crate::workflow::inspect::screening::GateReport;
use crate::workflow::report::Subject;

/// Of each reason, this many stops are explained. The rest are named.
const MOST_EXPLAINED: usize = 10;
const MOST_NAMED: usize = 30;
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
        Some(StopReason::PreviewIncomplete) => "stopped: the preview did not finish".to_owned(),
        Some(StopReason::StateError) => "stopped: the state has errors".to_owned(),
        Some(StopReason::RefreshLoses) => {
            "stopped: a refresh would drop what may well exist".to_owned()
        }
        Some(_) => format!(
            "stopped: `up` would delete or replace {}",
            count(standing.len(), "resource")
        ),
    }
}

pub fn report(doc: &mut Doc, subject: &Subject, gate: &GateReport) {
    let mut own = Doc::default();
    let name = gate.stack.as_ref().unwrap_or(&subject.name);
    own.heading(format!("{name}: {}", status(gate)));
    let standing: Vec<&Stop> = gate.screening.standing().collect();
    for alike in standing.chunk_by(|one, next| one.reason == next.reason) {
        of_one_reason(&mut own, alike);
    }
    many::fit_comment(&mut own);
    to_allow(&mut own, &gate.screening);
    what_passes(&mut own, gate);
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
            let holds = stop.holds.as_ref().map(|held| format!(" It holds {held}."));
            doc.labelled(
                0,
                Tone::Bad,
                stop.op.as_ref().map_or("error", StepOp::name),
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
        StopReason::HoldsData => stops.iter().map(|it| of_data(it).into()).collect(),
        _ => all()
            .map(|it| it.next_step.filled(SELECTED_STACK))
            .collect(),
    };
    if reason == StopReason::PreviewIncomplete && hints.is_empty() {
        hints.push("Run `pulumi preview --json` again, and read what it prints.".into());
    }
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
            doc.command(2, &ShellCommand::stackmend("refactor").arg("--run-preview"));
        }
        StopReason::UnaskedReplacement if tried.is_empty() => {
            doc.say(0, "Where the stack can be read, this looks for the cure:");
            doc.command(2, &ShellCommand::stackmend("repair").arg("--run-preview"));
        }
        _ => {}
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

fn what_passes(doc: &mut Doc, gate: &GateReport) {
    let Screening { stops, routine, .. } = &gate.screening;
    let allowed = stops.iter().filter(|stop| stop.is_allowed);
    let allowed = names(allowed.filter_map(|stop| stop.urn.as_ref()));
    doc.gap();
    if !allowed.is_empty() {
        doc.labelled(0, Tone::Warn, "allowed:", format!("{allowed}."));
    }
    if !routine.is_empty() {
        let text = format!(
            "deleted or replaced, with no data known to be lost: {}.",
            names(routine)
        );
        doc.labelled(0, Tone::Dim, "routine:", text);
    } else if stops.is_empty() {
        doc.say(0, "`up` would delete and replace nothing.");
    }
    if let Some(file) = &gate.facts_file {
        doc.say(0, format!("`{}` adds to what holds data.", file.display()));
    }
}

fn names<'u>(urns: impl IntoIterator<Item = &'u Urn>) -> String {
    let quoted = urns.into_iter().map(|urn| {
        let kind = urn.type_token().rsplit(':').next().unwrap_or_default();
        format!("`{}` (`{kind}`)", urn.name())
    });
    at_most(MOST_NAMED, quoted).join(", ")
}
