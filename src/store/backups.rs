//! Backups: a state's original bytes, named by their SHA-256.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use super::journal::Entry;
use super::{Step, Store, disk};
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::input::{MAX_STATE_BYTES, read_file, sha256};

/// Bytes that must be safe before anything is written.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub bytes: &'a [u8],
    pub sha256: &'a str,
    pub plaintext: bool,
}

impl<'a> Original<'a> {
    /// The file that `state` was read from; `state` must not have been edited.
    pub fn of(state: &'a State) -> Self {
        Self { bytes: state.input.bytes(), sha256: &state.input_sha256, plaintext: state.has_plaintext_secrets() }
    }
}

/// Any file's bytes, which need not be a state.
pub struct Contents {
    bytes: Vec<u8>,
    sha256: String,
}

impl Contents {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { sha256: sha256([&bytes]), bytes }
    }

    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn original(&self) -> Original<'_> {
        let text = String::from_utf8_lossy(&self.bytes);
        // Only a file that is gzipped, is in UTF-16 or has the word can hold any.
        let may = text.contains("plaintext") || text.contains(char::REPLACEMENT_CHARACTER);
        let plaintext = may
            && State::from_bytes(self.bytes.clone())
                .map_or(text.contains("plaintext"), |state| state.has_plaintext_secrets());
        Original { bytes: &self.bytes, sha256: &self.sha256, plaintext }
    }
}

#[derive(Clone, Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub plaintext: bool,
}

impl Store {
    pub fn backup_path(&self, sha256: &str) -> PathBuf {
        self.folder.join(format!("{sha256}.json"))
    }

    /// A backup that is there already is compared, and written again if it is damaged.
    pub(super) fn back_up(&self, original: Original<'_>) -> Result<Saved> {
        let path = self.backup_path(original.sha256);
        let save = || {
            self.step(Step::Backup)?;
            if !disk::holds(&path, Some(original.bytes))? {
                disk::temporary(&self.folder, &format!("backup-{}", self.tag()), &[original.bytes], None)?
                    .persist(&path)?;
            }
            disk::sync_folder(&self.folder)
        };
        save().map_err(|cause| Error::io("write the backup", &path, &cause))?;
        Ok(Saved { path, plaintext: original.plaintext })
    }

    /// A backup's bytes, once they are known to have the hash that names them.
    pub fn read_backup(&self, hash: &str) -> Result<Vec<u8>> {
        let path = self.backup_path(hash);
        let other = "`stackmend history STATE` shows which backups remain; `--to ID` picks another.";
        if !path.exists() {
            return Err(Error::failed(format!("the backup {} is missing", path.display())).hint(other));
        }
        let bytes = read_file(&path, MAX_STATE_BYTES)?;
        if sha256([&bytes]) != hash {
            return Err(Error::failed(format!(
                "the backup {} is damaged: its SHA-256 is not its name",
                path.display()
            ))
            .hint(other));
        }
        Ok(bytes)
    }

    /// A backup's size, if it is there.
    pub fn backup_size(&self, hash: &str) -> Option<u64> {
        fs::metadata(self.backup_path(hash)).ok().map(|file| file.len())
    }

    /// Deletes the subject's backups but those of its last `keep` edits and those that another
    /// subject's history needs. Returns the size of each that went. The journal keeps every entry.
    pub fn prune(&self, keep: usize) -> Result<Vec<u64>> {
        let _lock = self.lock(true)?;
        let own: Vec<u64> = self
            .journal()?
            .entries
            .iter()
            .filter(|entry| entry.subject == self.subject)
            .map(|entry| entry.id)
            .collect();
        let Some(last) = own.iter().rev().nth(keep) else { return Ok(Vec::new()) };
        self.release(*last)?;
        let (released, held): (Vec<Entry>, Vec<Entry>) =
            self.journal()?.entries.into_iter().partition(|entry| entry.released);
        let needed: HashSet<&str> = held.iter().flat_map(Entry::backups).collect();
        let doomed: BTreeSet<&str> =
            released.iter().flat_map(Entry::backups).filter(|hash| !needed.contains(hash)).collect();
        let remove = |(hash, size): (&str, u64)| {
            let path = self.backup_path(hash);
            fs::remove_file(&path).map(|()| size).map_err(|cause| Error::io("delete", &path, &cause))
        };
        doomed.into_iter().filter_map(|hash| Some((hash, self.backup_size(hash)?))).map(remove).collect()
    }
}
