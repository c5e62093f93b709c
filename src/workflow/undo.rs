//! Taking an edit back, by restoring its backup byte for byte.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::context::Context;
use super::destination::{import_command, store_of_stack};
use super::edit_report::WriteRecord;
use super::load::Loaded;
use super::prove::restore_backup;
use super::report::{Body, Overview};
use super::source::StateSource;
use super::stage::import_warning;
use super::warning::Warning;
use super::write::Consent;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::interrupt::{Deferral, check_interrupted};
use crate::plan::change::Change;
use crate::pulumi::Stack;
use crate::state::State;
use crate::state::read::input::{Input, MAX_STATE_BYTES, read_file};
use crate::store::backups::Original;
use crate::store::file::Target;
use crate::store::history::{Entry, History};
use crate::store::{Content, EditCommand, Intent, Receipt, Store, TagChange};
use crate::workflow::diff::StateDiff;
use crate::workflow::load::pulumi_passphrase;
use crate::workflow::once::ledger::Ledger;
use crate::workflow::once::recording::Recording;

#[derive(Clone, Default, Serialize)]
pub struct UndoReport {
    /// The entry that is taken back.
    #[serde(skip)]
    pub entry: Option<Entry>,
    /// For a live stack: what it is now, and how many resources its backup has.
    #[serde(skip)]
    pub import: Option<(Overview, usize)>,
    /// What the undo changes; a file's only in a dry run, since that takes both versions into memory.
    #[serde(skip)]
    pub changes: Vec<Change>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<bool>,
    /// The records of `--once` that go back with the state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<TagChange>,
    #[serde(flatten)]
    pub record: Option<WriteRecord>,
    /// For a file that import can read.
    #[serde(skip)]
    pub next: Option<ImportAgain>,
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
        let of_write = self.record.iter().flat_map(|record| &record.warnings);
        self.warnings.iter().chain(of_write).cloned().collect()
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

/// An undo that is known to be possible.
pub struct StagedUndo {
    entry: Entry,
    subject: Restored,
}

enum Restored {
    File {
        given: PathBuf,
        target: Target,
        now: Option<Input>,
    },
    Stack {
        stack: Stack,
        store: Store,
        now: Box<State>,
        records: Option<Box<Records>>,
    },
}

/// The tags that an undo changes, and the state that they will then describe.
struct Records {
    recording: Recording,
    backup: State,
}

impl UndoRequest {
    pub fn stage(
        &self,
        context: Context<'_>,
        source: &StateSource,
        report: &mut UndoReport,
    ) -> Result<StagedUndo> {
        let staged = match source {
            StateSource::File(path) => context
                .with_spinner("Reading", || self.stage_file(context, source, path, report))?,
            StateSource::Stack(stack) => self.stage_stack(context, source, stack, report)?,
            StateSource::Stdin => {
                return Err(
                    Error::refused("what went through a pipe cannot be undone here").hint(
                        "`stackmend history - --json` names each backup; import one with `pulumi \
                         stack import --file BACKUP`.",
                    ),
                );
            }
        };
        if staged.entry.command == EditCommand::MoveIn.name() {
            report.warnings.push(Warning::UndoesHalfOfMove);
        }
        report.entry = Some(staged.entry.clone());
        Ok(staged)
    }

