//! Schemas on disk, since a large provider takes most of a minute to write its own.
//! They hold nothing of a stack, and the folder may be deleted at any time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::launch::Launch;
use super::location::pulumi_home;
use crate::json::{Json, Scope};

/// The schema of what `launch` starts. `fetch` runs only if none is kept; a cache that cannot be written only costs time.
pub fn cached(launch: &Launch, fetch: impl FnOnce() -> Option<String>) -> Option<Json> {
    let parsed = |text: String| Json::parse(text, Scope::default()).ok();
    let file = file_of(launch);
    // Several stacks may want the same one at once.
    let _lock = lock(&file);
    if let Some(kept) = fs::read_to_string(&file).ok().and_then(parsed) {
        return Some(kept);
    }
    let text = fetch()?;
    let _ = keep(&file, &text);
    parsed(text)
}

/// A plugin on PATH, or a Terraform provider's file, may change and keep its version.
fn file_of(launch: &Launch) -> PathBuf {
    let mut hash = Sha256::new();
    hash.update(launch.parameter.as_ref().map_or(&[][..], |it| &it.value));
    for program in [&launch.program].into_iter().chain(&launch.inner_program) {
        let stamp = fs::metadata(program).map(|it| (it.len(), it.modified().ok()));
        hash.update(format!("{} {:?}", launch.package, stamp.ok()));
    }
    let hash: String = hash.finalize()[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let version = launch.version.as_ref().map(|it| format!("-v{it}"));
    let name = format!(
        "{}{}-{hash}.json",
        launch.plugin,
        version.unwrap_or_default()
    );
    pulumi_home().join("stackmend").join("schemas").join(name)
}

fn lock(file: &Path) -> io::Result<File> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let lock = File::create(file.with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

fn keep(file: &Path, text: &str) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    draft.persist(file)?;
    Ok(())
}
