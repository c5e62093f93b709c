//! Taking one state from its source to a staged run of some recipes.

use std::path::Path;

use super::context::Context;
use super::destination::Place;
use super::edit_report::{EditReport, Progress};
use super::load::{Loaded, plan_revealing, pulumi_passphrase};
use super::prove::rehearse;
use super::source::StateSource;
use super::stage::{StageOptions, Staged, stage};
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::plan::{Options, Plan, plan};
use crate::recipe::Recipe;
use crate::state::State;
use crate::words::count;
use crate::workflow::once::ledger::Ledger;
use crate::workflow::once::recording::Recording;
use crate::workflow::review;

pub struct ApplyRequest<'a> {
    pub recipes: &'a [Recipe],
    pub plan_options: Options,
    pub stage_options: StageOptions<'a>,
    pub mode: Mode,
    pub rehearse: bool,
    /// How many resources must change.
    pub expect: Option<usize>,
    /// The hashes of the inputs that were reviewed; any input, if there are none.
    pub expect_sha256: &'a [String],
    /// The hash of the run that was reviewed.
    pub expect_plan: Option<&'a str>,
    /// Each recipe runs on a stack only if it is not on record there.
    pub once: bool,
}

/// What is still to be written for one state.
#[derive(Default)]
pub enum Work {
    #[default]
    Nothing,
    Edit(Box<Staged>),
    /// The state needs no change, and its records do.
    Record(Box<Recording>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Write,
    DryRun,
    /// Only the plan is wanted, whether or not it could be written.
    PlanOnly,
}

impl ApplyRequest<'_> {
    /// `share` gets the state's share of the run's hash, where that is needed, also if the state is then refused.
    pub fn stage(
        &self,
        context: Context<'_>,
        source: &StateSource,
        report: &mut EditReport,
        share: &mut Option<String>,
    ) -> Result<Work> {
        check_interrupted()?;
        let store = match self.mode {
            Mode::Write => Place::of(source, self.stage_options.output).store(context),
            Mode::DryRun | Mode::PlanOnly => None,
        };
        let loaded = Loaded::load_with(context, source, pulumi_passphrase()?, store.as_ref())?;
        report.loaded(&loaded.state);
        report.is_guardable = true;
        if self.once
            && let Some(stack) = loaded.source.stack()
        {
            let ledger = context.with_spinner("Reading the stack's tags", || {
                Ledger::read(stack, &loaded.state)
            })?;
            return self.stage_once(context, loaded, ledger, report, share);
        }
        if let (Some(plan), None) = (self.expect_plan, self.stage_options.output) {
            *share = review::share_if_finished(context, &loaded, plan)?;
            if share.is_some() {
                self.skip(report);
                return Ok(Work::Nothing);
            }
        }
        let staged = self.stage_recipes(context, loaded, self.recipes, report, share)?;
        Ok(staged.map_or(Work::Nothing, |staged| Work::Edit(Box::new(staged))))
    }

    fn stage_once(
        &self,
        context: Context<'_>,
        loaded: Loaded,
        ledger: Ledger,
        report: &mut EditReport,
        share: &mut Option<String>,
    ) -> Result<Work> {
        let selection = &self.plan_options.selection;
        let agenda = ledger.agenda(self.recipes, selection)?;
        report.once = agenda.entries;
        let mut staged = None;
        if agenda.pending.is_empty() {
            *share = agenda.last_share;
            self.skip(report);
        } else {
            staged = self.stage_recipes(context, loaded, &agenda.pending, report, share)?;
        }
        let recording = ledger.recording_of(
            &agenda.pending,
            selection,
            share.as_deref().unwrap_or_default(),
        );
        Ok(match staged {
            Some(staged) => Work::Edit(Box::new(Staged {
                recording: Some(recording),
                ..staged
            })),
            None if self.mode == Mode::Write && !recording.is_empty() => {
                Work::Record(Box::new(recording))
            }
            None => Work::Nothing,
        })
    }

    fn skip(&self, report: &mut EditReport) {
        report.skipped = true;
        report.progress = match self.mode {
            Mode::DryRun => Progress::DryRun,
            Mode::Write | Mode::PlanOnly => Progress::NothingToWrite,
        };
    }

