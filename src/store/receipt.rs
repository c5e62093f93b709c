//! What a write says of itself beforehand, and what it hands back.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::plan::engine::change::Change;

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
    Reread,
    Adopt,
    Sync,
    Unblock,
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
            Self::Reread => "reread",
            Self::Adopt => "adopt",
            Self::Sync => "sync",
            Self::Unblock => "unblock",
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
    pub about: EditDetails,
}

/// The part of a journal's line that older ones lack.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EditDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The first of the resources that it changed, by URN, and how many there were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<TagChange>,
    /// Of a move; and of an undo that was made because the other end was undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_half: Option<OtherHalf>,
}

/// The other end of a move.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OtherHalf {
    /// The same in both journals.
    pub move_id: String,
    /// Its file or its project's folder, from the folder of this end.
    pub path: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack: Option<String>,
}

/// The reviewed plan that an edit belongs to, and this state's share of its hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Review {
    pub plan: String,
    pub share: String,
}

/// A stack's tag that changes together with its state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TagChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl TagChange {
    pub fn reversed(&self) -> Self {
        Self {
            name: self.name.clone(),
            before: self.after.clone(),
            after: self.before.clone(),
        }
    }
}

impl EditDetails {
    pub fn of(changes: &[Change]) -> Self {
        const MOST_NAMED: usize = 100;
        let mut seen = HashSet::new();
        let urns: Vec<&String> = changes
            .iter()
            .filter(|change| seen.insert(change.serial))
            .filter_map(|change| change.urn.as_ref())
            .collect();
        Self {
            resource_count: Some(urns.len()),
            resources: urns.into_iter().take(MOST_NAMED).cloned().collect(),
            ..Self::default()
        }
    }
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

    pub fn with_tags(mut self, tags: Vec<TagChange>) -> Self {
        self.about.tags = tags;
        self
    }
}
