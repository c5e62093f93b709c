//! Durable, private files. Whatever differs between systems is here.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc;

use tempfile::{NamedTempFile, TempDir};

use crate::error::{Error, Result};
use crate::parallel;
use crate::state::read::input::sha256;

const BUFFER: usize = 1 << 18;
const STRETCH: usize = 8 << 20;
const PREFIX: &str = ".stackmend-";
const SUFFIX: &str = ".tmp";

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file for reading and appending; a new one is for its owner only.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

/// Makes a rename or a new name durable. Windows cannot open a folder, and needs no such step.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(or_here(folder))?.sync_all()
    } else {
        Ok(())
    }
}

/// Removes the temporary files and folders whose tag starts with `tag`.
pub fn sweep(folder: &Path, tag: &str) {
    let is_ours = |name: &str| {
        name.strip_prefix(PREFIX)
            .is_some_and(|rest| rest.starts_with(tag) && rest.ends_with(SUFFIX))
    };
    for entry in fs::read_dir(or_here(folder))
        .into_iter()
        .flatten()
        .flatten()
    {
        if entry.file_name().to_str().is_some_and(is_ours) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// What a new file is to hold.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Pieces(&'a [&'a [u8]]),
    /// The bytes of a file with a known hash, which never need to be in memory.
    CopyOf {
        path: &'a Path,
        sha256: &'a str,
    },
}

impl Content<'_> {
    pub fn sha256(self) -> String {
        match self {
            Self::Pieces(pieces) => sha256(pieces),
            Self::CopyOf { sha256, .. } => sha256.to_owned(),
        }
    }
}

pub fn sha256_of(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(BUFFER, File::open(path)?);
    let mut failure = None;
    let chunks = std::iter::from_fn(|| {
        let chunk = reader
            .fill_buf()
            .map_err(|cause| failure = Some(cause))
            .ok()?
            .to_vec();
        reader.consume(chunk.len());
        (!chunk.is_empty()).then_some(chunk)
    });
    let hash = sha256(chunks);
    failure.map_or(Ok(hash), Err)
}

/// A temporary folder in `folder` of which git sees nothing.
pub fn ignored_folder(folder: &Path, tag: &str) -> io::Result<TempDir> {
    let prefix = format!("{PREFIX}{tag}-");
    let made = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(SUFFIX)
        .tempdir_in(or_here(folder))?;
    fs::write(made.path().join(".gitignore"), "*\n")?;
    Ok(made)
}

/// Whether a file can be renamed from one folder into the other.
#[cfg(unix)]
pub fn share_a_disk(one: &Path, other: &Path) -> bool {
    let device = |folder| {
        fs::metadata(or_here(folder))
            .ok()
            .map(|found| std::os::unix::fs::MetadataExt::dev(&found))
    };
    device(one) == device(other)
}

#[cfg(not(unix))]
pub fn share_a_disk(one: &Path, _: &Path) -> bool {
    !one.is_symlink()
}

/// Fails as making a file in `folder`, or making the folder itself, would. Nothing is written.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    let nearest = folder
        .ancestors()
        .map(or_here)
        .find(|above| above.exists())
        .unwrap_or(folder);
    if !nearest.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    #[cfg(unix)]
    rustix::fs::access(nearest, rustix::fs::Access::WRITE_OK)?;
    Ok(())
}

/// A synced temporary file in `folder`, with the mode and owner of `like`, or else 0600.
pub fn temporary(
    folder: &Path,
    tag: &str,
    content: Content<'_>,
    like: Option<&fs::Metadata>,
) -> io::Result<NamedTempFile> {
    let prefix = format!("{PREFIX}{tag}-");
    let file = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(SUFFIX)
        .tempfile_in(or_here(folder))?;
    match content {
        Content::Pieces(pieces) => fill(file.as_file(), pieces)?,
        Content::CopyOf { path, .. } => _ = io::copy(&mut File::open(path)?, &mut file.as_file())?,
    }
    if let Some(like) = like {
        // Only root may give a file away; for anyone else the new file is their own.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(like.uid()), Some(like.gid()))
                .or_else(|_| fchown(file.as_file(), None, Some(like.gid())));
        }
        file.as_file().set_permissions(like.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file)
}

/// Writes `pieces`. The disk starts on each stretch of a large file while the next is being copied.
fn fill(file: &File, pieces: &[&[u8]]) -> io::Result<()> {
    let (ready, stretches) = mpsc::sync_channel::<()>(1);
    let write = move || {
        let mut writer = BufWriter::with_capacity(BUFFER, file);
        let mut unsynced = 0;
        for chunk in pieces.iter().flat_map(|piece| piece.chunks(STRETCH)) {
            writer.write_all(chunk)?;
            unsynced += chunk.len();
            if unsynced >= STRETCH {
                let _ = ready.try_send(());
                unsynced = 0;
            }
        }
        writer.flush()
    };
    // The system reports a failed write to one sync only, so no result may be dropped.
    let (written, synced) = parallel::both(write, move || {
        for () in stretches {
            file.sync_data()?;
        }
        Ok(())
    });
    written.and(synced)
}

/// What any write to a file, or its replacement, changes: its number and the time of its last change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(u64, i64, i64);

impl Stamp {
    /// `None` where the system keeps no such time, or keeps it only to the second.
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let file = fs::metadata(path)
            .ok()
            .filter(|file| file.ctime_nsec() != 0)?;
        Some(Self(file.ino(), file.ctime(), file.ctime_nsec()))
    }

    #[cfg(not(unix))]
    pub fn of(_: &Path) -> Option<Self> {
        None
    }
}

/// Whether the file holds exactly `expected`; for `None`, whether there is no file.
pub fn holds(path: &Path, expected: Option<&[u8]>) -> io::Result<bool> {
    let (file, mut rest) = match (File::open(path), expected) {
        (Ok(file), Some(expected)) => (file, expected),
        (Ok(_), None) => return Ok(false),
        (Err(cause), _) if cause.kind() == io::ErrorKind::NotFound => return Ok(expected.is_none()),
        (Err(cause), _) => return Err(cause),
    };
    let mut reader = BufReader::with_capacity(BUFFER, file);
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        match rest.strip_prefix(chunk) {
            Some(after) if length > 0 => rest = after,
            after => return Ok(after.is_some_and(<[u8]>::is_empty)),
        }
        reader.consume(length);
    }
}

/// Writes a new file that is no state, whole or not at all, and never over another. One that holds
/// just this text already, as after a dry run, is left as it is.
pub fn create_new(path: &Path, text: &str) -> Result<()> {
    if holds(path, Some(text.as_bytes())).unwrap_or(false) {
        return Ok(());
    }
    let write = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder = or_here(path.parent().unwrap_or(Path::new("")));
        let mut file = builder.prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder)?;
        file.as_file_mut().write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)
            .map(drop)
            .map_err(io::Error::from)
    };
    write().map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => exists(path),
        _ => Error::failed(format!("cannot write {}: {cause}", path.display()))
            .hint("Check the folder, its permissions and the free space."),
    })
}

pub fn exists(path: &Path) -> Error {
    Error::refused(format!("{} exists already", path.display())).hint("Choose another name.")
}
