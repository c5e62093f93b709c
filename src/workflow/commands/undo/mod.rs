//! Taking an edit back, by restoring its backup byte for byte.
//!
//! `comparison` finds what that changes, for the `report`.

mod comparison;
pub(crate) mod report;

use std::path::Path;

use self::comparison::{backup_warnings, compare_back, open_through_pulumi};
use self::report::UndoReport;
use crate::error::{Error, Result};
use crate::json::SecretError;
use crate::plan::Plan;
use crate::plan::moving::DESTINATION_PASSPHRASE;
use crate::pulumi::Stack;
use crate::pulumi::loss::NOTHING;
use crate::state::State;
use crate::state::read::input::Input;
use crate::store::file::Target;
use crate::store::history::{Entry, History};
use crate::store::{EditCommand, Intent, OtherHalf, Store};
use crate::workflow::context::Context;
use crate::workflow::inspect::load::{Loaded, passphrase_in, pulumi_passphrase};
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Report;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::{Destination, store_of_stack};
use crate::workflow::write::edit_report::Progress;
use crate::workflow::write::once::ledger::Ledger;
use crate::workflow::write::rewind::Rewind;
use crate::workflow::write::stage::{Staged, Write, import_warning, refuse_owners_elsewhere};
use crate::workflow::write::transaction::{Terms, Transaction};

#[derive(Clone, Copy)]
pub struct UndoRequest {
    /// The entry to go back before; the last one in effect, if there is none.
    pub to: Option<u64>,
    /// Undo although the state changed since.
    pub force: bool,
    pub dry_run: bool,
}

/// Which end of a move a state is, where both are undone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Alone,
    Source,
    Destination,
}

impl End {
    fn other(self) -> Self {
        match self {
            Self::Alone => Self::Alone,
            Self::Source => Self::Destination,
            Self::Destination => Self::Source,
        }
    }
}

impl UndoRequest {
    /// The undo of `source`; and with it that of the other end, if it takes back a move.
    pub fn transaction(
        &self,
        context: Context<'_>,
        source: &StateSource,
        terms: &Terms,
    ) -> Transaction<UndoReport> {
        let (mut other_end, mut end) = (None, End::Alone);
        let mut transaction = Transaction::of(Report::<UndoReport>::about(source), |report| {
            terms.admit([source])?;
            let history = history_of(context, source)?;
            let follows =
                |entry: &Entry| entry.restores.is_some() && entry.about.other_half.is_some();
            if self.to.is_none() && history.latest().is_some_and(follows) {
                report.was_undone_with_other_half = true;
                report.edit.progress = Progress::NothingToWrite;
                return Ok(None);
            }
            other_end = self.other_end(context, source, &history)?;
            if other_end.is_some() {
                let is_destination = history.in_effect().pop().is_some_and(is_arrival);
                end = if is_destination {
                    End::Destination
                } else {
                    End::Source
                };
            }
            self.stage(context, source, end, report).map(Some)
        });
        let Some((other, half)) = other_end.filter(|_| transaction.error().is_none()) else {
            return transaction;
        };
        let last = Self { to: None, ..*self };
        let mut second = Transaction::of(Report::<UndoReport>::about(&other), |report| {
            terms.admit([&other])?;
            let write = last.stage(context, &other, end.other(), report)?;
            Ok(Some(write.with_other_half(half)))
        });
        let refusal = second.take_error();
        transaction.parties.append(&mut second.parties);
        // The source gets its resources back first, so that they are never in neither state.
        transaction
            .parties
            .sort_by_key(|party| party.report.body.entry.as_ref().is_none_or(is_arrival));
        if let Some(error) = refusal {
            transaction.fail(error);
        }
        transaction
    }

