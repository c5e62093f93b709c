//! Taking an edit back, by restoring its backup byte for byte.

use std::path::Path;

use serde::Serialize;

use crate::check::gate::verdict::breach;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::plan::engine::change::Change;
use crate::pulumi::Stack;
use crate::state::State;
use crate::state::read::input::{Input, MAX_STATE_BYTES, read_file};
use crate::store::file::Target;
use crate::store::history::{Entry, History};
use crate::store::{EditCommand, Intent, TagChange};
use crate::workflow::commands::diff::StateDiff;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::load::pulumi_passphrase;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Body;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Destination;
use crate::workflow::write::destination::Place;
use crate::workflow::write::destination::{import_command, store_of_stack};
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::edit_report::HasEdit;
use crate::workflow::write::edit_report::Progress;
use crate::workflow::write::edit_report::Written;
use crate::workflow::write::once::ledger::Ledger;
use crate::workflow::write::rewind::Rewind;
use crate::workflow::write::stage::Staged;
use crate::workflow::write::stage::Write;
use crate::workflow::write::stage::import_warning;

#[derive(Clone, Default, Serialize)]
pub struct UndoReport {
    #[serde(flatten)]
    pub edit: EditReport,
    /// The entry that is taken back.
    #[serde(skip)]
    pub entry: Option<Entry>,
    /// For a live stack: how many resources its backup has.
    #[serde(skip)]
    pub imported: Option<usize>,
    /// What the undo changes; a file's only in a dry run, since that takes both versions into memory.
    #[serde(skip)]
    pub changes: Vec<Change>,
    /// The records of `--once` that go back with the state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<TagChange>,
    /// For a file that import can read.
    #[serde(skip)]
    pub next: Option<ImportAgain>,
}

impl HasEdit for UndoReport {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

/// The import that makes the stack follow a restored file.
#[derive(Clone)]
pub struct ImportAgain {
    pub command: ShellCommand,
    pub empties_stack: bool,
}

impl Body for UndoReport {
    fn changes(&self) -> &[Change] {
        &self.changes
    }

    fn warnings(&self) -> Vec<Warning> {
        self.edit.warnings()
    }
}

#[derive(Clone, Copy)]
pub struct UndoRequest {
    /// The entry to go back before; the last one in effect, if there is none.
    pub to: Option<u64>,
    /// Undo although the state changed since.
    pub force: bool,
    pub dry_run: bool,
}

impl UndoRequest {
    pub fn stage(
        &self,
        context: Context<'_>,
        source: &StateSource,
        report: &mut UndoReport,
    ) -> Result<Write> {
        let write = match source {
            StateSource::File(path) => context
                .with_spinner("Reading", || self.stage_file(context, source, path, report))?,
            StateSource::Stack(stack) => self.stage_stack(context, source, stack, report)?,
            StateSource::Stdin => {
                return Err(Error::refused("what went through a pipe cannot be undone here").hint(
                    "`stackmend history - --json` names each backup; import one with `pulumi stack import --file BACKUP`.",
                ));
            }
        };
        if report
            .entry
            .as_ref()
            .is_some_and(|entry| entry.command == EditCommand::MoveIn.name())
        {
            report.edit.warnings.push(Warning::UndoesHalfOfMove);
        }
        report.edit.progress = Progress::Allowed;
        Ok(write)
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
                compare_back(context, &now.state, backup, report)?;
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
        report: &mut UndoReport,
    ) -> Result<Write> {
        let loaded = Loaded::load(context, source)?;
        let stack = loaded.source.stack().unwrap_or(stack).clone();
        let now = &loaded.state;
        let store = store_of_stack(context, &stack)?;
        let history = store.history(Some(now.input.sha256()))?;
        let entry = self.choose(&history, source, |expected| {
            store.changed_since(expected, now)
        })?;
        let backup = State::from_bytes(store.read_backup(entry.starting_point())?)?;
        report.edit.loaded(now);
        report.imported = Some(backup.resources.len());
        report.edit.warnings.extend(
            import_warning(now)
                .into_iter()
                .chain(loaded.older_cli())
                .chain(backup_warnings(&backup, now)),
        );
        let backup = compare_back(context, now, backup, report)?;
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
                .hint("To undo anyway, pass --force; what it holds now is backed up first."));
        }
        Ok(entry.clone())
    }
}

fn backup_warnings(backup: &State, now: &State) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let provider = |state: &State| state.skeleton.get("secrets_providers").cloned();
    if provider(backup)
        .zip(provider(now))
        .is_some_and(|(then, now)| then != now)
    {
        warnings.push(Warning::OtherSecretsProvider);
    }
    if !backup.pending.is_empty() {
        warnings.push(Warning::BackupHasPendingOperations(backup.pending.len()));
    }
    warnings
}

/// Puts into the report what the return to `backup` changes, and returns that with its secrets open.
fn compare_back(
    context: Context<'_>,
    now: &State,
    backup: State,
    report: &mut UndoReport,
) -> Result<State> {
    let backup = backup.with_passphrase_if(pulumi_passphrase()?.as_ref());
    context.note_secrets(&backup);
    report.changes = StateDiff::of(now, &backup, &[], false)?.changes;
    for change in &mut report.changes {
        "undo".clone_into(&mut change.recipe);
    }
    let breach = breach(now, &now.succeeded_by(backup.clone()));
    report
        .edit
        .warnings
        .extend(breach.map(|error| Warning::UndoBrings(error.message().to_owned())));
    Ok(backup)
}

/// The import that follows `written`, the undo of a file. The file that it replaced must be out of memory by now.
pub fn import_again(written: &Written) -> Option<ImportAgain> {
    let Place::File(given) = &written.place else {
        return None;
    };
    let read = |path: &Path| State::from_bytes(read_file(path, MAX_STATE_BYTES).ok()?).ok();
    let state =
        read(given).filter(|state| state.foreign_form().is_none() && !state.is_redacted())?;
    let empties_stack = state.resources.is_empty();
    // A state without resources does not say whose it is, but the one that it replaced does.
    let named = written
        .record
        .backups
        .first()
        .filter(|_| empties_stack)
        .and_then(|replaced| read(replaced));
    Some(ImportAgain {
        command: import_command(Some(given), named.as_ref().unwrap_or(&state)),
        empties_stack,
    })
}
