//! The end of a guided repair: the whole plan, the last questions, and the write.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::session::{SAMPLE, Session};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::edit;
use crate::cli::output::view::View;
use crate::cli::prompt;
use crate::command::ShellCommand;
use crate::diagnose::advice::choice;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{check_interrupted, is_interrupted};
use crate::json::SecretError;
use crate::store::{EditCommand, create_new};
use crate::workflow::destination::Place;
use crate::workflow::edit_report::{EditReport, PlanReport, Progress};
use crate::workflow::prove::rehearse;
use crate::workflow::report::{Body, Subject};
use crate::workflow::stage::{StageOptions, Staged, stage};
use crate::workflow::write::{Consent, WriteOptions, write};

pub struct FinishOptions<'a> {
    pub output: Option<&'a Path>,
    pub dry_run: bool,
    pub save_recipe: Option<&'a Path>,
}

/// What is printed after the last question.
#[derive(Default, Serialize)]
pub struct Finale {
    #[serde(flatten)]
    pub edit: EditReport,
    /// The `apply` that makes the same edit.
    pub command: Option<ShellCommand>,
    saved_recipe: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Proof {
    Rehearse,
    Verify,
    None,
}

impl FinishOptions<'_> {
    /// Shows the whole plan and writes it. Returns false to go back to the menu.
    pub fn finish(&self, session: &mut Session<'_>, finale: &mut Finale) -> Result<bool> {
        let mut report = EditReport {
            plan: Some(PlanReport::of(&session.plan, &session.loaded, None)),
            ..EditReport::default()
        };
        // A result that the check refuses leads back to the menu. Any other failure of `stage` ends the session.
        let allowed = session.plan.verdict.allow(true);
        let options = StageOptions {
            output: self.output,
            force: true,
        };
        let staged = stage(
            session.context,
            session.loaded.clone(),
            session.plan.clone(),
            options,
            &mut report,
        );
        session.print(|doc| {
            doc.heading("The whole plan");
            edit::plan_and_warnings(doc, &report, Some(2 * SAMPLE));
        });
        if let Err(error) = allowed {
            session.complain(
                &Error::refused(error.message())
                    .hint("Choose another repair for it, or take the last choice back."),
            );
            return Ok(false);
        }
        let mut staged = staged?;
        let mut outcome = Ok(());
        if self.dry_run {
            finale.edit.progress = Progress::DryRun;
        } else {
            let Some(proof) = choose_proof(session, &mut staged, options, &mut report)? else {
                return Ok(false);
            };
            let consent = Consent::ask(session.context, &last_question(&staged))?;
            outcome = self.write_with_retry(session, &staged, consent, proof, &mut finale.edit);
        }
        // The answers are worth keeping, whatever became of the write.
        let saved = self.save_recipe(session, finale);
        outcome.and(saved).map(|()| true)
    }

    fn write_with_retry(
        &self,
        session: &Session<'_>,
        staged: &Staged,
        consent: Consent,
        proof: Proof,
        report: &mut EditReport,
    ) -> Result<()> {
        let options = WriteOptions {
            command: EditCommand::Repair,
            verify: proof == Proof::Verify,
        };
        loop {
            match write(session.context, staged, consent, options, report) {
                Err(error) if error.kind() == ErrorKind::Failed && !is_interrupted() => {
                    session.complain(&error);
                    if !prompt::confirm("Your answers are kept. Try the write again?")
                        .unwrap_or(false)
                    {
                        return Err(Error::refused("nothing was written")
                            .hint("Mend what failed, then run the command above."));
                    }
                }
                outcome => return outcome,
            }
        }
    }

    fn save_recipe(&self, session: &Session<'_>, finale: &mut Finale) -> Result<()> {
        let Some(path) = self.save_recipe else {
            return Ok(());
        };
        let kind = if finale.edit.written().is_some() {
            ErrorKind::Partial
        } else {
            ErrorKind::Failed
        };
        create_new(path, &choice::recipe_file(path, &session.choices))
            .map_err(|error| error.with_kind(kind))?;
        finale.saved_recipe = Some(path.to_owned());
        Ok(())
    }
}

/// Asks how to prove an import, and runs a rehearsal. Returns `None` if that showed harm.
fn choose_proof(
    session: &mut Session<'_>,
    staged: &mut Staged,
    options: StageOptions<'_>,
    report: &mut EditReport,
) -> Result<Option<Proof>> {
    if !staged.is_import() {
        return Ok(Some(Proof::None));
    }
    if matches!(
        session.loaded.state.keys.unlock(),
        Err(SecretError::NoPassphrase | SecretError::WrongPassphrase)
    ) {
        session.unlock("Pulumi needs the passphrase to import.")?;
        *staged = stage(
            session.context,
            session.loaded.clone(),
            session.plan.clone(),
            options,
            report,
        )?;
    }
    let ways = [
        (
            Proof::Rehearse,
            "Rehearse first, in a throwaway backend (runs your program)",
        ),
        (
            Proof::Verify,
            "Verify afterwards, and roll back on harm (runs your program)",
        ),
        (Proof::None, "Import without a proof"),
    ];
    let proof = prompt::choose("Prove the repair?", &ways, Proof::Rehearse)?;
    if proof == Proof::Rehearse {
        let rehearsed = rehearse(session.context, staged, report);
        session.print(|doc| edit::effect(doc, "Rehearsal:", report.rehearsal.as_ref()));
        if let Err(error) = rehearsed {
            check_interrupted()?;
            session.complain(&error);
            return Ok(None);
        }
    }
    Ok(Some(proof))
}

fn last_question(staged: &Staged) -> String {
    let action = match staged.destination.place() {
        Place::File(path) => format!("Write {}", path.display()),
        Place::Pipe => "Write to standard output".to_owned(),
        Place::Stack => format!("Import into {}", staged.loaded.source.name()),
    };
    if staged.plan.verdict.has_errors() {
        format!("{action}, with the errors that remain?")
    } else {
        format!("{action}?")
    }
}

impl Body for Finale {}

impl View for Finale {
    /// How it ended comes last, where the eye is.
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        if let Some(command) = &self.command {
            doc.say(0, "The same edit, without questions:");
            doc.command(2, command);
        }
        if let Some(path) = &self.saved_recipe {
            doc.say(
                0,
                format!("Saved the choices as the recipe {}.", path.display()),
            );
        }
        match &self.edit.progress {
            Progress::DryRun => doc.labelled(0, Tone::Note, "Dry run:", "no state was written."),
            Progress::Written(write) => {
                edit::effect(doc, "Verification:", self.edit.verification.as_ref());
                edit::backups(doc, &write.record);
                doc.say(0, "To go back:");
                doc.command(2, &write.way_back);
                edit::next_steps(doc, write);
                edit::done(doc, write);
            }
            _ => self.edit.closing(doc, subject),
        }
    }
}
