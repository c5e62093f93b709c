//! Taking one state from its source to a staged run of some recipes.

use std::path::Path;

use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::prose::prose;

use crate::plan::{Options, Plan, plan};
use crate::recipe::Recipe;
use crate::state::State;

use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::{Loaded, plan_revealing, pulumi_passphrase};
use crate::workflow::inspect::source::StateSource;
use crate::workflow::inspect::traces::dropped_creates;
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::{EditReport, Progress};
use crate::workflow::write::once::ledger::Ledger;
use crate::workflow::write::review;
use crate::workflow::write::stage::Write;
use crate::workflow::write::stage::stage_if_needed;
use crate::workflow::write::stage::{StageOptions, Staged};

pub struct ApplyRequest<'a> {
    pub recipes: &'a [Recipe],
    pub plan_options: Options,
    pub stage_options: StageOptions<'a>,
    pub mode: Mode,
    /// How many resources must change.
    pub expect: Option<usize>,
    /// The hashes of the inputs that were reviewed; any input, if there are none.
    pub expect_sha256: &'a [String],
    /// The hash of the run that was reviewed.
    pub expect_plan: Option<&'a str>,
    /// Each recipe runs on a stack only if it is not on record there.
    pub once: bool,
    /// With `once`, the recipes go on record and do not run.
    pub mark_done: bool,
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
    ) -> Result<Option<Write>> {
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
                return Ok(None);
            }
        }
        let staged = self.stage_recipes(context, loaded, self.recipes, report, share)?;
        Ok(staged.map(Write::from))
    }

    fn stage_once(
        &self,
        context: Context<'_>,
        loaded: Loaded,
        ledger: Ledger,
        report: &mut EditReport,
        share: &mut Option<String>,
    ) -> Result<Option<Write>> {
        let selection = &self.plan_options.selection;
        let backlog = ledger.backlog(self.recipes, selection)?;
        report.once = backlog.entries;
        let mut staged = None;
        if backlog.pending.is_empty() {
            *share = backlog.last_share;
            self.skip(report);
        } else if self.mark_done {
            *share = Some(review::share(&loaded.state, &backlog.pending, &[]));
            report.progress = Progress::NothingToWrite;
        } else {
            staged = self.stage_recipes(context, loaded, &backlog.pending, report, share)?;
        }
        let recording = ledger.recording_of(
            &backlog.pending,
            selection,
            share.as_deref().unwrap_or_default(),
        );
        Ok(match staged {
            Some(staged) => Some(
                Staged {
                    recording: Some(recording),
                    ..staged
                }
                .into(),
            ),
            None if self.mode == Mode::Write && !recording.is_empty() => {
                Some(Write::Records(Box::new(recording)))
            }
            None => None,
        })
    }

    fn skip(&self, report: &mut EditReport) {
        report.skipped = true;
        report.progress = Progress::NothingToWrite;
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
        let options = Options {
            dropped_creates: if recipes.iter().any(Recipe::adopts) {
                dropped_creates(context, &loaded)?
            } else {
                Vec::new()
            },
            ..self.plan_options.clone()
        };
        let planned = plan_recipes(context, &loaded, recipes, &options, output);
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
        self.refuse_unmet_selection(&planned)?;
        stage_if_needed(context, loaded, planned, self.stage_options, report)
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

    /// A recipe that must be told its resources, and is told only others, would end well having done nothing.
    fn refuse_unmet_selection(&self, planned: &Plan) -> Result<()> {
        let selection = &self.plan_options.selection;
        if selection.targets.is_empty() || planned.runs.iter().any(|run| run.matched || run.changed)
        {
            return Ok(());
        }
        // After its first run, a recipe that retypes no longer finds its type.
        let Some(recipe) = self
            .recipes
            .iter()
            .find(|recipe| recipe.about.needs_target && !recipe.mentions("retype"))
        else {
            return Ok(());
        };
        let show = ShellCommand::stackmend("recipes")
            .arg("show")
            .arg(recipe.name());
        Err(Error::refused(format!(
            "{} is for none of the resources that are selected",
            recipe.name()
        ))
        .hint(prose!(
            "{} says which it is for, such as a provider and not its users.",
            show
        )))
    }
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
