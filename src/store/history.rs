//! The edits on record, and which of them are in effect.

use std::collections::{BTreeMap, HashMap};

use crate::error::{Error, Result};
use crate::store::receipt::EditDetails;

/// One edit, with what later lines add to it.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub subject: String,
    pub(super) is_keyed_by_spelling: bool,
    pub id: u64,
    pub time: String,
    pub command: String,
    pub recipes: Vec<String>,
    /// The hashes of the state that was read, of what it replaced, and of what was written.
    pub input: String,
    pub before: Option<String>,
    pub after: String,
    pub result: Option<String>,
    /// The export from between the import and the refresh that belongs to it.
    pub(super) earlier_results: Vec<String>,
    /// See [`meaning`](crate::state::meaning::meaning).
    pub meaning: Option<String>,
    pub restores: Option<u64>,
    pub about: EditDetails,
    /// The backups that hold plaintext secrets.
    pub plaintext: Vec<String>,
    /// `None` if the run ended before it could say.
    pub landed: Option<bool>,
    pub(super) released: bool,
}

impl Entry {
    /// What undoing it restores: the file that it replaced, or else its input.
    pub fn starting_point(&self) -> &str {
        self.before.as_deref().unwrap_or(&self.input)
    }

    pub fn backups(&self) -> impl Iterator<Item = &str> {
        [
            Some(&self.input),
            self.before.as_ref(),
            self.result.as_ref(),
        ]
        .into_iter()
        .flatten()
        .chain(&self.earlier_results)
        .map(String::as_str)
    }
}

#[derive(Debug, Default)]
pub struct History {
    pub entries: Vec<Entry>,
    /// The numbers of lines that cannot be read, as a kill leaves them.
    pub torn: Vec<usize>,
}

impl History {
    /// The last edit that took place.
    pub fn latest(&self) -> Option<&Entry> {
        self.entries
            .iter()
            .rfind(|entry| entry.landed != Some(false))
    }

    /// Each tag that was changed by entry `id` or a later one, with the value that it had before.
    pub fn tags_before(&self, id: u64) -> BTreeMap<String, Option<String>> {
        let since = self.entries.iter().skip_while(|entry| entry.id != id);
        let mut tags = BTreeMap::new();
        for change in since
            .filter(|entry| entry.landed != Some(false))
            .flat_map(|entry| &entry.about.tags)
        {
            tags.entry(change.name.clone())
                .or_insert_with(|| change.before.clone());
        }
        tags
    }

    /// The edits that are in effect, oldest first. Each plain `undo` takes the last one back.
    pub fn in_effect(&self) -> Vec<&Entry> {
        let mut stack: Vec<&Entry> = Vec::new();
        let mut heights: HashMap<u64, usize> = HashMap::new();
        for entry in self
            .entries
            .iter()
            .filter(|entry| entry.landed != Some(false))
        {
            let height = entry.restores.and_then(|id| heights.get(&id).copied());
            match height.filter(|at| stack.get(*at).map(|earlier| earlier.id) == entry.restores) {
                Some(at) => stack.truncate(at),
                None => {
                    heights.insert(entry.id, stack.len());
                    stack.push(entry);
                }
            }
        }
        stack
    }

    /// The entry to take back: number `to`, or the last one in effect.
    pub fn to_undo(&self, to: Option<u64>) -> Result<&Entry> {
        let list = "`stackmend history STATE` lists the entries; `--to ID` restores the state \
                    from before one.";
        match to {
            _ if self.entries.is_empty() => Err(Error::refused(
                "there is nothing to undo: no edit is on record",
            )
            .hint(
                "An edit is on record under what it wrote: the file, the `-o` file, or the \
                 `--stack`. If it used --backup-dir, give the same one here.",
            )),
            Some(id) => self
                .entries
                .iter()
                .find(|entry| entry.id == id)
                .ok_or_else(|| Error::refused(format!("there is no entry {id}")).hint(list)),
            None => self.in_effect().pop().ok_or_else(|| {
                Error::refused("there is nothing to undo: no edit is in effect").hint(list)
            }),
        }
    }
}
