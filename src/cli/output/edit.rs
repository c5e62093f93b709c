//! The parts of an edit as people read them: its plan, its proofs, and how it ended.

use std::collections::HashSet;

use super::doc::{Doc, Tone};
use super::{changes, findings};
use crate::check::cure::Proof;
use crate::grouping::grouped;
use crate::prose::prose;
use crate::runs::effect::{Effect, Outcome, PreviewItem};
use crate::state::sst::SstCheckout;
use crate::words::{at_most, count};
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::{
    EditReport, RunOutcome, RunReport, WriteRecord, Written,
};
use crate::workflow::write::trial::Trial;

/// "3 changes to 2 resources", or "no changes".
pub fn tally(changes: usize, resources: usize) -> String {
    match (changes, resources) {
        (0, _) => "no changes".to_owned(),
        (_, 0) => count(changes, "change"),
        _ => format!(
            "{} to {}",
            count(changes, "change"),
            count(resources, "resource")
        ),
    }
}

/// With a `limit`, only that many resources of each shape of change are listed.
pub fn plan_and_warnings(doc: &mut Doc, report: &EditReport, limit: Option<usize>) {
    let Some(plan) = &report.plan else { return };
    doc.gap();
    changes::list(doc, &plan.changes, limit);
    summary_and_warnings(doc, report);
}

/// All of a plan but the list of its changes.
pub fn summary_and_warnings(doc: &mut Doc, report: &EditReport) {
    let Some(plan) = &report.plan else { return };
    doc.gap();
    doc.labelled(
        0,
        Tone::Strong,
        "Plan:",
        format!("{}.", tally(plan.changes.len(), plan.changed_resources)),
    );
    remarks_and_warnings(doc, report);
}

pub fn remarks_and_warnings(doc: &mut Doc, report: &EditReport) {
    let Some(plan) = &report.plan else { return };
    let mut told = HashSet::new();
    for run in &plan.recipes {
        remarks(
            doc,
            run,
            told.insert((&run.name, run.outcome == RunOutcome::Changed)),
        );
    }
    if let Some(warning) = plan.warning() {
        doc.gap();
        doc.warning(0, &warning);
    }
    for (title, found) in [
        ("The edit would bring:", &plan.introduced),
        ("Still there after the edit:", &plan.remaining),
    ] {
        if !found.is_empty() {
            doc.heading(title);
            findings::list(doc, found);
        }
    }
    for warning in &report.warnings {
        doc.gap();
        doc.warning(0, warning);
    }
}

/// What one run has to say. With `in_full`, also its recipe's risk and lasting fix.
pub fn remarks(doc: &mut Doc, run: &RunReport, in_full: bool) {
    let about = &run.about;
    let mut own = Doc::default();
    match run.outcome {
        RunOutcome::Changed => {}
        // A command's own run has a note that says why.
        RunOutcome::NoMatch if !run.notes.is_empty() && run.is_of_command => {}
        RunOutcome::NoMatch => own.say(2, "Nothing to change: no resource matched."),
        RunOutcome::Unchanged if about.is_advice() => own.say(
            2,
            "Nothing to change: this is advice, and the state is healthy.",
        ),
        RunOutcome::Unchanged if about.inline => own.say(
            2,
            "Nothing to change: the path selects nothing, or the edit is made already. `stackmend \
             show` lists a resource's paths.",
        ),
        RunOutcome::Unchanged => own.say(
            2,
            "Nothing to change: what matched has nothing that this recipe would edit. If the \
             fault is still there, this is not its cure, or a parameter is wrong or missing; \
             `check --preview` gives those that it can.",
        ),
    }
    for note in at_most(10, run.notes.iter().cloned()) {
        own.say(2, note);
    }
    for warning in at_most(10, run.warnings.iter().cloned()) {
        own.warning(2, &warning);
    }
    let has_acted = run.outcome == RunOutcome::Changed
        || (run.outcome == RunOutcome::Unchanged && about.is_advice());
    if in_full && has_acted {
        own.paragraphs(2, Tone::Warn, "risk:", &about.risk);
        own.paragraphs(2, Tone::Note, "advice:", &about.advice);
    }
    if !own.is_empty() {
        doc.gap();
        doc.labelled(0, Tone::Strong, &format!("{}:", run.name), &about.summary);
        doc.0.extend(own.0);
    }
}

/// What was done to prove the edit ahead of its write.
pub fn proofs(doc: &mut Doc, report: &EditReport) {
    if let Some(tried) = &report.trial {
        trial(doc, tried);
    }
    effect(doc, "Rehearsal:", report.rehearsal.as_ref());
}