    /// The other end of the move that is taken back, while that still has its half; and how it names this end.
    fn other_end(
        &self,
        context: Context<'_>,
        source: &StateSource,
        history: &History,
    ) -> Result<Option<(StateSource, OtherHalf)>> {
        let last = history.in_effect().pop();
        let last = last.filter(|entry| self.to.is_none_or(|id| id == entry.id));
        let Some(half) = last.and_then(|entry| entry.about.other_half.as_ref()) else {
            return Ok(None);
        };
        let other = source.other_end(half);
        let Ok(others) = history_of(context, &other) else {
            return Ok(None);
        };
        let is_its_half = |entry: &&Entry| {
            entry
                .about
                .other_half
                .as_ref()
                .is_some_and(|it| it.move_id == half.move_id)
        };
        let in_effect = others.in_effect();
        if in_effect.last().is_some_and(is_its_half) {
            let back = other.half_at(source, &half.move_id);
            return Ok(Some((other, back)));
        }
        if !in_effect.iter().any(is_its_half) {
            return Ok(None);
        }
        Err(Error::refused(format!(
            "this is half of a move, and {} has been edited since its half",
            other.name()
        ))
        .hint("Undo those edits first; or `stackmend move` the resources back."))
    }

    fn stage(
        &self,
        context: Context<'_>,
        source: &StateSource,
        end: End,
        report: &mut UndoReport,
    ) -> Result<Write> {
        let write = match source {
            StateSource::File(path) => context
                .with_spinner("Reading", || self.stage_file(context, source, path, report))?,
            StateSource::Stack(stack) => self.stage_stack(context, source, stack, end, report)?,
            StateSource::Stdin => {
                return Err(Error::refused("what went through a pipe cannot be undone here").hint(
                    "`stackmend history - --json` names each backup; import one with `pulumi stack import --file BACKUP`.",
                ));
            }
        };
        if end == End::Alone {
            if report.entry.as_ref().is_some_and(is_arrival) {
                report.edit.warnings.push(Warning::UndoesHalfOfMove);
            }
            self.refuse_second_owner(context, source, &write, report)?;
        }
        report.edit.progress = Progress::Allowed;
        Ok(write)
    }

    /// What the backup has and the state has not may have gone to another stack since.
    fn refuse_second_owner(
        &self,
        context: Context<'_>,
        source: &StateSource,
        write: &Write,
        report: &mut UndoReport,
    ) -> Result<()> {
        let (loaded, backup) = match write {
            Write::Edit(staged) => (staged.loaded.clone(), staged.plan.after.clone()),
            Write::Rewind(rewind) if rewind.has_moved()? => {
                // A file that is gone, or is no state, can be restored all the same.
                let (Ok(loaded), Ok(backup)) = (Loaded::load(context, source), rewind.backup())
                else {
                    return Ok(());
                };
                (loaded, backup)
            }
            Write::Rewind(_) | Write::Records(_) => return Ok(()),
        };
        let after = loaded.state.succeeded_by(backup);
        report.edit.warnings.extend(refuse_owners_elsewhere(
            context, &loaded, &after, self.force,
        )?);
        Ok(())
    }

    fn stage_file(
        &self,
        context: Context<'_>,
        source: &StateSource,
        path: &Path,
        report: &mut UndoReport,
    ) -> Result<Write> {
        let target = Target::with_history(path, context.backup_dir)?;
        let now = target.contents()?;
        let current = now.as_ref().map(Input::sha256);
        let history = target.store.history(current)?;
        let entry = self.choose(&history, source, |expected| {
            current != Some(&expected.after)
        })?;
        if self.dry_run {
            let backup = State::from_bytes(target.store.read_backup(entry.starting_point())?);
            // A file that is gone, or is no state, can be restored all the same.
            if let (Ok(now), Ok(backup)) = (Loaded::load(context, source), backup) {
                let backup = backup.with_passphrase_if(pulumi_passphrase()?.as_ref());
                compare_back(context, &now.state, &backup, &entry, report)?;
            }
        }
        let rewind = Rewind::new(path.to_owned(), target, entry.clone(), now)?;
        report.entry = Some(entry);
        Ok(Write::Rewind(Box::new(rewind)))
    }