    /// Returns the edit that is to be written, if there is one.
    fn stage_recipes(
        &self,
        context: Context<'_>,
        loaded: Loaded,
        recipes: &[Recipe],
        report: &mut EditReport,
        share: &mut Option<String>,
    ) -> Result<Option<Staged>> {
        self.refuse_unreviewed(&loaded)?;
        let output = self.stage_options.output;
        let planned = plan_recipes(context, &loaded, recipes, &self.plan_options, output);
        if self.mode == Mode::DryRun || self.expect_plan.is_some() || self.once {
            let changes = planned.as_ref().map_or(&[][..], Plan::changes);
            *share = Some(review::share(&loaded.state, recipes, changes));
        }
        let planned = planned?;
        report.planned(
            &planned,
            &loaded,
            output,
            self.stage_options.force,
            self.mode == Mode::Write,
        );
        if self.mode == Mode::PlanOnly {
            return Ok(None);
        }
        self.refuse_unexpected(&planned)?;
        let how = StagePlan {
            options: self.stage_options,
            dry_run: self.mode == Mode::DryRun,
            rehearse: self.rehearse,
        };
        stage_plan(context, loaded, planned, how, report)
    }

    fn refuse_unreviewed(&self, loaded: &Loaded) -> Result<()> {
        if self.expect_sha256.is_empty() {
            return Ok(());
        }
        let hash = loaded.state.input.sha256();
        if self
            .expect_sha256
            .iter()
            .any(|expected| expected.eq_ignore_ascii_case(hash))
        {
            return Ok(());
        }
        let message = format!(
            "{} is not the state that was reviewed: its SHA-256 is {hash}",
            loaded.source.name()
        );
        Err(Error::refused(message).hint("Review it again with --dry-run."))
    }

    fn refuse_unexpected(&self, planned: &Plan) -> Result<()> {
        let changed = planned.changed_resources();
        match self.expect {
            Some(expected) if expected != changed => {
                let message = format!(
                    "--expect is {expected}, and the plan changes {}",
                    count(changed, "resource")
                );
                Err(Error::refused(message)
                    .hint("Compare the plan with what you reviewed, and narrow it with -t."))
            }
            _ => Ok(()),
        }
    }
}

/// How far to take a plan.
#[derive(Clone, Copy)]
pub struct StagePlan<'a> {
    pub options: StageOptions<'a>,
    pub dry_run: bool,
    pub rehearse: bool,
}

/// Checks, stages and rehearses a plan that is in the report already. Returns what is to be written, if anything.
pub fn stage_plan(
    context: Context<'_>,
    loaded: Loaded,
    planned: Plan,
    how: StagePlan<'_>,
    report: &mut EditReport,
) -> Result<Option<Staged>> {
    let input = loaded.state.input.clone();
    let is_changed = !planned.changes.is_empty();
    let is_copied = how.options.output.is_some() || loaded.source.is_stdin();
    let mut staged = None;
    if is_changed || is_copied {
        let staged = staged.insert(stage(context, loaded, planned, how.options, report)?);
        if how.rehearse && is_changed {
            rehearse(context, staged, report)?;
        }
    } else {
        // A stack that was never deployed, and stays so, is no failure.
        if !planned.after.resources.is_empty() {
            planned.verdict.allow(how.options.force)?;
        }
        report.progress = Progress::NothingToWrite;
    }
    if how.dry_run {
        report.progress = Progress::DryRun;
        report.sha256 = Some(input.sha256().to_owned());
        return Ok(None);
    }
    Ok(staged)
}

/// Plans `recipes`. Secrets that Pulumi reveals must not reach a file, so with an `output` they stay closed.
pub fn plan_recipes(
    context: Context<'_>,
    loaded: &Loaded,
    recipes: &[Recipe],
    options: &Options,
    output: Option<&Path>,
) -> Result<Plan> {
    let planner = |[state]: [&State; 1]| plan(state, recipes, options);
    if output.is_some() {
        return context.with_spinner("Planning", || planner([&loaded.state]));
    }
    plan_revealing(context, [loaded], planner, |planned| {
        planned.closed_secrets > 0
    })
}
