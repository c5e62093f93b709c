//! The write protocol for files and standard output.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::backups::Original;
use super::disk;
use super::folder::{FOLDER, FaultPoint, Lock, Store, busy};
use super::receipt::{Intent, Mishap, Receipt};
use crate::error::{Error, Result};
use crate::parallel;
use crate::pulumi::lock::is_locked_checkpoint;
use crate::state::read::input::{Input, LARGE, MAX_STATE_BYTES, read_file, sha256};
use crate::state::sst::SstCheckout;
use crate::store::disk::Content;
use crate::store::journal::Announcement;

const MOST_LINKS: usize = 40;

/// A file that may be written, with its symbolic links followed.
#[derive(Clone, Debug)]
pub struct Target {
    pub path: PathBuf,
    pub store: Store,
    /// Whether the store is `.stackmend` beside the file.
    is_beside: bool,
}

/// A write with everything done but the journal and the rename. Dropping it leaves the file as it was.
pub struct PreparedFile<'a> {
    target: &'a Target,
    edit: Announcement<'a>,
    result: DraftResult,
    /// For a large file: its stamp when its content was last found unchanged.
    seen: Option<disk::Stamp>,
    locks: (Lock, Option<File>),
}

/// The new content, where git does not see it and a rename can take it to its place.
struct DraftResult {
    file: NamedTempFile,
    _own_folder: Option<TempDir>,
}

impl Target {
    pub fn new(given: &Path, backup_dir: Option<&Path>) -> Result<Self> {
        let mut path = given.to_owned();
        for _ in 0..MOST_LINKS {
            let Ok(next) = fs::read_link(&path) else {
                break;
            };
            path = path.parent().unwrap_or(Path::new("")).join(next);
        }
        let is_other = fs::metadata(given).map_or(path.is_symlink(), |found| !found.is_file());
        let (Some(name), false) = (path.file_name(), is_other) else {
            let message = format!(
                "{} is not a regular file, so it cannot be replaced",
                given.display()
            );
            return Err(Error::refused(message)
                .hint("Name a file with -o, or use `-o -` for standard output."));
        };
        if let Some(checkout) = SstCheckout::at(&path) {
            // Each edit has a folder of its own, so the history is the stage's, and is kept in the project.
            let subject = format!("sst:{}/{}", checkout.app, checkout.stage);
            return Ok(Self {
                store: Store::new(&checkout.project, backup_dir, subject),
                path,
                is_beside: false,
            });
        }
        let home = path.parent().unwrap_or(Path::new(""));
        let folder = Path::new(".")
            .join(home)
            .canonicalize()
            .map_err(|cause| Error::io("write", given, cause))?;
        // The folder may not exist yet, so its parent is compared.
        let is_default = |other: &Path| {
            other.ends_with(FOLDER)
                && Path::new(".")
                    .join(other.parent().unwrap_or(other))
                    .canonicalize()
                    .is_ok_and(|above| above == folder)
        };
        let is_beside = backup_dir.is_none_or(is_default);
        // Beside its file, a history goes by the name alone, and so survives a move of the folder.
        let subject = if is_beside {
            PathBuf::from(name)
        } else {
            folder.join(name)
        };
        Ok(Self {
            store: Store::new(home, backup_dir, format!("file:{}", subject.display())),
            path,
            is_beside,
        })
    }

    /// A checkpoint's folder is a backend's, or is soon deleted, so its store is in the current one.
    pub fn of_checkpoint(given: &Path, backup_dir: Option<&Path>) -> Result<Self> {
        let here = SstCheckout::at(given).is_none().then(|| Path::new(FOLDER));
        Self::new(given, backup_dir.or(here))
    }

    /// With the store that has the file's edits, whether it was written as a checkpoint or not.
    pub fn with_history(given: &Path, backup_dir: Option<&Path>) -> Result<Self> {
        let usual = Self::new(given, backup_dir)?;
        let has_edits = |target: &Self| target.store.history(None).map(|it| !it.entries.is_empty());
        Ok(match Self::of_checkpoint(given, backup_dir) {
            Ok(kept) if !has_edits(&usual)? && has_edits(&kept).unwrap_or(false) => kept,
            _ => usual,
        })
    }

    pub fn is_file(&self, other: &Path) -> bool {
        self.path
            .canonicalize()
            .is_ok_and(|own| other.canonicalize().is_ok_and(|other| other == own))
    }

