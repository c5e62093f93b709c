//! One run of `apply` over its states: a transaction for each, and the hash over them all.

use super::apply::{ApplyRequest, Mode};
use crate::error::Error;
use crate::store::Review;
use crate::words::at_most;
use crate::workflow::context::Context;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Report;
use crate::workflow::write::edit_report::{EditReport, Progress};
use crate::workflow::write::review::plan_hash;
use crate::workflow::write::stage::Write;
use crate::workflow::write::transaction::{Carried, Terms, Transaction, carry_out};

pub struct Batch<'a> {
    pub context: Context<'a>,
    pub request: &'a ApplyRequest<'a>,
    pub sources: &'a [StateSource],
    pub terms: Terms,
}

/// One state's transaction, with its share of the run's hash.
struct Job {
    transaction: Transaction<EditReport>,
    share: Option<String>,
}

impl Batch<'_> {
    /// Plans every state before it writes any. `show` gets the plans ahead of the question.
    pub fn together(
        &self,
        show: impl FnOnce(&[Report<EditReport>]),
    ) -> (Vec<Report<EditReport>>, Carried) {
        let mut jobs = self
            .context
            .each("Planning", self.terms.jobs, self.sources, |source| {
                self.stage(source)
            });
        self.hold_to_review(&mut jobs);
        self.finish(jobs, show)
    }

    /// Writes each state as soon as it is planned, and then lets it go. No hash can span them.
    pub fn one_by_one(&self) -> Vec<Report<EditReport>> {
        let run = |source: &StateSource| self.finish(vec![self.stage(source)], |_| {}).0;
        self.context
            .each("Applying", self.terms.jobs, self.sources, run)
            .concat()
    }

    fn stage(&self, source: &StateSource) -> Job {
        let mut share = None;
        let transaction = Transaction::of(Report::about(source), |report| {
            let write = self
                .request
                .stage(self.context, source, report, &mut share)?;
            // Nothing more will look at the state, so its memory is freed for the next.
            Ok(write.filter(|_| !self.terms.dry_run || self.terms.has_proof()))
        });
        Job { transaction, share }
    }

    fn finish(
        &self,
        jobs: Vec<Job>,
        show: impl FnOnce(&[Report<EditReport>]),
    ) -> (Vec<Report<EditReport>>, Carried) {
        let mut transactions: Vec<_> = jobs.into_iter().map(|job| job.transaction).collect();
        let carried = carry_out(self.context, &mut transactions, &self.terms, |all| {
            show(
                &all.iter()
                    .flat_map(Transaction::reports)
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        });
        let mut reports = Vec::new();
        for mut party in transactions
            .into_iter()
            .flat_map(|transaction| transaction.parties)
        {
            if let (Some(Write::Edit(staged)), None) = (&party.write, &party.report.error) {
                party.report.body.sha256 = Some(staged.loaded.state.input.sha256().to_owned());
            }
            reports.push(party.report);
        }
        (reports, carried)
    }

    /// Gives every job the hash of the run; or, if that is not the one that was reviewed, refuses them all.
    fn hold_to_review(&self, jobs: &mut [Job]) {
        let request = self.request;
        if request.mode != Mode::DryRun && request.expect_plan.is_none() {
            return;
        }
        let shares: Option<Vec<&str>> = jobs.iter().map(|job| job.share.as_deref()).collect();
        let hash = shares
            .map(|shares| plan_hash(request.recipes, &request.plan_options.selection, shares));
        let refusal = match (&hash, request.expect_plan) {
            (Some(hash), Some(expected)) if !hash.eq_ignore_ascii_case(expected) => Some(unreviewed(request, jobs)),
            (None, Some(_)) => Some(
                Error::refused("another state failed before it was planned, so the plan cannot be compared with the reviewed one")
                    .hint("Fix that, and run the command again. Nothing was written."),
            ),
            _ => None,
        };
        for Job { transaction, share } in jobs {
            for party in &mut transaction.parties {
                if refusal.is_some() {
                    party.report.body.progress = Progress::Loaded;
                    continue;
                }
                party.report.body.plan_hash.clone_from(&hash);
                if let (Some(Write::Edit(staged)), Some(plan), Some(share)) =
                    (&mut party.write, &hash, &share)
                {
                    staged.intent.about.review = Some(Review {
                        plan: plan.clone(),
                        share: share.clone(),
                    });
                }
            }
            if let Some(refusal) = &refusal {
                transaction.fail(refusal.clone());
            }
        }
    }
}

/// The hash does not tell which state differs; the one that was written last is the likeliest.
fn unreviewed(request: &ApplyRequest<'_>, jobs: &[Job]) -> Error {
    let reports = jobs.iter().flat_map(|job| job.transaction.reports());
    let mut written: Vec<(&str, &str)> = reports
        .map(|report| {
            (
                report.body.written_at.as_str(),
                report.subject.name.as_str(),
            )
        })
        .filter(|(time, _)| !time.is_empty())
        .collect();
    written.sort_by_key(|(time, _)| std::cmp::Reverse(time.parse::<jiff::Timestamp>().ok()));
    let newest = at_most(
        3,
        written
            .iter()
            .map(|(time, name)| format!("{name} at {time}")),
    )
    .join(", ");
    let suspects = (written.len() > 1).then(|| {
        format!(
            "A state that Pulumi wrote after the review would explain it. The newest: {newest}."
        )
    });
    let error = Error::refused("this is not the plan that was reviewed: a state, a recipe, a parameter or the selection differs")
        .hint("Nothing was written. Review it again with --dry-run.").hint_if(suspects);
    if request.once {
        return error;
    }
    error.hint("If a run on another machine finished some of the stacks, leave those out: without --once, only its journal knows of them.")
}
