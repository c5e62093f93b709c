//! The order of an edit's report, for one state and for several.

use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::edit::{effect, plan_and_warnings, proofs, tally, written_and_way_back};
use crate::cli::output::many_edits;
use crate::cli::output::view::{Exit, Part, View, introduce};
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::write::edit_report::{EditReport, Progress};
use crate::workflow::write::once::ledger::OnceStatus;

impl View for EditReport {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        if let Some(overview) = &self.overview {
            introduce(doc, subject, overview);
        }
        records(doc, self);
        plan_and_warnings(doc, self, None);
        proofs(doc, self);
        if !matches!(self.progress, Progress::NotLoaded | Progress::Loaded) {
            doc.gap();
        }
    }

    fn closing(&self, doc: &mut Doc, _: &Subject) {
        closing(doc, self, false);
    }

    /// Only `--expect-no-changes` ends at the plan without an error.
    fn exit(&self) -> Exit {
        match self.progress {
            Progress::Loaded if !self.changes().is_empty() => Exit::Found,
            _ => Exit::Done,
        }
    }

    fn status(&self) -> String {
        let mut parts = Vec::new();
        if let Some(plan) = &self.plan {
            let written = if self.written().is_some() {
                ", written"
            } else {
                ""
            };
            parts.push(tally(plan.changes.len(), plan.changed_resources) + written);
        }
        for (status, word) in [
            (OnceStatus::Pending, "pending"),
            (OnceStatus::Recorded, "recorded"),
        ] {
            let names = self.recipes_that_are(status);
            if !names.is_empty() {
                parts.push(format!("{word}: {}", names.join(", ")));
            }
        }
        if self.skipped {
            parts.push("done already".to_owned());
        }
        parts.join("; ")
    }

    fn together(reports: &[Report<Self>], part: Part) -> Doc {
        many_edits::together(reports, part)
    }

    fn last_words(reports: &[Report<Self>]) -> Doc {
        let mut doc = Doc::default();
        if let Some(report) = reports
            .iter()
            .find(|report| matches!(report.body.progress, Progress::DryRun))
        {
            doc.labelled(0, Tone::Note, "Dry run:", "nothing was written.");
            plan_guard(&mut doc, &report.body);
        }
        doc
    }
}

/// How an edit ended. With `has_saved`, the run wrote a recipe, whatever became of the state.
pub fn closing(doc: &mut Doc, report: &EditReport, has_saved: bool) {
    effect(doc, "Verification:", report.verification.as_ref());
    let recorded = report.recipes_that_are(OnceStatus::Recorded);
    match &report.progress {
        Progress::NothingToWrite if recorded.is_empty() => doc.say(0, "Nothing was written."),
        Progress::NothingToWrite if report.plan.is_none() => {
            doc.say(0, "No recipe was run, and the state is as it was.")
        }
        Progress::NothingToWrite => doc.say(0, "The state needed no change."),
        Progress::DryRun => {
            let guard = report
                .sha256
                .as_ref()
                .filter(|_| report.is_guardable)
                .map(|hash| format!(" The input's SHA-256 is {hash}."));
            let what = if has_saved { "no state" } else { "nothing" };
            doc.labelled(
                0,
                Tone::Note,
                "Dry run:",
                format!("{what} was written.{}", guard.unwrap_or_default()),
            );
            plan_guard(doc, report);
        }
        Progress::Written(write) => written_and_way_back(doc, write),
        Progress::NotLoaded
        | Progress::Loaded
        | Progress::Allowed
        | Progress::RolledBack { .. } => {}
    }
    if !recorded.is_empty() {
        doc.labelled(0, Tone::Good, "Recorded on the stack:", recorded.join(", "));
    }
}

fn plan_guard(doc: &mut Doc, report: &EditReport) {
    if let Some(hash) = report.plan_hash.as_ref().filter(|_| report.is_guardable) {
        doc.say(
            0,
            "To run exactly this plan, put this in place of --dry-run:",
        );
        doc.code(2, &format!("--expect-plan {hash}"));
    }
}

/// What earlier runs have done, and what is left.
fn records(doc: &mut Doc, report: &EditReport) {
    if report.skipped && report.once.is_empty() {
        doc.say(
            0,
            "Done already: an earlier run of this plan made the state what it is.",
        );
    }
    for entry in &report.once {
        match &entry.time {
            Some(time) => doc.line(2, [(Tone::Dim, format!("done     {}  {time}", entry.name))]),
            None => doc.line(2, [(Tone::Warn, format!("pending  {}", entry.name))]),
        }
    }
}

/// The opening of a command that runs no recipe, and so has its own word for a plan without changes.
pub fn opening_or(
    doc: &mut Doc,
    report: &EditReport,
    subject: &Subject,
    without_changes: &'static str,
) {
    match &report.overview {
        Some(overview) if report.plan.is_some() && report.changes().is_empty() => {
            introduce(doc, subject, overview);
            doc.gap();
            doc.say(0, without_changes);
        }
        _ => report.opening(doc, subject),
    }
}
