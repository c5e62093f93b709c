//! Running `apply` over its states, with progress, one question, and one report.

use crate::cli::output::doc::Doc;
use crate::cli::output::printer::Printer;
use crate::cli::output::view::{Exit, Part, exit_of};
use crate::cli::terminal;
use crate::command::joined;
use crate::error::Result;
use crate::interrupt::Deferral;
use crate::words::count;
use crate::workflow::apply::{ApplyRequest, Mode};
use crate::workflow::batch::{Job, hold_to_review};
use crate::workflow::context::Context;
use crate::workflow::edit_report::EditReport;
use crate::workflow::report::{Body, Report};
use crate::workflow::source::StateSource;
use crate::workflow::write::Consent;

pub struct Batch<'a> {
    pub context: Context<'a>,
    pub printer: Printer,
    pub request: &'a ApplyRequest<'a>,
    pub sources: &'a [StateSource],
    pub jobs: u8,
    pub yes: bool,
    pub verify: bool,
}

impl Batch<'_> {
    /// For imports that someone may be asked about.
    pub fn show_then_write(&self) -> Result<Exit> {
        let jobs = self.stage_all();
        let plans: Vec<_> = jobs.iter().map(|job| job.report.clone()).collect();
        let waiting: Vec<&Job> = jobs.iter().filter(|job| job.is_waiting()).collect();
        let what = match waiting.as_slice() {
            [] => return Ok(self.conclude(&plans, Part::Whole)),
            [only] => only.report.subject.name.clone(),
            several => count(several.len(), "stack"),
        };
        self.printer.openings(&plans);
        let verb = if waiting
            .iter()
            .any(|job| !job.report.body.changes().is_empty())
        {
            "Import into"
        } else {
            "Record this on"
        };
        let consent = Consent::obtain(self.context, true, self.yes, &format!("{verb} {what}?"));
        let _deferral = Deferral::start();
        let reports = terminal::each("Importing", self.jobs, &jobs, |job| {
            job.finish(self.context, &consent, self.verify)
        });
        Ok(self.conclude(&reports, Part::Closing))
    }

    /// With nobody to ask.
    pub fn write_then_show(&self) -> Result<Exit> {
        let writes = self.request.mode == Mode::Write;
        // After a signal, the summary must still say which of several states were written.
        let _deferral = (writes && self.sources.len() > 1)
            .then(Deferral::start)
            .transpose()?;
        let finish = |job: &Job| job.finish(self.context, &Ok(Consent::unasked()), self.verify);
        let reports = if writes && self.request.expect_plan.is_none() {
            // No hash spans the states, so each is written as soon as it is planned, and then let go.
            terminal::each("Applying", self.jobs, self.sources, |source| {
                finish(&self.stage(source))
            })
        } else {
            terminal::each("Applying", self.jobs, &self.stage_all(), finish)
        };
        Ok(self.conclude(&reports, Part::Whole))
    }

    fn stage(&self, source: &StateSource) -> Job {
        Job::stage(self.context, self.request, source)
    }

    fn stage_all(&self) -> Vec<Job> {
        let mut jobs = terminal::each("Planning", self.jobs, self.sources, |source| {
            self.stage(source)
        });
        hold_to_review(self.request, &mut jobs);
        jobs
    }

    fn conclude(&self, reports: &[Report<EditReport>], part: Part) -> Exit {
        let worst = self.printer.print_all(reports, part);
        if worst < Exit::Refused || reports.iter().all(|report| report.body.written().is_none()) {
            return worst;
        }
        let untouched = reports
            .iter()
            .filter(|report| exit_of(report) == Exit::Refused);
        let arguments: Vec<String> = untouched
            .flat_map(|report| report.subject.arguments.clone())
            .collect();
        let mut doc = Doc::default();
        if self.request.once || self.request.expect_plan.is_some() {
            doc.hint(
                0,
                "Mend what failed, then run the same command again. It skips what is done.",
            );
        } else if !arguments.is_empty() {
            doc.hint(
                0,
                "A second run could change a finished state again. Mend what failed, then run the \
                 command on just these:",
            );
            doc.command(2, &joined(&arguments));
        }
        self.printer.doc(&doc);
        Exit::Partial
    }
}
