//! The write protocol for files and standard output.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::backups::Original;
use super::disk;
use super::folder::{FOLDER, FaultPoint, Lock, Store, busy};
use super::receipt::{Intent, Mishap, Receipt, Saved};
use crate::error::{Error, Result};
use crate::parallel;
use crate::state::read::input::{Input, LARGE, MAX_STATE_BYTES, read_file, sha256};

const MOST_LINKS: usize = 40;

/// A file that may be written, with its symbolic links followed.
#[derive(Clone, Debug)]
pub struct Target {
    pub path: PathBuf,
    pub store: Store,
}

/// A write with everything done but the journal and the rename. Dropping it leaves the file as it was.
pub struct Prepared<'a> {
    target: &'a Target,
    input: Original<'a>,
    before: Option<Original<'a>>,
    temporary: NamedTempFile,
    after: String,
    /// For a large file: its stamp when its content was last found unchanged.
    seen: Option<disk::Stamp>,
    backups: Vec<Saved>,
    locks: (Lock, Option<File>),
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

    /// Locks, backs up `input` and `before` (what the file must still hold), and writes `pieces` beside the file.
    pub fn prepare<'a>(
        &'a self,
        input: Original<'a>,
        before: Option<Original<'a>>,
        pieces: &[&[u8]],
    ) -> Result<Prepared<'a>> {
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
        let write = || {
            store.fault_point(FaultPoint::Temporary)?;
            let tag = sha256([self.path.file_name().unwrap_or_default().as_encoded_bytes()]);
            let folder = self.path.parent().unwrap_or(Path::new(""));
            disk::temporary(
                folder,
                tag.get(..16).unwrap_or_default(),
                pieces,
                fs::metadata(&self.path).ok().as_ref(),
            )
        };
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
        let ((backups, seen), (temporary, after)) = parallel::both(
            || (back_up(), look()),
            || parallel::both(write, || sha256(pieces)),
        );
        let backups = backups?;
        let temporary = temporary.map_err(|cause| Error::io("write", &self.path, cause))?;
        Ok(Prepared {
            target: self,
            input,
            before,
            temporary,
            after,
            seen,
            backups,
            locks: (lock, guard),
        })
    }
}

impl Prepared<'_> {
    /// Refuses unless the file is still what was read.
    pub fn verify(&self) -> Result<()> {
        let path = &self.target.path;
        let is_as_seen = self.seen.is_some() && self.seen == disk::Stamp::of(path);
        if is_as_seen
            || disk::holds(path, self.before.map(|before| before.input.bytes()))
                .map_err(|cause| Error::io("read", path, cause))?
        {
            return Ok(());
        }
        Err(Error::refused(format!(
            "{} changed after it was read, so it was left alone",
            path.display()
        ))
        .hint("Run the command again, to plan against what it holds now."))
    }

    pub fn commit(self, intent: &Intent) -> Result<Receipt> {
        let Target { path, store } = self.target;
        let id = store.announce(intent, self.input, self.before, &self.after)?;
        let verified = self.verify();
        let rename = || {
            store
                .fault_point(FaultPoint::Rename)
                .and_then(|()| Ok(self.temporary.persist(path)?))
        };
        let renamed =
            verified.and_then(|()| rename().map_err(|cause| Error::io("write", path, cause)));
        renamed.inspect_err(|_| store.conclude(id, false, None))?;
        // The last handle on the old file takes a while to close, as the file system frees its blocks.
        let (_lock, old_file) = self.locks;
        let _ = std::thread::Builder::new().spawn(|| drop(old_file));
        let synced = store
            .fault_point(FaultPoint::SyncFolder)
            .and_then(|()| disk::sync_folder(path.parent().unwrap_or(Path::new(""))));
        store.conclude(id, true, None);
        Ok(Receipt {
            id,
            backups: self.backups,
            mishap: synced
                .err()
                .map(|cause| Mishap::FolderNotSynced(cause.to_string())),
        })
    }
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
        let backups = vec![backup?];
        let id = self.announce(intent, input, None, &after)?;
        // The reader may be another stackmend, which needs this lock.
        drop(lock);
        let sent = send();
        self.conclude(id, sent.is_ok(), None);
        let mishap = match sent {
            Ok(()) => None,
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Some(Mishap::PipeClosed),
            Err(cause) => {
                return Err(Error::io("write", Path::new("standard output"), cause)
                    .hint("Do not import what was written: it is cut short."));
            }
        };
        Ok(Receipt {
            id,
            backups,
            mishap,
        })
    }
}
