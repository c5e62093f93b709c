//! Proving an edit with the user's own preview: rehearsed before the import, or verified after it.

use super::context::Context;
use super::destination::Destination;
use super::edit_report::{EditReport, Progress};
use super::stage::Staged;
use crate::diagnose::effect::{Effect, Outcome};
use crate::diagnose::preview::Preview;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{check_interrupted, is_interrupted};
use crate::plan::Plan;
use crate::pulumi::Stack;
use crate::pulumi::rehearsal::Rehearsal;
use crate::state::State;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::store::{Intent, Receipt, Store, TagChange};
use crate::words::count;
use crate::workflow::destination::Committed;

const REHEARSING: &str = "Rehearsing in a throwaway backend";
const PREVIEWING: &str = "Running `pulumi preview`";

pub fn run_preview(context: Context<'_>, stack: &Stack) -> Result<Preview> {
    context.with_spinner(PREVIEWING, || stack.preview())
}

/// Refuses if the rehearsal of a live stack's edit shows harm. Either way the report gets the effect.
pub fn rehearse(context: Context<'_>, staged: &Staged, report: &mut EditReport) -> Result<()> {
    let Some(stack) = staged.loaded.source.stack() else {
        return Ok(());
    };
    let rehearsal =
        context.with_spinner(REHEARSING, || Rehearsal::start(stack, &staged.plan.after))?;
    rehearse_in(context, &rehearsal, staged, report)
}

