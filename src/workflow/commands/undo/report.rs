//! What an undo reports, and the import that is left to do after that of a file.

use std::path::Path;

use serde::Serialize;

use crate::command::ShellCommand;
use crate::plan::engine::change::Change;
use crate::state::State;
use crate::state::read::input::{MAX_STATE_BYTES, read_file};
use crate::store::TagChange;
use crate::store::history::Entry;
use crate::workflow::report::Body;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::{Place, import_command};
use crate::workflow::write::edit_report::{EditReport, HasEdit, Written};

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
    /// The undo of the other end of a move has taken this one back too.
    #[serde(skip)]
    pub was_undone_with_other_half: bool,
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
