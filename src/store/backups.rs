//! Backups: a state's original bytes, named by their SHA-256.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread::JoinHandle;

use tempfile::NamedTempFile;

use super::disk;
use super::folder::{FaultPoint, Store};
use super::receipt::Saved;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::read::input::{Input, LARGE, MAX_STATE_BYTES, read_file, sha256};

/// Bytes that must be safe before anything is written.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub input: &'a Input,
    pub plaintext: bool,
    pub draft: Option<&'a Draft>,
}

/// A backup that is being written while its state is parsed, since the disk is idle then. It gets
/// its name only when a write needs it, and is removed otherwise.
pub struct Draft(Mutex<Option<JoinHandle<Option<NamedTempFile>>>>);

impl Draft {
    fn take(&self) -> Option<NamedTempFile> {
        self.0.lock().ok()?.take()?.join().ok()?
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.take();
    }
}

impl<'a> Original<'a> {
    /// The file that `state` was read from; `state` must not have been edited.
    pub fn of(state: &'a State) -> Self {
        Self {
            input: &state.input,
            plaintext: state.has_plaintext_secrets(),
            draft: None,
        }
    }

    /// Any file, which need not be a state.
    pub fn of_file(input: &'a Input) -> Self {
        let has = |word: &[u8]| memchr::memmem::find(input.bytes(), word).is_some();
        // Gzip and UTF-16 hide the word, and always hold a zero byte.
        let state = (has(b"plaintext") || has(b"\0"))
            .then(|| State::from_bytes(input.bytes().to_vec()).ok())
            .flatten();
        Self {
            input,
            plaintext: state
                .map_or_else(|| has(b"plaintext"), |state| state.has_plaintext_secrets()),
            draft: None,
        }
    }

    pub fn sha256(self) -> &'a str {
        self.input.sha256()
    }
}

impl Store {
    pub fn backup_path(&self, sha256: &str) -> PathBuf {
        self.folder.join(format!("{sha256}.json"))
    }

    /// Starts on the backup of a large input. If that fails, the write makes it the usual way. A kill
    /// would leave the draft behind, so there is none of a file that may hold plaintext secrets.
    pub fn draft(&self, input: &Input) -> Option<Draft> {
        let store = self.clone();
        let input = Some(input)
            .filter(|input| input.bytes().len() >= LARGE)?
            .clone();
        let write = move || {
            if memchr::memmem::find(input.text.as_bytes(), b"plaintext").is_some() {
                return None;
            }
            store.create().ok()?;
            disk::temporary(
                &store.folder,
                &format!("draft-{}", store.tag()),
                &[input.bytes()],
                None,
            )
            .ok()
        };
        Some(Draft(Mutex::new(
            std::thread::Builder::new().spawn(write).ok(),
        )))
    }

    /// A backup that is there already is compared, and written again if it is damaged.
    pub(super) fn back_up(&self, original: Original<'_>) -> Result<Saved> {
        let path = self.backup_path(original.sha256());
        let save = || {
            self.fault_point(FaultPoint::Backup)?;
            let is_drafted = original
                .draft
                .and_then(Draft::take)
                .is_some_and(|draft| draft.persist(&path).is_ok());
            if !is_drafted && !disk::holds(&path, Some(original.input.bytes()))? {
                disk::temporary(
                    &self.folder,
                    &format!("backup-{}", self.tag()),
                    &[original.input.bytes()],
                    None,
                )?
                .persist(&path)?;
            }
            disk::sync_folder(&self.folder)
        };
        save().map_err(|cause| Error::io("write the backup", &path, cause))?;
        Ok(Saved {
            path,
            plaintext: original.plaintext,
        })
    }

    /// A backup's bytes, once they are known to have the hash that names them.
    pub fn read_backup(&self, hash: &str) -> Result<Vec<u8>> {
        let path = self.backup_path(hash);
        let other =
            "`stackmend history STATE` shows which backups remain; `--to ID` picks another.";
        if !path.exists() {
            return Err(
                Error::failed(format!("the backup {} is missing", path.display())).hint(other),
            );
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
        fs::metadata(self.backup_path(hash))
            .ok()
            .map(|file| file.len())
    }
}