    fn stage_stack(
        &self,
        context: Context<'_>,
        source: &StateSource,
        stack: &Stack,
        end: End,
        report: &mut UndoReport,
    ) -> Result<Write> {
        let is_destination = end == End::Destination;
        let own = passphrase_in(DESTINATION_PASSPHRASE)?.filter(|_| is_destination);
        let passphrase = own.or(pulumi_passphrase()?);
        let loaded = Loaded::load_with(context, source, passphrase.clone(), None)?;
        if loaded.state.keys.unlock() == Err(SecretError::WrongPassphrase) {
            let hint = is_destination.then(|| {
                format!(
                    "If the move's destination has its own, put that in {DESTINATION_PASSPHRASE}."
                )
            });
            return Err(Error::from(SecretError::WrongPassphrase)
                .at(source.name())
                .hint_if(hint));
        }
        let stack = loaded.source.stack().unwrap_or(stack).clone();
        let now = &loaded.state;
        let store = store_of_stack(context, &stack, Some(now))?;
        let history = store.history(Some(now.input.sha256()))?;
        let entry = self.choose(&history, source, |expected| {
            store.changed_since(expected, now)
        })?;
        let backup = earlier_state(&store, &entry)?;
        report.edit.loaded(now);
        report.imported = Some(backup.resources.len());
        report.edit.warnings.extend(
            import_warning(now)
                .into_iter()
                .chain(loaded.older_cli())
                .chain(backup_warnings(&backup, now)),
        );
        let backup = backup.with_passphrase_if(passphrase.as_ref());
        let opened = open_through_pulumi(context, &loaded, &backup);
        let sides = opened
            .as_ref()
            .map_or((now, &backup), |it| (loaded.as_open_as_it_is(), it));
        compare_back(context, sides.0, sides.1, &entry, report)?;
        let tags = history.tags_before(entry.id);
        let mut recording = None;
        if !tags.is_empty() {
            report.tags = recording
                .insert(Ledger::read(&stack, now)?.recording(tags))
                .changes
                .clone();
        }
        let intent = Intent::undo(entry.id);
        report.entry = Some(entry);
        Ok(Write::from(Staged {
            plan: Plan::of_backup(backup, report.changes.clone()),
            destination: Destination::Stack(stack, store),
            loaded,
            intent,
            recording,
        }))
    }

    /// The entry to take back, unless the state `has_changed` since the edit that it should still be.
    fn choose(
        &self,
        history: &History,
        source: &StateSource,
        has_changed: impl FnOnce(&Entry) -> bool,
    ) -> Result<Entry> {
        let name = source.name();
        let entry = history.to_undo(self.to).map_err(|error| error.at(&name))?;
        let expected = match self.to {
            Some(_) => history.latest().unwrap_or(entry),
            None => entry,
        };
        if !self.force && has_changed(expected) {
            let message = format!(
                "{name} changed since entry {}, and an undo would take those changes back too",
                expected.id
            );
            return Err(Error::refused(message)
                .hint("`--force --dry-run` shows all that would go back. To undo anyway, pass --force; what it holds now is backed up first."));
        }
        Ok(entry.clone())
    }
}

fn is_arrival(entry: &Entry) -> bool {
    entry.command == EditCommand::MoveIn.name()
}

/// Standard input has none that could be undone.
fn history_of(context: Context<'_>, source: &StateSource) -> Result<History> {
    let store = match source {
        StateSource::File(path) => Target::with_history(path, context.backup_dir)?.store,
        StateSource::Stack(stack) => store_of_stack(context, stack, None)?,
        StateSource::Stdin => return Ok(History::default()),
    };
    store.history(None)
}

/// An empty stack is worse than a lost one, since `up` would make everything anew.
fn earlier_state(store: &Store, entry: &Entry) -> Result<State> {
    let bytes = store.read_backup(entry.starting_point())?;
    if bytes == NOTHING.as_bytes() {
        return Err(Error::refused(
            "before that entry the stack was lost, so there is no state to go back to",
        )
        .hint("For another copy, run `stackmend restore STATE --from COPY`."));
    }
    State::from_bytes(bytes)
}
