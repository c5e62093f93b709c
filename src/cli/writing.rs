//! What the commands that make one plan for one state share: their flags, and the way from the plan to the report.

use std::path::PathBuf;

use super::args::{BackupArgs, FormatArgs, LIVE};
use crate::cli::output::printer::Printer;
use crate::cli::output::view::{Exit, Part, View};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::store::EditCommand;
use crate::workflow::apply::{StagePlan, stage_plan};
use crate::workflow::destination::Place;
use crate::workflow::edit_report::EditReport;
use crate::workflow::load::Loaded;
use crate::workflow::report::Report;
use crate::workflow::source::StateSource;
use crate::workflow::stage::{StageOptions, Staged};
use crate::workflow::write::{Consent, WriteOptions, write};

#[derive(clap::Args)]
pub struct WriteArgs {
    /// Show the plan and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Write here and leave the input alone; - is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write although errors from before the edit remain
    #[arg(long)]
    force: bool,
    /// Do not ask
    #[arg(short, long, help_heading = LIVE)]
    pub yes: bool,
    /// First preview the result in a throwaway backend, and stop if it shows new changes
    #[arg(long, help_heading = LIVE)]
    rehearse: bool,
    /// Preview before and after the import, and roll back if it brought new changes
    #[arg(long, conflicts_with = "output", help_heading = LIVE)]
    verify: bool,
    #[command(flatten)]
    pub backups: BackupArgs,
    #[command(flatten)]
    pub form: FormatArgs,
}

/// A report that has an edit's in it.
pub trait HasEdit: View {
    fn edit(&mut self) -> &mut EditReport;
}

impl HasEdit for EditReport {
    fn edit(&mut self) -> &mut EditReport {
        self
    }
}

impl WriteArgs {
    pub fn printer(&self, source: &StateSource) -> Printer {
        let is_piped = !self.dry_run && Place::of(source, self.output.as_deref()) == Place::Pipe;
        Printer {
            to_stderr: is_piped,
            ..self.form.printer()
        }
    }

    /// Stages, shows, asks and writes the plan that `make` returns, if it returns one.
    pub fn run<B: HasEdit>(
        &self,
        source: &StateSource,
        command: EditCommand,
        mut report: Report<B>,
        make: impl FnOnce(&Loaded, &mut B) -> Result<Option<Plan>>,
    ) -> Exit {
        let context = self.backups.context();
        let printer = self.printer(source);
        let staged = report
            .attempt(|body| self.stage(source, body, make))
            .flatten();
        let Some(staged) = staged else {
            return printer.print(&report);
        };

        printer.opening(&report);
        report.attempt(|body| {
            let question = if staged.is_import() {
                format!("Import into {}?", staged.name())
            } else {
                "Write this?".to_owned()
            };
            let must_ask = staged.is_import() || command == EditCommand::Edit;
            let consent = Consent::obtain(context, must_ask, self.yes, &question)?;
            write(
                context,
                &staged,
                consent,
                WriteOptions {
                    command,
                    verify: self.verify,
                },
                body.edit(),
            )
        });
        printer.print_all(&[report], Part::Closing)
    }

    fn stage<B: HasEdit>(
        &self,
        source: &StateSource,
        body: &mut B,
        make: impl FnOnce(&Loaded, &mut B) -> Result<Option<Plan>>,
    ) -> Result<Option<Staged>> {
        if (self.rehearse || self.verify) && source.stack().is_none() {
            return Err(Error::input("--rehearse and --verify need a live stack")
                .hint("Use `--stack NAME` in place of the file."));
        }
        let context = self.backups.context();
        let loaded = Loaded::load(context, source)?;
        body.edit().loaded(&loaded.state);
        let Some(plan) = make(&loaded, body)? else {
            return Ok(None);
        };
        let options = StageOptions {
            output: self.output.as_deref(),
            force: self.force,
        };
        body.edit()
            .planned(&plan, &loaded, options.output, self.force, !self.dry_run);
        stage_plan(
            context,
            loaded,
            plan,
            StagePlan {
                options,
                dry_run: self.dry_run,
                rehearse: self.rehearse,
            },
            body.edit(),
        )
    }
}
