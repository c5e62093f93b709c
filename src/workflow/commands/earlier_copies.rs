//! The earlier updates and the backups in which a secret stands in plain text.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::check::families::leaks::Leaks;
use crate::error::Result;
use crate::interrupt::check_interrupted;
use crate::state::State;
use crate::store::history::Entry;
use crate::workflow::commands::history::locate;
use crate::workflow::context::Context;
use crate::workflow::inspect::backend::past::updates_of;
use crate::workflow::inspect::source::StateSource;

/// On Pulumi Cloud, each is an export of its own.
const MOST_UPDATES: usize = 20;

#[derive(Default, Serialize)]
pub struct EarlierCopies {
    pub updates: Vec<u64>,
    /// How many of the newest updates were looked at, and how many were not.
    pub searched: usize,
    pub unsearched: usize,
    pub backups: Vec<PathBuf>,
    /// Why a live stack's history could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_history: Option<String>,
}

impl EarlierCopies {
    pub fn of(context: Context<'_>, source: &StateSource, secret: &Leaks) -> Result<Self> {
        let holds = |state: &State| {
            let keys = state.keys.without_deriving();
            state
                .with_pending()
                .any(|resource| !secret.copies_in(resource, &keys).is_empty())
        };
        let mut found = Self::default();
        match updates_of(context, source) {
            Ok(updates) => {
                for update in updates.all.iter().rev().take(MOST_UPDATES) {
                    check_interrupted()?;
                    let Ok(state) = context
                        .with_spinner("Searching the history", || updates.state_after(update))
                    else {
                        continue;
                    };
                    found.searched += 1;
                    found
                        .updates
                        .extend(holds(&state).then_some(update.version));
                }
                found.unsearched = updates.all.len() - found.searched;
            }
            Err(error) => found.no_history = source.stack().map(|_| error.message().to_owned()),
        }
        if let Ok((store, _)) = locate(context, source) {
            let entries = store.history(None)?.entries;
            for hash in entries
                .iter()
                .flat_map(Entry::backups)
                .collect::<BTreeSet<_>>()
            {
                if store
                    .read_backup(hash)
                    .and_then(State::from_bytes)
                    .is_ok_and(|backup| holds(&backup))
                {
                    found.backups.push(store.backup_path(hash));
                }
            }
        }
        Ok(found)
    }
}
