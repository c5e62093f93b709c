//! `stackmend repair`: diagnose, show, ask, write.
//!
//! The `session` holds the choices so far. `offers` turns findings into questions and `browse` is
//! the menu; both end in `decide`, which shows one choice and takes it. `finish` hands the whole
//! plan to the transaction. `asking` does that for what the providers read, and `earlier` for what
//! the history can bring back; `adopting` looks for the objects that the state lacks, and `destroying` unblocks a destroy.

mod adopting;
mod asking;
mod backend;
mod browse;
mod pick;
mod property;

mod decide;
mod destroying;
mod earlier;
mod finish;
mod offers;
mod session;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use offers::Agenda;

use self::finish::{Finale, FinishOptions};
use self::session::Session;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::cli::args::{BackupArgs, DiagnosisArgs, SourceArgs};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::printer::Printer;
use crate::cli::output::view::{Exit, introduce};
use crate::cli::writing::TermsArgs;
use crate::cli::{prompt, terminal};
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::pairing::{Mapping, refuse_other_state};
use crate::recipe::registry::Registry;
use crate::runs::preview::Preview;
use crate::runs::transcript::{Transcript, Verb};
use crate::state::select::Selection;
use crate::workflow::commands::keep_recipe::refuse_taken;
use crate::workflow::commands::refactor::RefactorRequest;
use crate::workflow::context::Context;
use crate::workflow::inspect::diagnosis::{Ask, Evidence};
use crate::workflow::inspect::evidence::{LastRunReport, read_last_run};
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::{Overview, Report, Subject};
use crate::workflow::write::destination::{Destination, Place};
use crate::workflow::write::edit_report::Progress;
use crate::workflow::write::prove::{preview_after, run_preview};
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
        let outcome = self.converse(&mut session, given_preview, &options, finale);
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

    fn converse(
        &self,
        session: &mut Session<'_>,
        given_preview: Option<Preview>,
        options: &FinishOptions<'_>,
        finale: &mut Finale,
    ) -> Result<()> {
        let is_saved = given_preview.is_some();
        let preview = preview(session, given_preview)?;
        let has_run_program = preview.is_some() && !is_saved;
        let mapping = preview
            .as_ref()
            .map(|it| mapping(session, it))
            .transpose()?;
        let is_flagged = session.examiner.ask.is_some();
        asking::offer_to_unlock(session)?;
        let ask = Ask {
            selection: &Selection::default(),
            takes_all: true,
            may_reveal: self.output.is_none(),
            is_announced: !is_flagged,
        };
        let evidence = Evidence {
            loaded: Some(&session.loaded),
            preview: preview.as_ref().zip(mapping.as_ref()),
            log: session.examiner.log,
            reads_history: true,
            ask: (is_flagged || asking::agrees(session)?).then_some(ask),
            ..Evidence::default()
        };
        let has_symptoms =
            evidence.preview.is_some() || evidence.log.is_some() || evidence.ask.is_some();
        let diagnosis = session
            .examiner
            .diagnoser
            .diagnose(session.context, evidence)?;
        if let Some(asked) = &diagnosis.asked {
            session.print(|doc| doc.say(0, asked.sentence() + "."));
        }
        let diagnosed: Vec<Finding> = diagnosis.symptoms().cloned().collect();
        offers::overview(session, has_symptoms.then_some(&diagnosed));
        offers::second_opinion(session, diagnosis.evidence_command.as_ref());
        let all = [&diagnosed[..], &diagnosis.of_state].concat();
        if destroying::renew(session, &all, &self.diagnosis, options, finale)? {
            return Ok(());
        }
        if let Some((plan, offer)) = diagnosis.rereading
            && asking::offer(session, (plan, offer), &diagnosed, options, finale)?
        {
            return Ok(());
        }
        let saved = self.diagnosis.preview.as_deref();
        if earlier::bring_back(session, &diagnosed, options, finale)?
            || adopting::offer(session, &diagnosed, saved, options, finale)?
        {
            return Ok(());
        }
        let rehearses = has_run_program || session.examiner.log.is_some();
        go_through(session, diagnosed, rehearses, options, finale)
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

/// The preview that was given, asked for, or agreed to.
fn preview(session: &Session<'_>, given: Option<Preview>) -> Result<Option<Preview>> {
    let Session {
        context,
        loaded,
        examiner,
        ..
    } = session;
    let mut preview = given.or(examiner.own_preview(*context, loaded)?);
    if preview.is_none()
        && let Some(stack) = loaded.source.stack()
        && !has_telling_log(session)?
        && prompt::confirm_by_default(
            "Run `pulumi preview` for the diagnosis? It runs your program.",
        )?
    {
        preview = Some(run_preview(*context, stack)?);
    }
    preview
        .iter()
        .try_for_each(|it| it.must_be_of(&loaded.state))?;
    Ok(preview)
}

/// A log that leads somewhere needs no preview, which would only fail in the same way.
fn has_telling_log(session: &Session<'_>) -> Result<bool> {
    if session.examiner.log.is_none() {
        return Ok(false);
    }
    let evidence = Evidence {
        loaded: Some(&session.loaded),
        log: session.examiner.log,
        ..Evidence::default()
    };
    let of_log = session
        .examiner
        .diagnoser
        .diagnose(session.context, evidence)?
        .of_log;
    Ok(of_log
        .iter()
        .any(|it| !it.cures.is_empty() || it.is(&codes::ALREADY_EXISTS)))
}

/// With a question about each pair that is in doubt.
fn mapping(session: &Session<'_>, preview: &Preview) -> Result<Mapping> {
    let Session {
        context,
        loaded,
        examiner,
        ..
    } = session;
    let mapping = examiner
        .diagnoser
        .mapping(*context, preview, Some(&loaded.state));
    if mapping.ambiguous.is_empty() || refuse_other_state(preview, &loaded.state).is_err() {
        return Ok(mapping);
    }
    let request = RefactorRequest {
        preview: None,
        given: &[],
        asks: true,
    };
    request.mapping(*context, loaded, preview)
}

/// On a live stack: previews a copy with the choices made, and offers the cures for what remains, for as long as one is taken.
fn rehearse_until_clean(session: &mut Session<'_>, agenda: &mut Agenda) -> Result<()> {
    let Some(stack) = session.loaded.source.stack().cloned() else {
        return Ok(());
    };
    let mut rehearsed = 0;
    while !agenda.is_paused
        && session.choices.len() > rehearsed
        && !session.plan.verdict.has_errors()
    {
        if rehearsed == 0
            && !prompt::confirm(
                "Rehearse these choices, to see what remains? It runs your program.",
            )?
        {
            break;
        }
        rehearsed = session.choices.len();
        let preview = match preview_after(session.context, &stack, &session.plan) {
            Ok(preview) => preview,
            Err(error) => {
                check_interrupted()?;
                session.complain(&error);
                break;
            }
        };
        let copy = session.loaded.holding(session.current().clone());
        let diagnoser = &session.examiner.diagnoser;
        let mapping = diagnoser.mapping(session.context, &preview, Some(&copy.state));
        let evidence = Evidence {
            loaded: Some(&copy),
            preview: Some((&preview, &mapping)),
            ..Evidence::default()
        };
        let remaining = diagnoser
            .diagnose(session.context, evidence)?
            .of_preview
            .to_vec();
        if remaining.is_empty() {
            session.print(|doc| {
                doc.labelled(
                    0,
                    Tone::Good,
                    "Rehearsal:",
                    "with these choices, the preview is clean.",
                )
            });
            break;
        }
        session.print(|doc| {
            doc.labelled(
                0,
                Tone::Warn,
                "Rehearsal:",
                "with these choices, this remains.",
            )
        });
        offers::overview(session, Some(&remaining));
        *agenda = Agenda::of(remaining);
        agenda.go_through(session)?;
    }
    Ok(())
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

/// Asks about each finding, and then about the write.
fn go_through(
    session: &mut Session<'_>,
    diagnosed: Vec<Finding>,
    rehearses: bool,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<()> {
    offers::let_read(&diagnosed)?;
    let mut agenda = Agenda::of(diagnosed);
    agenda.go_through(session)?;
    if rehearses {
        prompt::or_back(rehearse_until_clean(session, &mut agenda))?;
    }
    while browse::menu(session, &mut agenda)? {
        if prompt::or_back(options.finish(session, finale))? == Some(true) {
            return Ok(());
        }
    }
    finale.edit.progress = Progress::NothingToWrite;
    Ok(())
}
