//! The folder that holds one subject's backups and journal, and its locks.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::disk;
use crate::error::{Error, Result};
use crate::state::read::input::sha256;

pub const FOLDER: &str = ".stackmend";
pub const JOURNAL_FILE: &str = "journal.jsonl";

/// The backups and the journal of one subject. Several subjects may share the folder.
#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    /// Whose history this is: a file, `-`, or a stack.
    pub(super) subject: String,
    /// What the journals of earlier releases may call it.
    pub(super) former_subjects: Vec<String>,
    /// Who Pulumi takes the user for, in a live stack's store.
    pub(super) login: Option<String>,
    #[cfg(test)]
    pub(super) fault: Option<FaultPoint>,
}

/// The steps of a write, at each of which the tests inject a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FaultPoint {
    Lock,
    Backup,
    Temporary,
    Journal,
    NameBackup,
    Rename,
    SyncFolder,
    Confirm,
}

/// Held for the length of a write. The system lets go when the process ends, however it ends.
pub struct Lock {
    _files: [File; 2],
}

impl Store {
    pub(super) fn new(home: &Path, backup_dir: Option<&Path>, subject: String) -> Self {
        let folder = backup_dir.map_or_else(|| home.join(FOLDER), Path::to_owned);
        Self {
            folder,
            subject,
            former_subjects: Vec::new(),
            login: None,
            #[cfg(test)]
            fault: None,
        }
    }

    /// The store of states that went to standard output.
    pub fn of_pipe(backup_dir: Option<&Path>) -> Self {
        Self::new(Path::new(""), backup_dir, "-".to_owned())
    }

    #[cfg(test)]
    pub(super) fn fault_point(&self, step: FaultPoint) -> std::io::Result<()> {
        if self.fault == Some(step) {
            Err(std::io::ErrorKind::StorageFull.into())
        } else {
            Ok(())
        }
    }

    #[cfg(not(test))]
    pub(super) fn fault_point(&self, _: FaultPoint) -> std::io::Result<()> {
        Ok(())
    }

    /// Who makes an edit, as the backend or else the system has it.
    pub(super) fn user(&self) -> Option<String> {
        let of_system = ["GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok());
        self.login
            .clone()
            .into_iter()
            .chain(of_system)
            .find(|name| !name.is_empty())
    }

    /// A short name for the subject that is safe in a file name.
    pub(super) fn tag(&self) -> String {
        sha256([&self.subject]).chars().take(16).collect()
    }

    /// Refuses what a write would refuse of the folder and its journal, and writes nothing.
    pub fn check_usable(&self) -> Result<()> {
        disk::check_writable(&self.folder)
            .map_err(|cause| Error::io("write to", &self.folder, cause))?;
        self.journal().map(drop)
    }

    /// Makes the folder and locks the subject. With `whole`, no other subject may be written either.
    pub(super) fn lock(&self, whole: bool) -> Result<Lock> {
        let failed = |cause: std::io::Error| Error::io("write to", &self.folder, cause);
        self.fault_point(FaultPoint::Lock)
            .and_then(|()| self.create())
            .map_err(failed)?;
        let open =
            |name: &str| disk::open_private(&self.folder.join("locks").join(name)).map_err(failed);
        let all = open("all")?;
        let own = open(&self.tag())?;
        if whole { all.lock() } else { all.lock_shared() }.map_err(failed)?;
        // Any number of pipelines may run at once; they take turns only to number their entries.
        match if self.subject == "-" {
            own.lock().map_err(TryLockError::Error)
        } else {
            own.try_lock()
        } {
            Ok(()) => {
                // Under the lock, any temporary file of this subject is one that a kill left.
                disk::sweep(&self.folder, &self.tag());
                Ok(Lock { _files: [all, own] })
            }
            Err(TryLockError::WouldBlock) => Err(busy()),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        }
    }

    pub(super) fn create(&self) -> std::io::Result<()> {
        let is_ours =
            fs::read_dir(&self.folder).map_or(true, |mut entries| entries.next().is_none());
        disk::create_private_folder(&self.folder.join("locks"))?;
        let path = self.folder.join(".gitignore");
        let present = fs::read(&path).unwrap_or_default();
        // In a folder that holds other things, only what is ours is ignored.
        let own_files = format!(
            "\n/{}.json\n/{}\n/locks/\n/.*.tmp\n",
            "[0-9a-f]".repeat(64),
            JOURNAL_FILE
        );
        let patterns = if is_ours || self.folder.ends_with(FOLDER) {
            "*\n"
        } else {
            &own_files
        };
        if present != b"*\n" && memchr::memmem::find(&present, own_files.as_bytes()).is_none() {
            disk::open_private(&path)?.write_all(
                if present.is_empty() {
                    patterns
                } else {
                    &own_files
                }
                .as_bytes(),
            )?;
            disk::sync_folder(self.folder.parent().unwrap_or(&self.folder))?;
        }
        Ok(())
    }
}

pub(super) fn busy() -> Error {
    Error::refused("another stackmend is writing this state")
        .hint("Wait for it to finish, then run the command again.")
}
