//! The end of a guided repair: the whole plan, the last questions, and the write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::session::{SAMPLE, Session};
use crate::Plan;
use crate::check::cure::Offer;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::edit;
use crate::cli::output::teardown;
use crate::cli::output::view::View;
use crate::cli::prompt;
use crate::diagnose::advice::choice;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{check_interrupted, is_interrupted};
use crate::json::SecretError;
use crate::state::meaning::meaning;
use crate::state::sst::SstCheckout;
use crate::store::{EditCommand, create_new};
use crate::workflow::commands::unblock::Unblocked;
use crate::workflow::report::Report;
use crate::workflow::report::{Body, Subject};
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::{EditReport, PlanReport, Progress};
use crate::workflow::write::stage::{StageOptions, stage};
use crate::workflow::write::transaction::Terms;
use crate::workflow::write::transaction::Transaction;
use crate::workflow::write::transaction::carry_out;

pub struct FinishOptions<'a> {
    pub output: Option<&'a Path>,
    pub terms: Terms,
    pub save_recipe: Option<&'a Path>,
    /// The meanings of the states that this run has left behind.
    pub left_behind: &'a HashSet<String>,
    /// Whether a preview can prove the edit.
    pub offers_proof: bool,
}

/// What is printed after the last question.
#[derive(Default, Serialize)]
pub struct Finale {
    #[serde(flatten)]
    pub edit: EditReport,
    /// The `apply` that makes the same edit.
    pub offer: Option<Offer>,
    saved_recipe: Option<PathBuf>,
    /// How a destroy stands after the edit.
    pub destroy: Option<Unblocked>,
    /// Other repairs wait for this write.
    #[serde(skip)]
    pub has_more: bool,
    /// The meaning of the state that was written over.
    #[serde(skip)]
    pub started_from: Option<String>,
}

