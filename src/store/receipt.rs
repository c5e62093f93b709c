//! What a write says of itself beforehand, and what it hands back.

use std::path::PathBuf;

/// The commands that write, as the journal names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EditCommand {
    #[default]
    Apply,
    Repair,
    MoveIn,
    MoveOut,
    Undo,
    Refactor,
    Edit,
    Restore,
}

impl EditCommand {
    pub fn name(self) -> &'static str {
        match self {
            Self::Apply => "apply",
            Self::Repair => "repair",
            Self::MoveIn => "move-in",
            Self::MoveOut => "move-out",
            Self::Undo => "undo",
            Self::Refactor => "refactor",
            Self::Edit => "edit",
            Self::Restore => "restore",
        }
    }
}

/// What an edit says of itself in the journal. It holds no values.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    pub command: EditCommand,
    pub recipes: Vec<String>,
    /// For an undo: the entry whose starting point it restores.
    pub restores: Option<u64>,
    /// It makes a secret of a value that the backup has in the open.
    pub hides_open_value: bool,
}

/// A write that took place.
#[derive(Debug, Default)]
pub struct Receipt {
    pub id: u64,
    /// The input's backup first.
    pub backups: Vec<Saved>,
    pub mishap: Option<Mishap>,
}

/// Something that went wrong around a write that took place all the same.
#[derive(Clone, Debug)]
pub enum Mishap {
    /// With the system's words.
    FolderNotSynced(String),
    PipeClosed,
    /// With Pulumi's words.
    ImportComplained(String),
}

#[derive(Clone, Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub plaintext: bool,
}

impl Intent {
    pub fn undo(entry: u64) -> Self {
        Self {
            command: EditCommand::Undo,
            restores: Some(entry),
            ..Self::default()
        }
    }
}
