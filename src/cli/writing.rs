//! What the commands that write share: their flags, and printing around a transaction.

use std::path::PathBuf;

use super::args::{BackupArgs, FormatArgs, LIVE, SourceArgs};
use crate::cli::args::ManyArgs;
use crate::cli::output::printer::Printer;
use crate::cli::output::view::{Exit, Part, View};
use crate::error::Error;
use crate::error::Result;
use crate::plan::Plan;
use crate::store::EditCommand;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Report;
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::HasEdit;
use crate::workflow::write::stage::{StageOptions, Write, stage_if_needed};
use crate::workflow::write::transaction::{PlanReview, Terms, Transaction, carry_out};
use clap::ArgMatches;

/// The flags of every command that writes.
#[derive(clap::Args)]
pub struct TermsArgs {
    /// Show the plan and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(short, long, help_heading = LIVE)]
    pub yes: bool,
    /// First preview the result in a throwaway backend, and stop if it shows new changes
    #[arg(long, help_heading = LIVE)]
    rehearse: bool,
    /// Preview before and after the import, and roll back if it brought new changes
    #[arg(long, help_heading = LIVE)]
    verify: bool,
}

/// Those that `repair` has no use for, or has in its own way.
#[derive(clap::Args)]
pub struct ProofArgs {
    /// Start the providers, and have them judge the result against the cloud; they only read
    #[arg(long)]
    pub ask: bool,
    /// Let dynamic providers be asked too, which runs the code that the state holds for them
    #[arg(long)]
    run_stored_code: bool,
    /// Refuse unless the plan is that of the dry run which gave this hash
    #[arg(long, value_name = "HASH")]
    pub expect_plan: Option<String>,
}

/// The flags of those that make one plan for a state.
#[derive(clap::Args)]
pub struct WriteArgs {
    #[command(flatten)]
    pub terms: TermsArgs,
    #[command(flatten)]
    pub proof: ProofArgs,
    /// Write here and leave the input alone; - is standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "verify")]
    pub output: Option<PathBuf>,
    /// Write although errors from before the edit remain, a restored entry may be a second owner, or new settings could not be tried
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub backups: BackupArgs,
    #[command(flatten)]
    pub form: FormatArgs,
}

impl TermsArgs {
    pub fn terms(&self) -> Terms {
        Terms {
            dry_run: self.dry_run,
            rehearse: self.rehearse,
            verify: self.verify,
            yes: self.yes,
            ..Terms::default()
        }
    }
}

impl ProofArgs {
    pub fn terms(&self, terms: &TermsArgs, sources: &SourceArgs) -> Terms {
        Terms {
            ask: self.ask.then(|| sources.owned_project_folders()),
            review: (self.expect_plan.clone()).map_or(PlanReview::Offered, PlanReview::Expected),
            ..terms.terms()
        }
    }
}

/// Carries `transaction` out, with its plans on the screen ahead of the question. `complete` may add
/// to the reports before their ends are printed.
pub fn transact<B: View + HasEdit + Send>(
    context: Context<'_>,
    printer: Printer,
    terms: &Terms,
    transaction: Transaction<B>,
    complete: impl FnOnce(&mut [Report<B>]),
) -> Exit {
    let mut transactions = [transaction];
    let carried = carry_out(context, &mut transactions, terms, |all| {
        for report in all.iter().flat_map(Transaction::reports) {
            printer.openings(std::slice::from_ref(report));
        }
    });
    let [transaction] = transactions;
    let mut reports = transaction.into_reports();
    complete(&mut reports);
    let part = if carried.has_shown {
        Part::Closing
    } else {
        Part::Whole
    };
    let exits = reports
        .iter()
        .map(|report| printer.print_all(std::slice::from_ref(report), part));
    exits.max().unwrap_or_default()
}

