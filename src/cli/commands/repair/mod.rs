//! `stackmend repair`: diagnose, show, ask, write.

mod browse;
mod choice;
mod offers;
mod session;

use std::path::PathBuf;

use clap::ArgMatches;

use self::session::Session;
use crate::cli::args::{Backups, Sources};
use crate::cli::delivery::{self, Sink};
use crate::cli::evidence::{Evidence, runtime};
use crate::cli::output::changes;
use crate::cli::output::doc::Tone;
use crate::cli::output::report::{Exit, Printer, Report};
use crate::cli::shelf::Shelf;
use crate::cli::subject::{Subject, argument};
use crate::cli::{prompt, proof, terminal};
use crate::error::{Error, ErrorKind, Result};
use crate::preview::Preview;
use crate::preview::diagnose::{Context, diagnose};
use crate::state::keyring::Closed;
use crate::store;

/// How many resources with the same changes are listed before the rest are counted.
const SAMPLE: usize = 3;

/// Find what is wrong, and mend it one question at a time
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend repair [OPTIONS] <STATE>",
    after_help = "Nothing is written before the last question. Esc or Ctrl-C leaves at any point.

Examples:
  stackmend repair state.json --preview preview.json
  stackmend repair --stack dev"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    evidence: Evidence,
    /// Write here and leave the input alone
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Ask and plan as usual, and write no state
    #[arg(long)]
    dry_run: bool,
    /// Keep the choices as a recipe for other stacks, without secret values
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    /// Show secrets in the plans
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    backups: Backups,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [subject] = self.sources.exactly(matches)?;
        let printer = Printer {
            to_stderr: delivery::is_pipe(&subject, self.output.as_deref()),
            ..Printer::default()
        };
        Ok(printer
            .print(&Report::of(&subject).with(|report| self.guide(report, &subject, printer))))
    }

    fn guide(&self, report: &mut Report, subject: &Subject, printer: Printer) -> Result<()> {
        if !terminal::can_ask() || matches!(subject, Subject::Stdin) {
            return Err(Error::refused("`repair` asks questions, and needs a terminal on standard input")
                .hint("In a script, `stackmend check STATE` names the recipes, and `stackmend apply STATE -r RECIPE` runs them."));
        }
        self.save_recipe
            .iter()
            .filter(|path| path.exists())
            .try_for_each(|path| Err(store::exists(path)))?;
        let (shelf, given, loaded) = (
            Shelf::with(&self.evidence.recipe)?,
            self.evidence.read()?,
            subject.load()?,
        );
        if !self.dry_run && subject.stack().is_none() {
            Sink::new(&loaded, self.output.as_deref(), &self.backups)?;
        }
        report.introduce(&loaded.state);
        printer.flush(report);
        let preview = self.preview(given, &loaded.subject)?;
        preview
            .iter()
            .try_for_each(|preview| preview.must_be_of(&loaded.state))?;
        let runtime = runtime(
            self.sources.cwd(),
            &[self.evidence.preview.as_ref(), self.sources.states.first()],
        );
        let context = Context {
            state: Some(&loaded.state),
            recipes: &shelf.recipes,
            runtime: &runtime,
            show_secrets: self.show_secrets,
        };
        let diagnosed = preview.map(|preview| {
            terminal::working("Reading the preview", || diagnose(&preview, context))
        });
        let mut session = Session::new(
            loaded,
            &shelf,
            printer,
            self.show_secrets,
            self.output.is_none(),
        )?;
        offers::overview(&session, diagnosed.as_deref());
        offers::go_through(&mut session, &diagnosed.unwrap_or_default())?;
        loop {
            if !browse::menu(&mut session)? {
                report.doc.say(0, "Nothing was written.");
                return Ok(());
            }
            if self.finish(report, &mut session)? {
                return Ok(());
            }
        }
    }

    fn preview(&self, given: Option<Preview>, subject: &Subject) -> Result<Option<Preview>> {
        match (given.or(self.evidence.run(subject)?), subject.stack()) {
            (None, Some(stack))
                if prompt::confirm(
                    "Run `pulumi preview` for the diagnosis? It runs your program.",
                )? =>
            {
                proof::preview(stack).map(Some)
            }
            (preview, _) => Ok(preview),
        }
    }

    /// Shows the whole plan and writes it. Returns false to go back to the menu.
    fn finish(&self, report: &mut Report, session: &mut Session<'_>) -> Result<bool> {
        let planned = session.plan.clone();
        report.doc.heading("The whole plan");
        changes::report(report, &planned, Some(2 * SAMPLE));
        let is_import = delivery::is_import(&session.loaded.subject, self.output.as_deref());
        if is_import {
            delivery::warn_of_pending(report, &session.loaded.state);
        } else {
            delivery::warn_of_plaintext(report, &session.loaded.state, &planned.after);
        }
        session.printer.flush(report);
        if let Err(error) = planned.verdict.allow(true) {
            session.printer.doc(
                &report.describe(
                    &Error::refused(error.message())
                        .hint("Choose another repair for it, or take the last choice back."),
                ),
            );
            return Ok(false);
        }
        let force = planned.verdict.has_errors();
        if self.dry_run {
            report
                .doc
                .labelled(0, Tone::Note, "Dry run:", "no state was written.");
        } else {
            let Some(verify) = self.consent(report, session, is_import, force)? else {
                return Ok(false);
            };
            let sink = Sink::new(&session.loaded, self.output.as_deref(), &self.backups)?;
            let receipt = proof::write(
                report,
                &sink,
                &session.loaded,
                &planned.after,
                &delivery::intent("repair", &planned),
                verify,
            )?;
            sink.conclude(
                report,
                &session.loaded,
                &planned.after,
                &receipt,
                &self.backups,
            );
        }
        let flags = [
            self.output.as_ref().map(|path| {
                format!(
                    " -o {}",
                    if path.as_os_str() == "-" {
                        "-".to_owned()
                    } else {
                        argument(path)
                    }
                )
            }),
            force.then(|| " --force".to_owned()),
        ];
        report.doc.say(0, "The same edit, without questions:");
        let command = format!(
            "stackmend apply {} {}{}",
            report.arguments,
            choice::arguments(&session.choices),
            flags.into_iter().flatten().collect::<String>()
        );
        report.doc.command(2, command);
        if let Some(path) = &self.save_recipe {
            // The state is written by now, so this is not a refusal.
            let kind = if self.dry_run {
                ErrorKind::Failed
            } else {
                ErrorKind::Partial
            };
            store::create_new(path, &choice::recipe_file(path, &session.choices))
                .map_err(|error| error.with_kind(kind))?;
            report.doc.say(
                0,
                format!("Saved the choices as the recipe {}.", path.display()),
            );
        }
        Ok(true)
    }

    /// Asks the last question. Returns whether to verify the import, or `None` to go back to the menu.
    fn consent(
        &self,
        report: &mut Report,
        session: &mut Session<'_>,
        is_import: bool,
        force: bool,
    ) -> Result<Option<bool>> {
        let mut verify = false;
        if is_import {
            if matches!(
                session.loaded.state.keys.unlock(),
                Err(Closed::NoPassphrase | Closed::WrongPassphrase)
            ) {
                session.unlock("Pulumi needs the passphrase to import.")?;
            }
            let ways = [
                "Rehearse first, in a throwaway backend (runs your program)",
                "Verify afterwards, and roll back on harm (runs your program)",
                "Import without a proof",
            ];
            match (
                prompt::select("Prove the repair?", &ways, 0)?,
                session.loaded.subject.stack(),
            ) {
                (0, Some(stack)) => {
                    let rehearsed =
                        proof::rehearse(report, stack, &session.loaded.state, &session.plan.after);
                    session.printer.flush(report);
                    if let Err(error) = rehearsed {
                        terminal::go_on()?;
                        session.printer.doc(&report.describe(&error));
                        return Ok(None);
                    }
                }
                (way, _) => verify = way == 1,
            }
        }
        let place = self
            .output
            .as_ref()
            .map_or(report.name.clone(), |path| path.display().to_string());
        let question = format!(
            "{} {place}{}?",
            if is_import { "Import into" } else { "Write" },
            if force {
                ", with the errors that remain"
            } else {
                ""
            }
        );
        prompt::confirm(&question)?
            .then_some(Some(verify))
            .ok_or_else(terminal::cancelled)
    }
}