    fn stage_file(
        &self,
        context: Context<'_>,
        source: &StateSource,
        path: &Path,
        report: &mut UndoReport,
    ) -> Result<StagedUndo> {
        let target = Target::new(path, context.backup_dir)?;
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
                report.changes = changes_back(&now.state, backup)?;
            }
        }
        Ok(StagedUndo {
            entry,
            subject: Restored::File {
                given: path.to_owned(),
                target,
                now,
            },
        })
    }

    fn stage_stack(
        &self,
        context: Context<'_>,
        source: &StateSource,
        stack: &Stack,
        report: &mut UndoReport,
    ) -> Result<StagedUndo> {
        let loaded = Loaded::load(context, source)?;
        let stack = loaded.source.stack().unwrap_or(stack).clone();
        let loaded_cli = loaded.older_cli();
        let now = loaded.state;
        let store = store_of_stack(context, &stack)?;
        let history = store.history(Some(now.input.sha256()))?;
        let entry = self.choose(&history, source, |expected| {
            store.changed_since(expected, &now)
        })?;
        let backup = State::from_bytes(store.read_backup(entry.starting_point())?)?;
        report.import = Some((Overview::of(&now), backup.resources.len()));
        report.warnings.extend(import_warning(&now));
        report.warnings.extend(loaded_cli);
        report.warnings.extend(backup_warnings(&backup, &now));
        report.changes = changes_back(&now, backup.clone())?;
        let tags = history.tags_before(entry.id);
        let mut records = None;
        if !tags.is_empty() {
            let recording = Ledger::read(&stack, &now)?.recording(tags);
            report.tags.clone_from(&recording.changes);
            records = Some(Box::new(Records { recording, backup }));
        }
        Ok(StagedUndo {
            entry,
            subject: Restored::Stack {
                stack,
                store,
                now: Box::new(now),
                records,
            },
        })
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

impl StagedUndo {
    pub fn is_import(&self) -> bool {
        matches!(self.subject, Restored::Stack { .. })
    }

    pub fn write(self, context: Context<'_>, _: Consent, report: &mut UndoReport) -> Result<()> {
        let _deferral = Deferral::start()?;
        let entry = &self.entry;
        let receipt = match self.subject {
            Restored::Stack {
                stack,
                store,
                now,
                records,
            } => restore_stack(context, &stack, &store, &now, entry, records.as_deref())?,
            Restored::File { given, target, now } => context.with_spinner("Restoring", || {
                let receipt = restore_file(&target, entry, now.as_ref())?;
                // The two versions of a large file are never in memory together.
                drop(now);
                report.next = import_again(&given, &target, &receipt);
                Ok::<_, Error>(receipt)
            })?,
        };
        report.written = Some(true);
        report.record = Some(WriteRecord::of(receipt));
        Ok(())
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

fn changes_back(now: &State, backup: State) -> Result<Vec<Change>> {
    let backup = backup.with_passphrase_if(pulumi_passphrase()?.as_ref());
    let mut changes = StateDiff::of(now, &backup, &[], false)?.changes;
    for change in &mut changes {
        "undo".clone_into(&mut change.recipe);
    }
    Ok(changes)
}

fn restore_stack(
    context: Context<'_>,
    stack: &Stack,
    store: &Store,
    now: &State,
    entry: &Entry,
    records: Option<&Records>,
) -> Result<Receipt> {
    let restore = |intent: Intent| {
        restore_backup(context, stack, store, now, &intent, entry.starting_point())
    };
    let Some(Records { recording, backup }) = records else {
        return restore(Intent::undo(entry.id));
    };
    let announced = recording.announce(now, backup)?;
    let restored = restore(Intent::undo(entry.id).with_tags(recording.changes.clone()));
    match restored {
        Ok(_) => announced.confirm()?,
        Err(_) => announced.settle(),
    }
    restored
}

fn restore_file(target: &Target, entry: &Entry, now: Option<&Input>) -> Result<Receipt> {
    let sha256 = entry.starting_point();
    let path = target.store.verified_backup(sha256)?;
    // Where the file is gone, the backup itself is the undo's input.
    let input = match now {
        Some(now) => now.clone(),
        None => Input::opaque(target.store.read_backup(sha256)?),
    };
    let original = Original::of_file(&input);
    let prepared = target.prepare(
        original,
        now.and(Some(original)),
        Content::CopyOf {
            path: &path,
            sha256,
        },
    )?;
    check_interrupted()?;
    prepared.commit(&Intent::undo(entry.id))
}

fn import_again(given: &Path, restored: &Target, receipt: &Receipt) -> Option<ImportAgain> {
    let read = |path: &Path| State::from_bytes(read_file(path, MAX_STATE_BYTES).ok()?).ok();
    let state = read(&restored.path)
        .filter(|state| state.foreign_form().is_none() && !state.is_redacted())?;
    let empties_stack = state.resources.is_empty();
    // A state without resources does not say whose it is, but the one that it replaced does.
    let named = if empties_stack {
        receipt
            .backups
            .first()
            .and_then(|replaced| read(&replaced.path))
    } else {
        None
    };
    Some(ImportAgain {
        command: import_command(Some(given), named.as_ref().unwrap_or(&state)),
        empties_stack,
    })
}
