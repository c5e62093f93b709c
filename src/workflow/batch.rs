//! One run of `apply` over its states: each state's job, and the hash over them all.

use crate::error::{Error, Result};
use crate::interrupt::{Deferral, note_write};
use crate::store::{EditCommand, Review};
use crate::workflow::apply::{ApplyRequest, Mode, Work};
use crate::workflow::context::Context;
use crate::workflow::edit_report::{EditReport, Progress};
use crate::workflow::report::Report;
use crate::workflow::review::plan_hash;
use crate::workflow::source::StateSource;
use crate::workflow::write::{Consent, WriteOptions, write};

/// One state, with what is still to be written to it.
pub struct Job {
    pub report: Report<EditReport>,
    work: Work,
    share: Option<String>,
}

impl Job {
    pub fn stage(context: Context<'_>, request: &ApplyRequest<'_>, source: &StateSource) -> Self {
        let mut report = Report::about(source);
        let mut share = None;
        let work = report.attempt(|report| request.stage(context, source, report, &mut share));
        Self {
            report,
            work: work.unwrap_or_default(),
            share,
        }
    }

    pub fn is_waiting(&self) -> bool {
        !matches!(self.work, Work::Nothing)
    }

    pub fn finish(
        &self,
        context: Context<'_>,
        consent: &Result<Consent>,
        verify: bool,
    ) -> Report<EditReport> {
        let mut report = self.report.clone();
        report.attempt(|report| {
            match &self.work {
                Work::Nothing => {}
                Work::Edit(staged) => {
                    let options = WriteOptions {
                        command: EditCommand::Apply,
                        verify,
                    };
                    write(context, staged, consent.clone()?, options, report)?;
                    report.sha256 = Some(staged.loaded.state.input.sha256().to_owned());
                }
                Work::Record(recording) => {
                    consent.clone()?;
                    let _deferral = Deferral::start()?;
                    context.with_spinner("Recording", || recording.write())?;
                    note_write();
                    report.mark_recorded();
                }
            }
            Ok(())
        });
        report
    }

    fn refuse(&mut self, error: &Error) {
        self.work = Work::Nothing;
        self.report.body.progress = Progress::Loaded;
        self.report.error.get_or_insert_with(|| error.clone());
    }
}

/// Gives every job the hash of the run; or, if that is not the one that was reviewed, refuses them all.
pub fn hold_to_review(request: &ApplyRequest<'_>, jobs: &mut [Job]) {
    if request.mode != Mode::DryRun && request.expect_plan.is_none() {
        return;
    }
    let shares: Option<Vec<&str>> = jobs.iter().map(|job| job.share.as_deref()).collect();
    let hash =
        shares.map(|shares| plan_hash(request.recipes, &request.plan_options.selection, shares));
    let refusal = match (&hash, request.expect_plan) {
        (Some(hash), Some(expected)) if !hash.eq_ignore_ascii_case(expected) => {
            Some(unreviewed(request))
        }
        (None, Some(_)) => Some(
            Error::refused(
                "another state failed before it was planned, so the plan cannot be compared with \
                 the reviewed one",
            )
            .hint("Mend that, and run the command again. Nothing was written."),
        ),
        _ => None,
    };
    for job in jobs {
        if let Some(refusal) = &refusal {
            job.refuse(refusal);
            continue;
        }
        job.report.body.plan_hash.clone_from(&hash);
        if let (Work::Edit(staged), Some(plan), Some(share)) = (&mut job.work, &hash, &job.share) {
            staged.review = Some(Review {
                plan: plan.clone(),
                share: share.clone(),
            });
        }
    }
}

fn unreviewed(request: &ApplyRequest<'_>) -> Error {
    let error = Error::refused(
        "this is not the plan that was reviewed: a state, a recipe, a parameter or the selection \
         differs",
    )
    .hint("Nothing was written. Review it again with --dry-run.");
    if request.once {
        return error;
    }
    error.hint(
        "If a run on another machine finished some of the stacks, leave those out: without \
         --once, only its journal knows of them.",
    )
}
