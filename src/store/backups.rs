//! Backups: a state's original bytes, named by their SHA-256.

use std::path::PathBuf;
use std::sync::Mutex;
use std::thread::JoinHandle;
use std::{fs, io};

use tempfile::NamedTempFile;

use super::disk;
use super::folder::{FaultPoint, Store};
use super::receipt::Saved;
use crate::error::{Error, Result};
use crate::interrupt::Deferral;
use crate::state::State;
use crate::state::read::input::{Input, LARGE, MAX_STATE_BYTES, read_file, sha256};
use crate::store::disk::Content;

const OTHER_BACKUPS: &str =
    "`stackmend history STATE` shows which backups remain; `--to ID` picks another.";

/// Bytes that must be safe before anything is written.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub input: &'a Input,
    pub plaintext: bool,
    pub draft: Option<&'a Draft>,
}

/// A backup that is being written while its state is parsed, since the disk is idle then. It gets
/// its name only when a write needs it, and is removed otherwise.
pub struct Draft {
    writer: Mutex<Option<JoinHandle<Option<NamedTempFile>>>>,
    _deferral: Deferral,
}

/// A backup that is on the disk, and gets its name once the journal knows of it. So no failure
/// leaves a backup that `history` does not show.
pub(super) struct Unnamed<'a> {
    original: Original<'a>,
    /// `None` if an earlier edit made the same backup.
    file: Option<NamedTempFile>,
}

impl Draft {
    fn take(&self) -> Option<NamedTempFile> {
        self.writer.lock().ok()?.take()?.join().ok()?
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
            .then(|| State::of_file(input))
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
        let deferral = Deferral::start().ok()?;
        let write = move || {
            if memchr::memmem::find(input.text.as_bytes(), b"plaintext").is_some() {
                return None;
            }
            store.create().ok()?;
            let tag = format!("draft-{}", store.tag());
            disk::sweep(&store.folder, &tag);
            disk::temporary(&store.folder, &tag, Content::Pieces(&[input.bytes()]), None).ok()
        };
        Some(Draft {
            writer: Mutex::new(std::thread::Builder::new().spawn(write).ok()),
            _deferral: deferral,
        })
    }

    /// A backup that is there already is compared, and written again if it is damaged.
    pub(super) fn back_up<'a>(&self, original: Original<'a>) -> Result<Unnamed<'a>> {
        let path = self.backup_path(original.sha256());
        let save = || {
            self.fault_point(FaultPoint::Backup)?;
            if let Some(draft) = original.draft.and_then(Draft::take) {
                return Ok(Some(draft));
            }
            if disk::holds(&path, Some(original.input.bytes()))? {
                return Ok(None);
            }
            self.temporary_copy(original).map(Some)
        };
        let file = save().map_err(|cause| Error::io("write the backup", &path, cause))?;
        Ok(Unnamed { original, file })
    }

    fn temporary_copy(&self, original: Original<'_>) -> io::Result<NamedTempFile> {
        disk::temporary(
            &self.folder,
            &self.tag(),
            Content::Pieces(&[original.input.bytes()]),
            None,
        )
    }

    pub(super) fn name_backup(&self, backup: Unnamed<'_>) -> Result<Saved> {
        let Unnamed { original, file } = backup;
        let path = self.backup_path(original.sha256());
        let name = || {
            self.fault_point(FaultPoint::NameBackup)?;
            // A draft is made before the lock is taken, so another run may have swept it away.
            if file.is_some_and(|file| file.persist(&path).is_err()) {
                self.temporary_copy(original)?.persist(&path)?;
            }
            disk::sync_folder(&self.folder)
        };
        name().map_err(|cause| Error::io("write the backup", &path, cause))?;
        Ok(Saved {
            path,
            plaintext: original.plaintext,
        })
    }

    /// A backup's bytes, once they are known to have the hash that names them.
    pub fn read_backup(&self, hash: &str) -> Result<Vec<u8>> {
        let bytes = read_file(&self.existing_backup(hash)?, MAX_STATE_BYTES)?;
        self.refuse_damaged(hash, &sha256([&bytes]))?;
        Ok(bytes)
    }

    /// A backup's path, once it is known to have the hash that names it.
    pub fn verified_backup(&self, hash: &str) -> Result<PathBuf> {
        let path = self.existing_backup(hash)?;
        let found = disk::sha256_of(&path).map_err(|cause| Error::io("read", &path, cause))?;
        self.refuse_damaged(hash, &found)?;
        Ok(path)
    }

    fn existing_backup(&self, hash: &str) -> Result<PathBuf> {
        let path = self.backup_path(hash);
        if !path.exists() {
            return Err(
                Error::failed(format!("the backup {} is missing", path.display()))
                    .hint(OTHER_BACKUPS),
            );
        }
        Ok(path)
    }

    fn refuse_damaged(&self, hash: &str, found: &str) -> Result<()> {
        if found == hash {
            return Ok(());
        }
        let message = format!(
            "the backup {} is damaged: its SHA-256 is not its name",
            self.backup_path(hash).display()
        );
        Err(Error::failed(message).hint(OTHER_BACKUPS))
    }

    /// A backup's size, if it is there.
    pub fn backup_size(&self, hash: &str) -> Option<u64> {
        fs::metadata(self.backup_path(hash))
            .ok()
            .map(|file| file.len())
    }
}
