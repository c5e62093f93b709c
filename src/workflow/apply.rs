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
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Write,
    DryRun,
    /// Only the plan is wanted, whether or not it could be written.
    PlanOnly,
}

impl ApplyRequest<'_> {
    /// Returns what is to be written, if anything.
    pub fn stage(
        &self,
        context: Context<'_>,
        source: &StateSource,
        report: &mut EditReport,
    ) -> Result<Option<Staged>> {
        check_interrupted()?;
        let output = self.stage_options.output;
        let store = match self.mode {
            Mode::Write => Place::of(source, output).store(context),
            Mode::DryRun | Mode::PlanOnly => None,
        };
        let loaded = Loaded::load_with(context, source, pulumi_passphrase()?, store.as_ref())?;
        report.loaded(&loaded.state);
        report.is_guardable = true;
        self.refuse_unreviewed(&loaded)?;
        let planned = plan_recipes(context, &loaded, self.recipes, &self.plan_options, output)?;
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

        stage_plan(
            context,
            loaded,
            planned,
            StagePlan {
                options: self.stage_options,
                dry_run: self.mode == Mode::DryRun,
                rehearse: self.rehearse,
            },
            report,
        )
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
