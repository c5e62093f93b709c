//! The file that the user's editor works on. It outlives the run unless it is discarded.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::pulumi::process::private_folder;
use crate::state::read::input::{MAX_STATE_BYTES, read_text};

pub struct EditorDraft {
    pub path: PathBuf,
    original: String,
    /// What the text was made from, if that is an earlier version of the resource.
    pub base: Option<String>,
}

impl EditorDraft {
    /// `original` is the text that means no change.
    pub fn new(original: String) -> Result<Self> {
        let folder = private_folder()?;
        let draft = Self {
            path: folder.keep().join("resource.json"),
            original,
            base: None,
        };
        draft.write(&draft.original)?;
        Ok(draft)
    }

    /// Goes on with the text that an earlier run kept at `path`.
    pub fn resume(&mut self, path: &Path) -> Result<()> {
        self.write(&read_draft(path)?)?;
        self.base = read_draft(&base_of(path))
            .ok()
            .filter(|base| *base != self.original);
        Ok(())
    }

    pub fn write(&self, text: &str) -> Result<()> {
        write_private(&self.path, text)
    }

    pub fn read(&self) -> Result<String> {
        read_draft(&self.path)
    }

    pub fn is_unchanged(&self, text: &str) -> bool {
        text.trim() == self.original.trim() || text.trim().is_empty()
    }

    /// Keeps the file only if it holds work, and then returns its path.
    pub fn keep_if_changed(self) -> Option<PathBuf> {
        if self.read().is_ok_and(|text| self.is_unchanged(&text)) {
            self.discard();
            None
        } else {
            // Without it, a later run could not tell the user's changes from those made to the state since.
            let _ = write_private(
                &base_of(&self.path),
                self.base.as_ref().unwrap_or(&self.original),
            );
            Some(self.path)
        }
    }

    pub fn discard(self) {
        if let Some(folder) = self.path.parent() {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn base_of(draft: &Path) -> PathBuf {
    draft.with_added_extension("base")
}

fn write_private(path: &Path, text: &str) -> Result<()> {
    let _ = fs::remove_file(path);
    let written =
        crate::store::open_private(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| Error::io("write", path, cause))
}

/// The text without the comments at its top.
fn read_draft(path: &Path) -> Result<String> {
    let text = read_text(path, MAX_STATE_BYTES)?;
    Ok(text
        .split_inclusive('\n')
        .skip_while(|line| line.starts_with("//"))
        .collect())
}