fn trial(doc: &mut Doc, trial: &Trial) {
    doc.gap();
    let answered = count(trial.answered, "resource");
    let summary = format!("the providers answered for {answered}.");
    doc.labelled(0, Tone::Strong, "Trial:", summary);
    for alike in grouped(&trial.remarks, |it| (it.code, &it.message)) {
        let (tone, label) = match alike[0].code {
            code if code.is_harm() => (Tone::Bad, "harm:"),
            code if code.is_warning() => (Tone::Warn, "warning:"),
            _ => (Tone::Note, "note:"),
        };
        let names = at_most(5, alike.iter().map(|it| it.urn.name().to_owned())).join(", ");
        doc.labelled(2, tone, label, format!("{names}: {}", alike[0].message));
    }
    let meaning = match trial.proof {
        Proof::Planned | Proof::Checked => "The providers do not bear the edit out.",
        proof => proof.meaning(),
    };
    let proof = format!("{}. {meaning}", trial.proof.name());
    doc.labelled(2, Tone::Strong, "proof:", proof);
}

/// What a rehearsal or a verification showed, if there was one.
pub fn effect(doc: &mut Doc, title: &str, effect: Option<&Effect>) {
    let Some(effect) = effect else { return };
    let groups = [
        ("cured", Tone::Good, &effect.cured),
        ("remaining", Tone::Plain, &effect.remaining),
        ("new", Tone::Bad, &effect.new),
    ];
    let counts = groups.map(|(name, _, items)| format!("{} {name}", items.len()));
    // An edit need not be meant to cure a diff.
    let counts = &counts[usize::from(effect.cured.is_empty())..];
    doc.gap();
    doc.labelled(
        0,
        Tone::Strong,
        title,
        format!("of the preview's diffs, {}.", counts.join(", ")),
    );
    let describe = |item: &PreviewItem| {
        format!(
            "{} {} {}",
            item.op.name(),
            item.urn.label(),
            item.path.as_deref().unwrap_or_default()
        )
    };
    for (name, tone, items) in groups {
        for line in at_most(20, items.iter().map(describe)) {
            doc.line(2, [(tone, format!("{name:10}{}", line.trim_end()))]);
        }
    }
    let losses: HashSet<_> = effect
        .remaining
        .iter()
        .filter(|item| item.destroys)
        .map(|item| &item.urn)
        .collect();
    if !losses.is_empty() {
        let losses = count(losses.len(), "resource");
        doc.warning(
            2,
            prose!(
                "`up` would still delete or replace {}. `stackmend check --run-preview` tells why.",
                losses
            ),
        );
    }
    match effect.outcome {
        Outcome::Mended => doc.say(2, "The preview failed before the edit, and now succeeds."),
        Outcome::StillFails => doc.say(2, "The preview still fails, as it did before the edit."),
        Outcome::Ran | Outcome::Broke | Outcome::Unproven => {}
    }
    if effect.is_baseline_partial && !effect.remaining.is_empty() {
        doc.say(
            2,
            "Where the first preview did not get to, only a diff of what the edit changed can \
             count as new. Read the remaining ones before `up`.",
        );
    }
}

/// Where the result and the backup are, and how to import it.
pub fn written(doc: &mut Doc, write: &Written) {
    done(doc, write);
    backups(doc, &write.record);
    next_steps(doc, write);
}

pub fn written_and_way_back(doc: &mut Doc, write: &Written) {
    written(doc, write);
    doc.say(0, "To go back:");
    doc.command(2, &write.way_back);
}

pub fn done(doc: &mut Doc, write: &Written) {
    let done = match &write.place {
        Place::File(path) if SstCheckout::at(path).is_some() => {
            "Wrote the checkpoint. SST pushes it when this command succeeds.".to_owned()
        }
        Place::File(path) => format!("Wrote {}.", path.display()),
        Place::Pipe => "Wrote the state to standard output.".to_owned(),
        Place::Stack => format!("Imported into {}, and read it back.", write.name),
    };
    doc.gap();
    doc.labelled(0, Tone::Good, "Done:", done);
}

pub fn next_steps(doc: &mut Doc, write: &Written) {
    if let Some(import) = &write.import {
        doc.say(0, "Import it, then preview:");
        doc.command(2, import);
    } else if write.refresh.is_some() {
        doc.say(0, "Then read the adopted resources from the cloud:");
    }
    if let Some(refresh) = &write.refresh {
        doc.command(2, refresh);
    }
}

pub fn backups(doc: &mut Doc, record: &WriteRecord) {
    for backup in &record.backups {
        doc.labelled(0, Tone::Plain, "Backup:", backup.display().to_string());
    }
    for warning in &record.warnings {
        doc.warning(0, warning);
    }
}
