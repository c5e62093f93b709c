//! Deleting old backups.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use super::disk;
use super::folder::Store;
use super::history::Entry;
use crate::error::{Error, Result};

impl Store {
    /// Deletes the subject's backups but those of its last `keep` edits and those that another
    /// subject's history needs. Returns the size of each that went. The journal keeps every entry.
    pub fn prune(&self, keep: usize) -> Result<Vec<u64>> {
        let _lock = self.lock(true)?;
        disk::sweep(&self.folder, "");
        let own: Vec<u64> = self
            .journal()?
            .entries
            .iter()
            .filter(|entry| entry.subject == self.subject)
            .map(|entry| entry.id)
            .collect();
        let Some(last) = own.iter().rev().nth(keep) else {
            return Ok(Vec::new());
        };
        self.release(*last)?;
        let (released, held): (Vec<Entry>, Vec<Entry>) = self
            .journal()?
            .entries
            .into_iter()
            .partition(|entry| entry.released);
        let needed: HashSet<&str> = held.iter().flat_map(Entry::backups).collect();
        let doomed: BTreeSet<&str> = released
            .iter()
            .flat_map(Entry::backups)
            .filter(|hash| !needed.contains(hash))
            .collect();
        let remove = |(hash, size): (&str, u64)| {
            let path = self.backup_path(hash);
            fs::remove_file(&path)
                .map(|()| size)
                .map_err(|cause| Error::io("delete", &path, cause))
        };
        doomed
            .into_iter()
            .filter_map(|hash| Some((hash, self.backup_size(hash)?)))
            .map(remove)
            .collect()
    }
}