impl FinishOptions<'_> {
    /// Shows the whole plan and writes it. Returns false to go back to the menu.
    pub fn finish(&self, session: &mut Session<'_>, finale: &mut Finale) -> Result<bool> {
        let is_import = Place::of(&session.loaded.source, self.output) == Place::Stack;
        let after = meaning(&session.plan.after);
        if self.left_behind.contains(&after) {
            return Err(Error::refused("this would bring back a state that the repair has already left")
                .hint("Two cures undo each other, so neither is right. `stackmend history STATE` shows them, and `stackmend undo STATE` goes back."));
        }
        let mut transaction = self.stage(session);
        session.print(|doc| {
            doc.heading("The whole plan");
            for report in transaction.reports() {
                edit::plan_and_warnings(doc, &report.body, Some(2 * SAMPLE));
            }
        });
        // A result that the gate refuses leads back to the menu. Any other failure ends the session.
        if let Err(error) = session.plan.verdict.allow(true) {
            session.complain(
                &Error::refused(error.message())
                    .hint("Choose another repair for it, or take the last choice back."),
            );
            return Ok(false);
        }
        transaction.take_error().map_or(Ok(()), Err)?;
        let mut terms = Terms {
            asks_for_files: true,
            question: Some(self.last_question(session)),
            ..self.terms.clone()
        };
        if is_import && !terms.dry_run {
            if matches!(
                session.loaded.state.keys.unlock(),
                Err(SecretError::NoPassphrase | SecretError::WrongPassphrase)
            ) {
                session.unlock("Pulumi needs the passphrase to import.")?;
                transaction = self.stage(session);
            }
            if self.offers_proof {
                choose_proof(&mut terms)?;
            }
        }
        let Some(outcome) = write_with_retry(session, transaction, terms, &mut finale.edit)? else {
            return Ok(false);
        };
        let before = meaning(&session.loaded.state);
        finale.started_from = Some(before).filter(|before| *before != after);
        // The answers are worth keeping, whatever became of the write.
        let saved = self.save_recipe(session, finale);
        outcome.and(saved).map(|()| true)
    }

    /// The same for a plan that is none of the session's choices.
    pub fn finish_apart(
        &self,
        session: &mut Session<'_>,
        plan: Plan,
        finale: &mut Finale,
    ) -> Result<bool> {
        let before = std::mem::replace(&mut session.plan, plan);
        let options = FinishOptions {
            save_recipe: None,
            terms: self.terms.clone(),
            ..*self
        };
        let finished = prompt::or_back(options.finish(session, finale));
        session.plan = before;
        Ok(finished? == Some(true))
    }

    fn stage(&self, session: &Session<'_>) -> Transaction<EditReport> {
        let options = StageOptions {
            command: EditCommand::Repair,
            dry_run: self.terms.dry_run,
            output: self.output,
            force: true,
        };
        Transaction::of(
            Report::about(&session.loaded.source),
            |report: &mut EditReport| {
                report.plan = Some(PlanReport::of(&session.plan, &session.loaded, None));
                let staged = stage(
                    session.context,
                    session.loaded.clone(),
                    session.plan.clone(),
                    options,
                    report,
                )?;
                Ok(Some(staged.into()))
            },
        )
    }

    fn last_question(&self, session: &Session<'_>) -> String {
        let source = &session.loaded.source;
        let action = match Place::of(source, self.output) {
            Place::File(path) if SstCheckout::at(&path).is_some() => {
                "Write it, for SST to push".to_owned()
            }
            Place::File(path) => format!("Write {}", path.display()),
            Place::Pipe => "Write to standard output".to_owned(),
            Place::Stack => format!("Import into {}", source.name()),
        };
        if session.plan.verdict.has_errors() {
            format!("{action}, with the errors that remain?")
        } else {
            format!("{action}?")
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

/// Asks how to prove an import, unless a flag has said.
fn choose_proof(terms: &mut Terms) -> Result<()> {
    if !(terms.rehearse || terms.verify || terms.yes) {
        let ways = [
            "Rehearse first, in a throwaway backend (runs your program)",
            "Verify afterwards, and roll back on harm (runs your program)",
            "Import without a proof",
        ];
        let picked = prompt::select("Prove the repair?", &ways, 0)?;
        (terms.rehearse, terms.verify) = (picked == 0, picked == 1);
    }
    Ok(())
}

/// How the write ended; `None` if its rehearsal showed harm. The outer error is the user's leaving.
fn write_with_retry(
    session: &Session<'_>,
    transaction: Transaction<EditReport>,
    mut terms: Terms,
    report: &mut EditReport,
) -> Result<Option<Result<()>>> {
    let mut transactions = [transaction];
    let show_proofs = |all: &[Transaction<EditReport>]| {
        for report in all.iter().flat_map(Transaction::reports) {
            session.print(|doc| edit::proofs(doc, &report.body));
        }
    };
    loop {
        let has_shown = carry_out(session.context, &mut transactions, &terms, |all| {
            if terms.has_proof() {
                show_proofs(all);
            }
        })
        .has_shown;
        if !has_shown {
            show_proofs(&transactions);
        }
        let error = transactions[0].take_error();
        if let Some(written) = transactions[0].reports().next() {
            *report = EditReport {
                progress: written.body.progress.clone(),
                verification: written.body.verification.clone(),
                ..EditReport::default()
            };
        }
        match error {
            Some(error) if !has_shown => {
                check_interrupted()?;
                session.complain(&error);
                return Ok(None);
            }
            Some(error)
                if error.is_escape()
                    || (is_interrupted()
                        && matches!(report.progress, Progress::Allowed)
                        && error.kind() == ErrorKind::Refused) =>
            {
                return Err(error);
            }
            Some(error) if error.kind() == ErrorKind::Failed && !is_interrupted() => {
                session.complain(&error);
                if !prompt::confirm("Your answers are kept. Try the write again?").unwrap_or(false)
                {
                    return Ok(Some(Err(Error::refused("nothing was written").hint(
                        if session.choices.is_empty() {
                            "Fix what failed, then run `repair` again."
                        } else {
                            "Fix what failed, then run the command above."
                        },
                    ))));
                }
                (terms.yes, terms.rehearse, terms.ask) = (true, false, None);
            }
            error => return Ok(Some(error.map_or(Ok(()), Err))),
        }
    }
}

impl Body for Finale {}

impl View for Finale {
    /// How it ended comes last, where the eye is.
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        if let Some(offer) = &self.offer {
            doc.say(0, "The same edit, without questions:");
            doc.command(2, &offer.command());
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
        if let Some(unblocked) = &self.destroy {
            teardown::leftovers(doc, &unblocked.outcome);
        }
    }
}