    /// What the file holds now, if it exists.
    pub fn contents(&self) -> Result<Option<Input>> {
        self.path
            .exists()
            .then(|| read_file(&self.path, MAX_STATE_BYTES).map(Input::opaque))
            .transpose()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Refuses what a write would refuse of the two folders, and writes nothing.
    pub fn check_usable(&self) -> Result<()> {
        self.store.check_usable()?;
        refuse_locked(&self.path)?;
        disk::check_writable(self.folder()).map_err(|cause| Error::io("write", &self.path, cause))
    }

    fn draft_result(&self, content: Content<'_>) -> io::Result<DraftResult> {
        let store = &self.store;
        store.fault_point(FaultPoint::Temporary)?;
        let name = self.path.file_name().unwrap_or_default();
        let tag: String = sha256([name.as_encoded_bytes()]).chars().take(16).collect();
        disk::sweep(self.folder(), &tag);
        let mut own_folder = None;
        if !self.is_beside || !disk::share_a_disk(&store.folder, self.folder()) {
            own_folder = Some(disk::ignored_folder(self.folder(), &tag)?);
        }
        let folder = own_folder
            .as_ref()
            .map_or(store.folder.as_path(), TempDir::path);
        let file = disk::temporary(
            folder,
            &store.tag(),
            content,
            fs::metadata(&self.path).ok().as_ref(),
        )?;
        Ok(DraftResult {
            file,
            _own_folder: own_folder,
        })
    }

    /// Locks, backs up `input` and `before` (what the file must still hold), and drafts the new `content`.
    pub fn prepare<'a>(
        &'a self,
        input: Original<'a>,
        before: Option<Original<'a>>,
        content: Content<'_>,
    ) -> Result<PreparedFile<'a>> {
        let store = &self.store;
        let lock = store.lock(false)?;
        // A writer with another --backup-dir has another lock file, and is kept out by this one.
        let guard = if cfg!(unix) {
            File::open(&self.path).ok()
        } else {
            None
        };
        if guard
            .as_ref()
            .is_some_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)))
        {
            return Err(busy());
        }

        let back_up = || {
            let originals = [
                Some(input),
                before.filter(|before| before.sha256() != input.sha256()),
            ];
            originals
                .into_iter()
                .flatten()
                .map(|original| store.back_up(original))
                .collect::<Result<Vec<_>>>()
        };
        // Comparing a large file takes a while, so it is done while the disk is busy.
        let look = || {
            let bytes = before?.input.bytes();
            let stamp = disk::Stamp::of(&self.path)?;
            (bytes.len() >= LARGE && disk::holds(&self.path, Some(bytes)).ok()?).then_some(stamp)
        };
        let ((backups, seen), (result, after)) = parallel::both(
            || (back_up(), look()),
            || parallel::both(|| self.draft_result(content), || content.sha256()),
        );
        Ok(PreparedFile {
            target: self,
            edit: Announcement {
                input,
                before,
                after,
                meaning: None,
                backups: backups?,
            },
            result: result.map_err(|cause| Error::io("write", &self.path, cause))?,
            seen,
            locks: (lock, guard),
        })
    }
}

impl PreparedFile<'_> {
    /// Refuses unless the file is still what was read.
    pub fn verify(&self) -> Result<()> {
        refuse_changed(&self.target.path, self.edit.before, self.seen)
    }

    pub fn commit(self, intent: &Intent) -> Result<Receipt> {
        let Target { path, store, .. } = self.target;
        let before = self.edit.before;
        let mut receipt = store.announce(intent, self.edit)?;
        let rename = || {
            refuse_changed(path, before, self.seen)?;
            refuse_locked(path)?;
            let renamed = store
                .fault_point(FaultPoint::Rename)
                .and_then(|()| Ok(self.result.file.persist(path)?));
            renamed.map_err(|cause| Error::io("write", path, cause))
        };
        rename().inspect_err(|_| store.conclude(receipt.id, false))?;

        // The last handle on the old file takes a while to close, as the file system frees its blocks.
        let (_lock, old_file) = self.locks;
        let _ = std::thread::Builder::new().spawn(|| drop(old_file));
        let synced = store
            .fault_point(FaultPoint::SyncFolder)
            .and_then(|()| disk::sync_folder(self.target.folder()));
        store.conclude(receipt.id, true);
        receipt.mishap = synced
            .err()
            .map(|cause| Mishap::FolderNotSynced(cause.to_string()));
        Ok(receipt)
    }
}

fn refuse_locked(path: &Path) -> Result<()> {
    if !is_locked_checkpoint(path) {
        return Ok(());
    }
    let message = format!(
        "{} is a backend's own file, and its stack is locked",
        path.display()
    );
    Err(Error::refused(message).hint(
        "Wait for that update, which would write over the edit. If nothing is running, `pulumi cancel` releases the stack.",
    ))
}

fn refuse_changed(
    path: &Path,
    before: Option<Original<'_>>,
    seen: Option<disk::Stamp>,
) -> Result<()> {
    let is_as_seen = seen.is_some() && seen == disk::Stamp::of(path);
    let expected = before.map(|before| before.input.bytes());
    if is_as_seen || disk::holds(path, expected).map_err(|cause| Error::io("read", path, cause))? {
        return Ok(());
    }
    Err(Error::refused(format!(
        "{} changed after it was read, so it was left alone",
        path.display()
    ))
    .hint("Run the command again, to plan against what it holds now."))
}

impl Store {
    /// Backs up and journals, and then lets `send` put the state on standard output.
    pub fn pipe(
        &self,
        input: Original<'_>,
        pieces: &[&[u8]],
        intent: &Intent,
        send: impl FnOnce() -> io::Result<()>,
    ) -> Result<Receipt> {
        let lock = self.lock(false)?;
        let (backup, after) = parallel::both(|| self.back_up(input), || sha256(pieces));
        let receipt = self.announce(
            intent,
            Announcement {
                input,
                before: None,
                after,
                meaning: None,
                backups: vec![backup?],
            },
        )?;
        // The reader may be another stackmend, which needs this lock.
        drop(lock);
        let sent = send();
        self.conclude(receipt.id, sent.is_ok());
        let mishap = match sent {
            Ok(()) => None,
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Some(Mishap::PipeClosed),
            Err(cause) => {
                return Err(Error::io("write", Path::new("standard output"), cause)
                    .hint("Do not import what was written: it is cut short."));
            }
        };
        Ok(Receipt { mishap, ..receipt })
    }
}
