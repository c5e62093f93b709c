//! Everything that is written: backups, the journal, locks, and the protocols for files and live stacks.

pub(crate) mod backups;
mod disk;
pub(crate) mod file;
pub(crate) mod journal;
pub(crate) mod live;
#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::state::input::sha256;

pub const FOLDER: &str = ".stackmend";
/// What the journal calls the destination's half of a move.
pub const MOVE_IN: &str = "move-in";

/// The backups and the journal of one subject. Several subjects may share the folder.
#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    /// Whose history this is: a file, `-`, or a stack.
    subject: String,
    #[cfg(test)]
    fault: Option<Step>,
}

/// The steps of a write, at each of which the tests inject a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Lock,
    Backup,
    Temporary,
    Journal,
    Rename,
    SyncFolder,
    Confirm,
}

/// Held for the length of a write. The system lets go when the process ends, however it ends.
pub struct Lock {
    _files: [File; 2],
}

/// What an edit says of itself in the journal. It holds no values.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    pub command: &'static str,
    pub recipes: Vec<String>,
    /// For an undo: the entry whose starting point it restores.
    pub restores: Option<u64>,
}

/// A write that took place.
#[derive(Debug, Default)]
pub struct Receipt {
    pub id: u64,
    /// The input's backup first.
    pub backups: Vec<backups::Saved>,
    pub warnings: Vec<String>,
}

impl Store {
    fn new(home: &Path, backup_dir: Option<&Path>, subject: String) -> Self {
        let folder = backup_dir.map_or_else(|| home.join(FOLDER), Path::to_owned);
        Self {
            folder,
            subject,
            #[cfg(test)]
            fault: None,
        }
    }

    /// The store of states that went to standard output.
    pub fn of_pipe(backup_dir: Option<&Path>) -> Self {
        Self::new(Path::new(""), backup_dir, "-".to_owned())
    }

    #[cfg(test)]
    fn step(&self, step: Step) -> std::io::Result<()> {
        if self.fault == Some(step) {
            Err(std::io::ErrorKind::StorageFull.into())
        } else {
            Ok(())
        }
    }

    #[cfg(not(test))]
    fn step(&self, _: Step) -> std::io::Result<()> {
        Ok(())
    }

    /// A short name for the subject that is safe in a file name.
    fn tag(&self) -> String {
        sha256([&self.subject]).chars().take(16).collect()
    }

    /// Makes the folder and locks the subject. With `whole`, no other subject may be written either.
    fn lock(&self, whole: bool) -> Result<Lock> {
        let failed = |cause: std::io::Error| Error::io("write to", &self.folder, &cause);
        self.step(Step::Lock)
            .and_then(|()| self.create())
            .map_err(failed)?;
        let open =
            |name: &str| disk::open_private(&self.folder.join("locks").join(name)).map_err(failed);
        let (all, own) = (open("all")?, open(&self.tag())?);
        if whole { all.lock() } else { all.lock_shared() }.map_err(failed)?;
        // Any number of pipelines may run at once; they take turns only to number their entries.
        match if self.subject == "-" {
            own.lock().map_err(TryLockError::Error)
        } else {
            own.try_lock()
        } {
            Ok(()) => Ok(Lock { _files: [all, own] }),
            Err(TryLockError::WouldBlock) => Err(busy()),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        }
    }

    fn create(&self) -> std::io::Result<()> {
        let is_ours =
            fs::read_dir(&self.folder).map_or(true, |mut entries| entries.next().is_none());
        disk::create_private_folder(&self.folder.join("locks"))?;
        let path = self.folder.join(".gitignore");
        let present = fs::read(&path).unwrap_or_default();
        // In a folder that holds other things, only what is ours is ignored.
        let own_files = format!(
            "\n/{}.json\n/{}\n/locks/\n/.*.tmp\n",
            "[0-9a-f]".repeat(64),
            journal::FILE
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

/// Writes a new file that is no state, and never over one that is there.
pub fn create_new(path: &Path, text: &str) -> Result<()> {
    File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| match cause.kind() {
            std::io::ErrorKind::AlreadyExists => exists(path),
            _ => Error::failed(format!("cannot write {}: {cause}", path.display()))
                .hint("Check the folder and its permissions."),
        })
}

pub fn exists(path: &Path) -> Error {
    Error::refused(format!("{} exists already", path.display())).hint("Choose another name.")
}

fn busy() -> Error {
    Error::refused("another stackmend is writing this state")
        .hint("Wait for it to finish, then run the command again.")
}