fn rehearse_in(
    context: Context<'_>,
    rehearsal: &Rehearsal,
    staged: &Staged,
    report: &mut EditReport,
) -> Result<()> {
    let previews = context.with_spinner(REHEARSING, || {
        let before = rehearsal.preview_of(&staged.loaded.state)?;
        import_and_refresh(rehearsal, &staged.plan)?;
        Ok::<_, Error>((before, rehearsal.stack.preview()?))
    });
    check_interrupted()?;
    let (before, after) = previews?;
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

/// The preview that would follow `plan`, with the stack left alone.
pub fn preview_after(context: Context<'_>, stack: &Stack, plan: &Plan) -> Result<Preview> {
    context.with_spinner(REHEARSING, || {
        let rehearsal = Rehearsal::start(stack, &plan.after)?;
        import_and_refresh(&rehearsal, plan)?;
        rehearsal.stack.preview()
    })
}

fn import_and_refresh(rehearsal: &Rehearsal, plan: &Plan) -> Result<()> {
    rehearsal.import(&plan.after)?;
    if plan.to_refresh.is_empty() {
        return Ok(());
    }
    let refreshed = rehearsal
        .stack
        .refresh(&plan.to_refresh)
        .and_then(|()| rehearsal.stack.export());
    let found = refreshed
        .map_err(|error| plan.after.scrub(error))
        .and_then(|now| refuse_vanished(plan, &now));
    found.map_err(|error| error.at("the stack was not touched; in a rehearsal"))
}

/// A refresh forgets what it does not find.
pub fn refuse_vanished(plan: &Plan, now: &State) -> Result<()> {
    let is_there = |urn: &&Urn| {
        now.resources
            .iter()
            .any(|resource| resource.urn == **urn && !resource.delete)
    };
    match plan.to_refresh.iter().find(|urn| !is_there(urn)) {
        Some(urn) => Err(Error::refused(format!(
            "the refresh found no object with the id that was given for {}",
            urn.label()
        ))
        .hint("Give the id that `pulumi import` would take.")),
        None => Ok(()),
    }
}

/// An import ends pending operations for good, so what may still go wrong after it is tried on a copy
/// first. A stack that cannot be rehearsed goes without.
pub fn rehearse_what_cannot_be_undone(
    context: Context<'_>,
    staged: &Staged,
    verify: bool,
    report: &mut EditReport,
) -> Result<()> {
    let Destination::Stack(stack, _) = &staged.destination else {
        return Ok(());
    };
    let can_go_wrong = verify || !staged.plan.to_refresh.is_empty();
    if staged.loaded.state.pending.is_empty() || !can_go_wrong || report.rehearsal.is_some() {
        return Ok(());
    }
    match context.with_spinner(REHEARSING, || Rehearsal::start(stack, &staged.plan.after)) {
        Ok(rehearsal) if verify => rehearse_in(context, &rehearsal, staged, report),
        Ok(rehearsal) => {
            context.with_spinner(REHEARSING, || import_and_refresh(&rehearsal, &staged.plan))
        }
        Err(_) => check_interrupted(),
    }
}

/// An edit that a live stack has taken.
pub struct Import {
    pub entry: u64,
    /// The stack's export since.
    pub now: State,
}

impl Import {
    pub fn of(committed: &Committed) -> Option<Self> {
        Some(Self {
            entry: committed.receipt.id,
            now: committed.read_back.clone()?,
        })
    }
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

    /// Previews the stack, which now holds the edit, and says why that must not stay, if it must not.
    pub fn objection(&self, context: Context<'_>, report: &mut EditReport) -> Option<Error> {
        match run_preview(context, self.stack) {
            Ok(preview) => {
                let effect =
                    report
                        .verification
                        .insert(effect_of(self.staged, &self.preview, &preview));
                Some(
                    Error::refused(effect.objection()?)
                        .with_details(&effect.errors)
                        .hint(next_step(effect)),
                )
            }
            Err(_) if is_interrupted() => Some(
                Error::refused("the verification was interrupted")
                    .hint("Run the command again to start over."),
            ),
            Err(error) => Some(error),
        }
    }

    /// Takes the edit back, and returns the error that says how things stand.
    pub fn roll_back(
        &self,
        context: Context<'_>,
        import: &Import,
        objection: &Error,
        report: &mut EditReport,
    ) -> Error {
        let before = &self.staged.loaded.state;
        let hash = before.input.sha256();
        let backup = self.store.backup_path(hash);
        report.progress = Progress::RolledBack {
            backup: backup.clone(),
        };
        let cause = objection.message();
        let tags = self.staged.tag_changes().iter().map(TagChange::reversed);
        let intent = Intent::undo(import.entry).with_tags(tags.collect());
        if let Err(error) =
            restore_backup(context, self.stack, self.store, &import.now, &intent, hash)
        {
            let hint = format!(
                "The stack may still hold the edit. Do not run `up` before `stackmend undo \
                 STATE`; the backup is {}.",
                backup.display()
            );
            return error
                .at(format!("{cause}, and the rollback failed"))
                .with_kind(ErrorKind::Partial)
                .hint(hint)
                .for_state(&self.staged.loaded.source.arguments());
        }
        let rolled_back = match before.pending.len() {
            0 => Error::refused(format!(
                "{cause}, so the edit was rolled back; the stack is as it was"
            )),
            lost => {
                let message = format!(
                    "{cause}, so the resources were rolled back; no import can bring back the {}",
                    count(lost, "pending operation")
                );
                Error::new(ErrorKind::Partial, message).hint(format!(
                    "Their only record is now {}. Look in the cloud for each before the next `up`.",
                    backup.display()
                ))
            }
        };
        rolled_back
            .with_details(objection.details())
            .hint(objection.hints().join(" "))
    }
}

/// Imports the backup `hash` over `now`.
pub fn restore_backup(
    context: Context<'_>,
    stack: &Stack,
    store: &Store,
    now: &State,
    intent: &Intent,
    hash: &str,
) -> Result<Receipt> {
    context.with_spinner("Restoring the backup", || {
        store.restore(stack, now, intent, hash)
    })
}

fn effect_of(staged: &Staged, before: &Preview, after: &Preview) -> Effect {
    let mut effect = Effect::of(
        before,
        after,
        &staged.plan.touched_urns(),
        &staged.plan.expected_creates,
    );
    effect.scrub(&secret_texts(&[&staged.loaded.state, &staged.plan.after]));
    effect
}

fn next_step(effect: &Effect) -> &'static str {
    match effect.outcome {
        Outcome::Unproven => {
            "Mend what Pulumi names, perhaps with a further recipe in the same run. Without a \
             proof, the edit can still be imported."
        }
        _ => "If the edit needs a change to the program, make that first and run this again.",
    }
}
