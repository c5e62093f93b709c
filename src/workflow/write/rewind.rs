//! Giving a file its backup's bytes. Neither need be a state, and the two are never in memory together.

use std::path::PathBuf;

use super::destination::Place;
use super::edit_report::{Progress, WriteRecord, Written};
use crate::command::ShellCommand;
use crate::error::Result;
use crate::state::State;
use crate::state::read::input::Input;
use crate::store::backups::Original;
use crate::store::file::{PreparedFile, Target};
use crate::store::history::Entry;
use crate::store::{Content, Intent, Receipt};
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;

pub struct Rewind {
    /// As the user named it.
    pub given: PathBuf,
    target: Target,
    entry: Entry,
    pub(super) intent: Intent,
    backup: PathBuf,
    /// What the file holds; where it is gone, the backup itself.
    input: Input,
    is_gone: bool,
}

impl Rewind {
    /// To before `entry`. `now` is what the file holds.
    pub fn new(given: PathBuf, target: Target, entry: Entry, now: Option<Input>) -> Result<Self> {
        target.check_usable()?;
        let backup = target.store.verified_backup(entry.starting_point())?;
        let is_gone = now.is_none();
        let input = match now {
            Some(now) => now,
            None => Input::opaque(target.store.read_backup(entry.starting_point())?),
        };
        Ok(Self {
            given,
            target,
            intent: Intent::undo(entry.id),
            entry,
            backup,
            input,
            is_gone,
        })
    }

    /// Whether the file was ever an end of a move.
    pub fn has_moved(&self) -> Result<bool> {
        let entries = self.target.store.history(None)?.entries;
        Ok(entries.iter().any(|entry| entry.about.other_half.is_some()))
    }

    pub fn backup(&self) -> Result<State> {
        State::from_bytes(self.target.store.read_backup(self.entry.starting_point())?)
    }

    /// The file as it is, and as it would be.
    pub(super) fn both_states(&self, context: Context<'_>) -> Result<(Loaded, State)> {
        let now = Loaded::load(context, &StateSource::File(self.given.clone()))?;
        let backup = self.backup()?;
        let backup = backup.with_passphrase_if(now.state.keys.passphrase.as_ref());
        context.note_secrets(&backup);
        Ok((now, backup))
    }

    /// The hashes of the file as it is, and as it would be.
    pub(super) fn hashes(&self) -> [&str; 2] {
        [self.input.sha256(), self.entry.starting_point()]
    }

    pub(super) fn prepare(&self) -> Result<PreparedFile<'_>> {
        let original = Original::of_file(&self.input);
        let content = Content::CopyOf {
            path: &self.backup,
            sha256: self.entry.starting_point(),
        };
        self.target
            .prepare(original, (!self.is_gone).then_some(original), content)
    }

    pub(super) fn written(&self, context: Context<'_>, receipt: Receipt) -> Progress {
        let redo = ShellCommand::stackmend("undo")
            .path(&self.given)
            .flag("--to", receipt.id.to_string());
        Progress::Written(Box::new(Written {
            record: WriteRecord::of(receipt),
            place: Place::File(self.given.clone()),
            output: None,
            import: None,
            refresh: None,
            name: self.given.display().to_string(),
            way_back: redo.path_flag("--backup-dir", context.backup_dir),
        }))
    }
}
