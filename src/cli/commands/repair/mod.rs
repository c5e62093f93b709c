//! `stackmend repair`: diagnose, show, ask, write.
//!
//! The `conversation` gathers the evidence and goes through the findings, with a `rehearsal` of the choices.
//! The `session` holds the choices so far. `offers` turns findings into questions and `browse` is
//! the menu; both end in `decide`, which shows one choice and takes it. `finish` hands the whole
//! plan to the transaction. `asking` does that for what the providers read, and `earlier` for what
//! the history can bring back; `adopting` looks for the objects that the state lacks, and `destroying` unblocks a destroy.

mod adopting;
mod asking;
mod backend;
mod browse;
mod conversation;
mod decide;
mod destroying;
mod earlier;
mod finish;
mod offers;
mod pick;
mod property;
mod rehearsal;
mod session;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use self::finish::{Finale, FinishOptions};
use self::session::Session;
use crate::cli::args::{BackupArgs, DiagnosisArgs, SourceArgs};
use crate::cli::output::doc::Doc;
use crate::cli::output::printer::Printer;
use crate::cli::output::view::{Exit, introduce};
use crate::cli::writing::TermsArgs;
use crate::cli::{prompt, terminal};
use crate::error::{Error, Result};
use crate::recipe::registry::Registry;
use crate::runs::transcript::{Transcript, Verb};
use crate::workflow::commands::keep_recipe::refuse_taken;
use crate::workflow::context::Context;
use crate::workflow::inspect::evidence::{LastRunReport, read_last_run};
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::{Overview, Report, Subject};
use crate::workflow::write::destination::{Destination, Place};
use crate::workflow::write::transaction::Terms;

/// Find what is wrong, and fix it one question at a time
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend repair [OPTIONS] [STATE]",
    after_help = "Nothing is written before the last question. Esc goes back, and Ctrl-C leaves.

