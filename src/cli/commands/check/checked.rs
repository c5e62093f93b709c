//! The report of `check`: the findings by their source, and the result with its next step.

use std::path::Path;

use serde::Serialize;

use super::{evidence, gate};
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::cli::args::DiagnosisArgs;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::view::{Exit, View, introduce};
use crate::cli::output::{dialect, findings, mapping};
use crate::prose::{Prose, prose};
use crate::words::count;
use crate::workflow::inspect::check_report::CheckReport;
use crate::workflow::report::{Body, Subject};
use crate::workflow::warning::Warning;

/// The findings, with what the command line adds to their meaning.
#[derive(Serialize)]
pub struct Checked<'a> {
    #[serde(flatten)]
    pub report: CheckReport,
    #[serde(skip)]
    pub given: &'a DiagnosisArgs,
    #[serde(skip)]
    pub is_strict: bool,
    #[serde(skip)]
    pub explains: bool,
}

impl Body for Checked<'_> {
    fn findings(&self) -> Vec<&Finding> {
        match &self.report.evidence {
            Some(handover) => handover.findings.iter().collect(),
            None => self.report.findings(),
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        self.report.warnings()
    }
}

impl View for Checked<'_> {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        let report = &self.report;
        if !report.is_complete {
            return;
        }
        if let Some(screened) = &report.gate {
            return gate::report(doc, subject, screened, self.explains);
        }
        if let Some(overview) = &report.overview {
            introduce(doc, subject, overview);
        }
        match &report.evidence {
            Some(handover) => evidence::whole(doc, handover),
            None => self.diagnosis(doc, subject),
        }
    }

    fn exit(&self) -> Exit {
        let fails = match &self.report.gate {
            Some(screened) => !screened.passed,
            None => self.has_faults() || self.report.has_unexplained_failure(),
        };
        if fails { Exit::Found } else { Exit::Done }
    }

    fn status(&self) -> String {
        if let Some(screened) = &self.report.gate {
            return gate::status(screened);
        }
        let tally = findings::tally(&self.findings());
        match self.report.closed_secrets {
            None | Some(0) => tally,
            Some(closed) => format!("{tally}; {} not checked", count(closed, "secret")),
        }
    }
}

impl Checked<'_> {
    fn diagnosis(&self, doc: &mut Doc, subject: &Subject) {
        let report = &self.report;
        if let Some(form) = report
            .foreign_form
            .filter(|_| dialect::sst_stage().is_none())
        {
            let convert = subject.command("apply").flag("-o", "export.json");
            doc.say(
                0,
                prose!(
                    "This file is {}, which import does not read. {} converts it.",
                    form,
                    convert
                ),
            );
        }
        findings::list(doc, &report.diagnosis.of_state);
        findings::list(doc, &report.shared_objects);
        of_log(doc, report);
        if let Some(preview) = &report.preview {
            match preview.changes {
                Some(changes) if !preview.errors.is_empty() => doc.heading(format!(
                    "The preview failed after {}, and may leave others out",
                    count(changes, "change")
                )),
                Some(changes) => {
                    doc.heading(format!("The preview has {}", count(changes, "change")))
                }
                None => doc.heading("The preview failed"),
            }
            mapping::among_findings(doc, &preview.mapping, &report.diagnosis.of_preview);
        }
        of_providers(doc, report);
        findings::shared(doc, &self.findings(), &report.shared_offers);
        for warning in self.warnings() {
            doc.gap();
            doc.warning(0, &warning);
        }
        let tone = if self.exit() == Exit::Done {
            Tone::Good
        } else {
            Tone::Bad
        };
        doc.gap();
        doc.labelled(
            0,
            tone,
            "Result:",
            prose!("{}.{}", self.status(), self.next_step(subject)),
        );
    }

    pub fn has_faults(&self) -> bool {
        // The state in such a file is as sound as any, so that is only a note.
        let is_marked = self
            .findings()
            .iter()
            .any(|it| it.is(&codes::BYTE_ORDER_MARK));
        self.report.has(Severity::Error)
            || (self.is_strict && (self.report.has(Severity::Warning) || is_marked))
    }

    fn next_step(&self, subject: &Subject) -> Prose {
        let diagnosis = self.given;
        let mut repair = subject
            .command("repair")
            .path_flag("--preview", diagnosis.preview.as_deref())
            .path_flag(
                "--log",
                diagnosis
                    .log
                    .as_deref()
                    .filter(|path| *path != Path::new("-")),
            );
        if diagnosis.run_preview {
            repair = repair.arg("--run-preview");
        }
        if diagnosis.ask {
            repair = repair.arg("--ask");
        }
        if self.report.foreign_form.is_some() {
            repair = repair.flag("-o", "export.json");
        }
        let findings = self.findings();
        let has_cures = findings
            .iter()
            .any(|finding| !finding.cures.is_empty() || !finding.offers.is_empty());
        let worst = findings.iter().map(|it| it.verdict().danger).min();
        let caution = match worst.unwrap_or_default() {
            Danger::RefreshDrops => "Do not refresh as things are",
            Danger::UnaskedLoss | Danger::Undoes => "Do not run `up` as things are",
            _ if self.report.has(Severity::Error) && self.report.is_live => {
                "Repair the state before the next `up`"
            }
            _ if self.report.has(Severity::Error) => "Do not import it as it is",
            _ if self.report.has_unexplained_failure() => "The cause of the failure is not known",
            Danger::Loss | Danger::RiskyUpdate | Danger::None => "",
        };
        match (caution, has_cures) {
            ("", false) => Prose::default(),
            ("", true) => prose!(" {} guides you through the repairs.", repair),
            (_, false) => prose!(" {}.", caution),
            (_, true) => prose!(" {}; {} guides you through the repairs.", caution, repair),
        }
    }
}

fn of_log(doc: &mut Doc, report: &CheckReport) {
    let found = report.has_log.then_some(&*report.diagnosis.of_log);
    let problems = count(found.map_or(0, <[Finding]>::len), "problem");
    match (&report.last_run, found) {
        (Some(last), None) => doc.heading(format!(
            "The last run, `{}` at {}, did not fail",
            last.command, last.time
        )),
        (Some(last), Some(_)) => doc.heading(format!(
            "`{}` failed at {}, with {problems}",
            last.command, last.time
        )),
        (None, Some([])) if report.is_failure_over => {
            doc.heading("The log has a failed run, and a later one that succeeded")
        }
        (None, Some([])) if report.preview.is_some() => {
            doc.heading("The log adds nothing to the preview")
        }
        (None, Some(_)) => doc.heading(format!("The log shows {problems}")),
        (None, None) => {}
    }
    if report.has_later_success {
        doc.say(0, "A later run succeeded, and does not show that it came to what failed. It may have had `--target`; a preview tells.");
    }
    if let Some(caveat) = report.last_run.as_ref().and_then(|last| last.caveat()) {
        doc.say(0, caveat);
    }
    findings::list(doc, found.unwrap_or_default());
}

fn of_providers(doc: &mut Doc, report: &CheckReport) {
    let Some(asked) = &report.asked else { return };
    doc.heading(asked.sentence());
    findings::list(doc, &report.diagnosis.of_providers);
}
