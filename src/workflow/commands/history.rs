//! The edits on record for a state, and pruning their backups.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use crate::error::Result;
use crate::store::Store;
use crate::store::file::Target;
use crate::store::history::Entry;
use crate::workflow::context::Context;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Body;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::store_of_stack;

#[derive(Serialize)]
pub struct HistoryReport {
    /// How many backups were deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pruned: Option<usize>,
    #[serde(skip)]
    pub pruned_bytes: u64,
    pub entries: Vec<EntryReport>,
    pub backup_bytes: u64,
    #[serde(skip)]
    pub backups: usize,
    #[serde(skip)]
    pub plaintext_backups: usize,
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    pub warning: Option<Warning>,
}

#[derive(Serialize)]
pub struct EntryReport {
    pub id: u64,
    pub time: String,
    pub command: String,
    pub recipes: Vec<String>,
    pub user: Option<String>,
    /// The URNs of what it changed: all, or the first hundred.
    pub resources: Vec<String>,
    pub resource_count: Option<usize>,
    pub status: EntryStatus,
    pub restores: Option<u64>,
    /// The hash of what undoing it restores.
    pub before: String,
    pub after: String,
    /// The path and the size of that backup, if it is still there.
    pub backup: Option<String>,
    pub size: Option<u64>,
    pub plaintext: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryStatus {
    Done,
    Undone,
    #[serde(rename = "not written")]
    NotWritten,
}

impl Body for HistoryReport {
    fn warnings(&self) -> Vec<Warning> {
        Vec::from_iter(self.warning.clone())
    }
}

/// With `keep`, first deletes the backups of all but that many edits.
pub fn history(
    context: Context<'_>,
    source: &StateSource,
    keep: Option<usize>,
) -> Result<HistoryReport> {
    let (store, current) = locate(context, source)?;
    let history = store.history(current.as_deref())?;
    let freed = match keep {
        Some(keep) if store.folder.exists() => Some(store.prune(keep)?),
        _ => None,
    };
    let hashes: HashSet<&str> = history.entries.iter().flat_map(Entry::backups).collect();
    let sizes: HashMap<&str, u64> = hashes
        .into_iter()
        .filter_map(|hash| Some((hash, store.backup_size(hash)?)))
        .collect();
    let plaintext: HashSet<&str> = history
        .entries
        .iter()
        .flat_map(|entry| &entry.plaintext)
        .map(String::as_str)
        .collect();
    let in_effect: HashSet<u64> = history.in_effect().iter().map(|entry| entry.id).collect();
    let describe = |entry: &Entry| {
        let before = entry.starting_point();
        let size = sizes.get(before).copied();
        let status = match entry.landed {
            Some(false) => EntryStatus::NotWritten,
            _ if in_effect.contains(&entry.id) || entry.restores.is_some() => EntryStatus::Done,
            _ => EntryStatus::Undone,
        };
        EntryReport {
            id: entry.id,
            time: entry.time.clone(),
            command: entry.command.clone(),
            recipes: entry.recipes.clone(),
            user: entry.about.user.clone(),
            resources: entry.about.resources.clone(),
            resource_count: entry.about.resource_count,
            status,
            restores: entry.restores,
            before: before.to_owned(),
            after: entry.after.clone(),
            backup: size.map(|_| store.backup_path(before).display().to_string()),
            size,
            plaintext: plaintext.contains(before),
        }
    };
    Ok(HistoryReport {
        pruned: freed.as_ref().map(Vec::len),
        pruned_bytes: freed.iter().flatten().sum(),
        entries: history.entries.iter().map(describe).collect(),
        backup_bytes: sizes.values().sum(),
        backups: sizes.len(),
        plaintext_backups: plaintext
            .iter()
            .filter(|hash| sizes.contains_key(*hash))
            .count(),
        folder: store.folder.clone(),
        warning: (!history.torn.is_empty()).then(|| Warning::TornJournal(history.torn.clone())),
    })
}

/// The source's store, and the hash of what it holds now.
pub(super) fn locate(
    context: Context<'_>,
    source: &StateSource,
) -> Result<(Store, Option<String>)> {
    match source {
        StateSource::Stdin => Ok((Store::of_pipe(context.backup_dir), None)),
        StateSource::Stack(stack) => {
            let now = context.with_spinner("Exporting", || stack.export())?;
            let store = store_of_stack(context, stack, Some(&now))?;
            Ok((store, Some(now.input.sha256().to_owned())))
        }
        StateSource::File(path) => {
            let target = Target::with_history(path, context.backup_dir)?;
            let contents = context.with_spinner("Reading", || target.contents())?;
            if contents.is_none() && target.store.history(None)?.entries.is_empty() {
                // With no file and no history, the path is likely wrong, and reading it says so.
                source.read()?;
            }
            Ok((
                target.store,
                contents.map(|contents| contents.sha256().to_owned()),
            ))
        }
    }
}