Examples:
  stackmend repair
  stackmend repair state.json --preview preview.json
  stackmend repair --stack dev
  stackmend repair --destroy
  EDITOR='stackmend repair --keep-checkpoint' sst state edit"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    diagnosis: DiagnosisArgs,
    /// Write here and leave the input alone
    #[arg(short, long, value_name = "FILE", conflicts_with = "verify")]
    output: Option<PathBuf>,
    #[command(flatten)]
    terms: TermsArgs,
    /// Ask about all that blocks a destroy, and make one plan for it
    #[arg(long, conflicts_with = "save_recipe")]
    destroy: bool,
    /// Keep the choices as a recipe for other stacks, without secret values
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    /// Show secrets in the plans
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    backups: BackupArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let printer = Printer {
            to_stderr: Place::of(&source, self.output.as_deref()) == Place::Pipe,
            ..Printer::default()
        };
        let mut left_behind = HashSet::new();
        loop {
            let mut report: Report<Finale> = Report::about(&source);
            report
                .attempt(|finale| self.guide(&source.maybe_lost(), printer, &left_behind, finale));
            let exit = printer.print(&report);
            let has_changed = report.body.edit.written().is_some() && self.output.is_none();
            let evidence = [&self.diagnosis.log, &self.diagnosis.preview];
            let is_spent = evidence
                .iter()
                .any(|it| it.as_deref() == Some(Path::new("-")));
            if !(exit == Exit::Done && has_changed && report.body.has_more) || is_spent {
                return Ok(exit);
            }
            left_behind.extend(report.body.started_from);
            printer.blank_line();
        }
    }

    fn guide(
        &self,
        source: &StateSource,
        printer: Printer,
        left_behind: &HashSet<String>,
        finale: &mut Finale,
    ) -> Result<()> {
        refuse_unless_interactive(source)?;
        self.terms.terms().admit([source])?;
        refuse_taken(self.save_recipe.as_deref())?;
        let context = self.backups.context();
        let registry = Registry::with(&self.diagnosis.recipe)?;
        let given_preview = self.diagnosis.read_preview()?;
        if let (Some(stack), None) = (source.stack(), &self.output) {
            backend::offer_release(context, printer, stack, self.terms.dry_run)?;
        }
        let loaded = Loaded::load(context, source)?;
        // Refuses now what would otherwise be refused after the last question.
        Destination::new(context, &loaded, self.output.as_deref())?;
        let (last_run, log) = self.log(context, source)?;
        let examiner = Examiner {
            log: log.as_ref(),
            ..self
                .diagnosis
                .examiner(&self.sources, &registry, self.show_secrets)
        };
        let mut session = Session::new(context, loaded, &examiner, printer, self.output.is_none())?;
        let options = FinishOptions {
            output: self.output.as_deref(),
            terms: Terms {
                ask: (self.diagnosis.ask).then(|| self.sources.owned_project_folders()),
                ..self.terms.terms()
            },
            save_recipe: self.save_recipe.as_deref(),
            left_behind,
            offers_proof: true,
        };
        if let Some(loss) = source.loss() {
            return backend::bring_stack_back(&mut session, loss, &options, finale);
        }
        open(&session, last_run.as_ref());
        if self.destroy
            || (is_after_destroy(&session)
                && prompt::confirm_by_default(
                    "A destroy failed. Look at all that blocks it, and make one plan?",
                )?)
        {
            return destroying::unblock(&mut session, &self.diagnosis, &options, finale);
        }
        let outcome = conversation::converse(
            &self.diagnosis,
            &mut session,
            given_preview,
            &options,
            finale,
        );
        // The answers are worth keeping, however it ended.
        if !session.choices.is_empty() {
            finale.offer = session.offer(self.output.as_deref());
        }
        outcome
    }

    /// The log that was given; or else, of a live stack, Pulumi's own of a run that failed.
    fn log(
        &self,
        context: Context<'_>,
        source: &StateSource,
    ) -> Result<(Option<LastRunReport>, Option<Transcript>)> {
        if self.diagnosis.last {
            return read_last_run(context, source).map(|(last, log)| (Some(last), log));
        }
        if self.diagnosis.log.is_some() || self.diagnosis.preview.is_some() {
            return Ok((None, self.diagnosis.read_log()?));
        }
        let failed = read_last_run(context, source)
            .ok()
            .filter(|(last, _)| last.failed);
        Ok(failed.map_or((None, None), |(last, log)| (Some(last), log)))
    }
}

fn is_after_destroy(session: &Session<'_>) -> bool {
    let run = session
        .examiner
        .log
        .and_then(|log| log.deciding_run(Some(&session.loaded.state)).ok());
    run.is_some_and(|it| it.verb == Some(Verb::Destroy) && it.has_error())
}

fn tell_of_last_run(doc: &mut Doc, last: &LastRunReport) {
    let outcome = if last.failed {
        "failed. This starts from its errors"
    } else {
        "did not fail"
    };
    let (command, time) = (last.command, &last.time);
    doc.say(
        0,
        format!("The last run, `{command}` at {time}, {outcome}."),
    );
    if let Some(caveat) = last.caveat() {
        doc.say(0, caveat);
    }
}

fn open(session: &Session<'_>, last_run: Option<&LastRunReport>) {
    let Loaded { source, state, .. } = &session.loaded;
    session.print(|doc| introduce(doc, &Subject::of(source), &Overview::of(state)));
    if let Some(last) = last_run {
        session.print(|doc| tell_of_last_run(doc, last));
    }
}

fn refuse_unless_interactive(source: &StateSource) -> Result<()> {
    terminal::reach_past_pipes();
    if !terminal::can_ask() || source.is_stdin() {
        return Err(Error::refused(
            "`repair` asks questions, and needs a terminal and a file or a live stack",
        )
        .hint(
            "In a script, `stackmend check STATE` names the recipes, and `stackmend apply \
                 STATE -r RECIPE` runs them. For a destroy, `stackmend check STATE --destroy` prints the commands.",
        ));
    }
    Ok(())
}