impl WriteArgs {
    pub fn stage_options(&self, command: EditCommand) -> StageOptions<'_> {
        StageOptions {
            command,
            dry_run: self.terms.dry_run,
            output: self.output.as_deref(),
            force: self.force,
        }
    }

    /// Stages, shows, asks and writes the plan that `make` returns, if it returns one.
    pub fn run<B: View + HasEdit + Send>(
        &self,
        given: &SourceArgs,
        source: &StateSource,
        command: EditCommand,
        report: Report<B>,
        make: impl FnOnce(&Loaded, &mut B) -> Result<Option<Plan>>,
    ) -> Exit {
        let terms = Terms {
            asks_for_files: command == EditCommand::Edit,
            ..self.proof.terms(&self.terms, given)
        };
        let is_piped = !terms.dry_run && Place::of(source, self.output.as_deref()) == Place::Pipe;
        let printer = Printer {
            to_stderr: is_piped,
            ..self.form.printer()
        };
        let transaction = self.stage(source, command, report, make);
        transact(self.backups.context(), printer, &terms, transaction, |_| {})
    }

    /// The same for the one state or the several live stacks that the command line names.
    pub fn run_on_each<B: View + HasEdit + Default + Clone + Send>(
        &self,
        given: &SourceArgs,
        many: &ManyArgs,
        matches: &ArgMatches,
        command: EditCommand,
        make: impl Fn(&Loaded, &mut B) -> Result<Option<Plan>> + Sync,
    ) -> Result<Exit> {
        let mut sources = given.with_many(many, matches)?;
        if sources.is_empty() {
            sources.push(given.selected()?);
        }
        if let [source] = &sources[..] {
            return Ok(self.run(given, source, command, Report::about(source), make));
        }
        let names_file = |id| matches.try_contains_id(id).unwrap_or_default();
        if ["output", "preview", "log"].into_iter().any(names_file)
            || sources.iter().any(|it| it.stack().is_none())
        {
            return Err(
                Error::input("a file goes with one state, and there are several")
                    .hint("Name only live stacks, or run once for each."),
            );
        }
        Ok(self.run_on_all(given, &sources, command, many.jobs, make))
    }

    /// The same for several live stacks. All are planned before one question, and each is written by itself.
    pub fn run_on_all<B: View + HasEdit + Default + Clone + Send>(
        &self,
        given: &SourceArgs,
        sources: &[StateSource],
        command: EditCommand,
        jobs: u8,
        make: impl Fn(&Loaded, &mut B) -> Result<Option<Plan>> + Sync,
    ) -> Exit {
        let (context, printer) = (self.backups.context(), self.form.printer());
        let terms = Terms {
            jobs,
            ..self.proof.terms(&self.terms, given)
        };
        let stage =
            |source: &StateSource| self.stage(source, command, Report::about(source), &make);
        let mut transactions = context.each("Planning", jobs, sources, stage);
        let carried = carry_out(context, &mut transactions, &terms, |all| {
            printer.openings(
                &all.iter()
                    .flat_map(Transaction::reports)
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        });
        let mut reports: Vec<Report<B>> = transactions
            .into_iter()
            .flat_map(Transaction::into_reports)
            .collect();
        let worst = printer.print_all(
            &reports,
            if carried.has_shown {
                Part::Closing
            } else {
                Part::Whole
            },
        );
        let has_written = reports
            .iter_mut()
            .any(|report| report.body.edit().written().is_some());
        if has_written && worst >= Exit::Refused {
            Exit::Partial
        } else {
            worst
        }
    }

    fn stage<B: HasEdit>(
        &self,
        source: &StateSource,
        command: EditCommand,
        report: Report<B>,
        make: impl FnOnce(&Loaded, &mut B) -> Result<Option<Plan>>,
    ) -> Transaction<B> {
        let context = self.backups.context();
        let options = self.stage_options(command);
        Transaction::of(report, |body| {
            self.terms.terms().admit([source])?;
            let loaded = Loaded::load(context, source)?;
            body.edit().loaded(&loaded.state);
            let Some(plan) = make(&loaded, body)? else {
                return Ok(None);
            };
            body.edit().planned(
                &plan,
                &loaded,
                options.output,
                options.force,
                !options.dry_run,
            );
            Ok(stage_if_needed(context, loaded, plan, options, body.edit())?.map(Write::from))
        })
    }
}
