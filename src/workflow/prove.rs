//! Proving an edit with the user's own preview: rehearsed before the import, or verified after it.

use super::context::Context;
use super::destination::Destination;
use super::edit_report::{EditReport, Progress};
use super::interrupt::{check_interrupted, defer_interrupts};
use super::stage::Staged;
use crate::diagnose::effect::Effect;
use crate::diagnose::preview::Preview;
use crate::error::{Error, ErrorKind, Result};
use crate::pulumi::{Stack, rehearsal};
use crate::state::State;
use crate::store::{Receipt, Store};
use crate::words::count;

const PREVIEWING: &str = "Running `pulumi preview`";

pub fn run_preview(context: Context<'_>, stack: &Stack) -> Result<Preview> {
    let preview = defer_interrupts(|| context.with_spinner(PREVIEWING, || stack.preview()))?;
    check_interrupted()?;
    Ok(preview)
}

/// Refuses if the rehearsal of a live stack's edit shows harm. Either way the report gets the effect.
pub fn rehearse(context: Context<'_>, staged: &Staged, report: &mut EditReport) -> Result<()> {
    let Some(stack) = staged.loaded.source.stack() else {
        return Ok(());
    };
    let rehearse = || rehearsal::rehearse(stack, &staged.loaded.state, &staged.plan.after);
    let effect =
        defer_interrupts(|| context.with_spinner("Rehearsing in a throwaway backend", rehearse))?;
    check_interrupted()?;
    let effect = report.rehearsal.insert(effect);
    if !effect.did_harm() {
        return Ok(());
    }
    Err(Error::refused(format!(
        "in the rehearsal, the edit {}; the stack was not touched",
        harm(effect)
    ))
    .with_details(&effect.broken)
    .hint("If the edit needs a change to the program, make that first and rehearse again."))
}

/// A live stack with its preview from before an import.
pub struct Baseline<'a> {
    stack: &'a Stack,
    store: &'a Store,
    /// The export from before the import.
    state: &'a State,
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
            state: &staged.loaded.state,
            preview: run_preview(context, stack)?,
        }))
    }

    /// Previews the stack, which now holds `now` by the journal's `entry`, and rolls back on harm.
    pub fn verify(
        &self,
        context: Context<'_>,
        now: &State,
        entry: u64,
        report: &mut EditReport,
    ) -> Result<()> {
        // A preview that is interrupted or cannot be read proves nothing, so the edit does not stay.
        let preview = context.with_spinner(PREVIEWING, || self.stack.preview());
        let preview = preview.unwrap_or_else(|error| Preview {
            errors: vec![error.message().to_owned()],
            ..Preview::default()
        });
        let effect = report
            .verification
            .insert(Effect::of(&self.preview, &preview));
        if !effect.did_harm() {
            return Ok(());
        }
        let hash = self.state.input.sha256();
        let backup = self.store.backup_path(hash);
        report.progress = Progress::RolledBack {
            backup: backup.clone(),
        };
        let harm = harm(effect);
        Err(match restore_backup(context, self.stack, self.store, now, entry, hash) {
            Ok(_) => Error::refused(format!("the edit {harm}, so it was rolled back; the stack is as it was"))
                .with_details(&effect.broken)
                .hint("If the edit needs a change to the program, make that first and run this again."),
            Err(error) => error
                .at(format!("the edit {harm}, and the rollback failed"))
                .with_kind(ErrorKind::Partial)
                .hint(format!(
                    "The stack still holds the edit. Do not run `up` before `stackmend undo STATE`; the backup is {}.",
                    backup.display()
                )),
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
    defer_interrupts(|| {
        context.with_spinner("Restoring the backup", || {
            store.restore(stack, now, entry, hash)
        })
    })
}

fn harm(effect: &Effect) -> String {
    match effect.new.len() {
        0 => "broke the preview".to_owned(),
        new => format!("brought {}", count(new, "new diff")),
    }
}
