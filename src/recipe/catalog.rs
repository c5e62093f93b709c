//! Finding recipes: the built-ins, which are the files under `recipes/`, and a user's own.

use std::path::{Path, PathBuf};

use super::{MAX_RECIPE_BYTES, Recipe};
use crate::error::{Error, Result};
use crate::state::input::read_text;
use crate::words::did_you_mean;

pub struct Embedded {
    /// Its folder: a provider's name, or a theme.
    pub group: &'static str,
    pub name: &'static str,
    pub text: &'static str,
}

pub const EMBEDDED: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/recipes.rs"));

impl Embedded {
    pub fn load(&self) -> Result<Recipe> {
        Recipe::parse(&format!("recipes/{}/{}.yaml", self.group, self.name), self.text)
    }
}

pub fn builtins() -> Result<Vec<Recipe>> {
    EMBEDDED.iter().map(Embedded::load).collect()
}

pub fn find(name: &str) -> Result<Recipe> {
    EMBEDDED.iter().find(|embedded| embedded.name == name).map(Embedded::load).unwrap_or_else(|| {
        Err(Error::recipe(format!("there is no built-in recipe `{name}`, and no such file"))
            .hint_if(did_you_mean(name, EMBEDDED.iter().map(|embedded| embedded.name)))
            .hint("`stackmend recipes list` shows the built-ins."))
    })
}

/// A built-in by name, a file, or every recipe in a folder in the order of their file names.
/// A built-in's name always means the built-in; `./NAME` means the file.
pub fn load(name_or_path: &str) -> Result<Vec<Recipe>> {
    let path = Path::new(name_or_path);
    let is_builtin = EMBEDDED.iter().any(|embedded| embedded.name == name_or_path);
    let looks_like_path = path.extension().is_some() || path.components().count() > 1;
    if is_builtin || !(looks_like_path || path.exists()) {
        return Ok(vec![find(name_or_path)?]);
    }
    let files = if path.is_dir() { files_in(path)? } else { vec![path.to_owned()] };
    if files.is_empty() {
        return Err(Error::recipe(format!("{name_or_path} holds no .yaml or .yml file"))
            .hint("`stackmend recipes new NAME` writes one."));
    }
    files.iter().map(|file| Recipe::parse(&file.display().to_string(), &read_text(file, MAX_RECIPE_BYTES)?)).collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let mut entries = entries.map_err(|cause| Error::io("read", folder, &cause))?;
    entries.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    entries.sort();
    let mut files = Vec::new();
    for path in entries {
        if path.is_dir() && !path.is_symlink() {
            files.extend(files_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            files.push(path);
        }
    }
    Ok(files)
}
