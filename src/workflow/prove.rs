//! Proving an edit with the user's own preview: rehearsed before the import, or verified after it.

use super::context::Context;
use super::destination::Destination;
use super::edit_report::{EditReport, Progress};
use super::stage::Staged;
use crate::diagnose::effect::{Effect, Outcome};
use crate::diagnose::preview::Preview;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{check_interrupted, is_interrupted};
use crate::pulumi::{Stack, rehearsal};
use crate::state::State;
use crate::state::secret_texts::secret_texts;
use crate::store::{Receipt, Store};

const PREVIEWING: &str = "Running `pulumi preview`";

pub fn run_preview(context: Context<'_>, stack: &Stack) -> Result<Preview> {
    context.with_spinner(PREVIEWING, || stack.preview())
}

/// Refuses if the rehearsal of a live stack's edit shows harm. Either way the report gets the effect.
pub fn rehearse(context: Context<'_>, staged: &Staged, report: &mut EditReport) -> Result<()> {
    let Some(stack) = staged.loaded.source.stack() else {
        return Ok(());
    };
    let rehearse = || rehearsal::rehearse(stack, &staged.loaded.state, &staged.plan.after);
    let previews = context.with_spinner("Rehearsing in a throwaway backend", rehearse);
    check_interrupted()?;
    let (before, after) = previews.map_err(|error| staged.plan.after.scrub(error))?;
    let effect = report.rehearsal.insert(effect_of(staged, &before, &after));
    let Some(objection) = effect.objection() else {
        return Ok(());
    };
    Err(Error::refused(format!(
        "in the rehearsal, {objection}; the stack was not touched"
    ))
    .with_details(&effect.errors)
    .hint(next_step(effect)))
}

/// A live stack with its preview from before an import.
pub struct Baseline<'a> {
    stack: &'a Stack,
    store: &'a Store,
    staged: &'a Staged,
    preview: Preview,
}

impl<'a> Baseline<'a> {
    /// `None` unless the edit is an import.
    pub fn take(context: Context<'_>, staged: &'a Staged) -> Result<Option<Self>> {
        let Destination::Stack(stack, store) = &staged.destination else {
            return Ok(None);
        };
        Ok(Some(Self {
            stack,
            store,
            staged,
            preview: run_preview(context, stack)?,
        }))
    }

    /// Previews the stack, which now holds `now` by the journal's `entry`, and rolls back unless that proves the edit.
    pub fn verify(
        &self,
        context: Context<'_>,
        now: &State,
        entry: u64,
        report: &mut EditReport,
    ) -> Result<()> {
        let objection = match run_preview(context, self.stack) {
            Ok(preview) => {
                let effect =
                    report
                        .verification
                        .insert(effect_of(self.staged, &self.preview, &preview));
                let Some(objection) = effect.objection() else {
                    return Ok(());
                };
                Error::refused(objection)
                    .with_details(&effect.errors)
                    .hint(next_step(effect))
            }
            Err(_) if is_interrupted() => Error::refused("the verification was interrupted")
                .hint("Run the command again to start over."),
            Err(error) => error,
        };
        let hash = self.staged.loaded.state.input.sha256();
        let backup = self.store.backup_path(hash);
        report.progress = Progress::RolledBack {
            backup: backup.clone(),
        };
        let cause = objection.message();
        Err(match restore_backup(context, self.stack, self.store, now, entry, hash) {
            Ok(_) => Error::refused(format!("{cause}, so the edit was rolled back; the stack is as it was"))
                .with_details(objection.details())
                .hint(objection.hints().join(" ")),
            Err(error) => error.at(format!("{cause}, and the rollback failed")).with_kind(ErrorKind::Partial)
                .hint(format!("The stack may still hold the edit. Do not run `up` before `stackmend undo STATE`; the backup is {}.", backup.display())),
        })
    }
}

/// Imports the backup `hash` over `now`, taking back the journal's `entry`.
pub fn restore_backup(
    context: Context<'_>,
    stack: &Stack,
    store: &Store,
    now: &State,
    entry: u64,
    hash: &str,
) -> Result<Receipt> {
    context.with_spinner("Restoring the backup", || {
        store.restore(stack, now, entry, hash)
    })
}

fn effect_of(staged: &Staged, before: &Preview, after: &Preview) -> Effect {
    let mut effect = Effect::of(before, after, &staged.plan.touched_urns());
    effect.scrub(&secret_texts(&[&staged.loaded.state, &staged.plan.after]));
    effect
}

fn next_step(effect: &Effect) -> &'static str {
    match effect.outcome {
        Outcome::Unproven => {
            "Mend what Pulumi names, perhaps with a further recipe in the same run. Without a proof, the edit can still be imported."
        }
        _ => "If the edit needs a change to the program, make that first and run this again.",
    }
}
