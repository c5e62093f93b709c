//! Finding recipes: the built-ins, which are the files under `recipes/`, and a user's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::embedded::{EMBEDDED, Embedded};
use super::model::{Recipe, collect_within_limits};
use super::yaml::MAX_RECIPE_BYTES;
use crate::error::{Error, Result};
use crate::parallel;
use crate::state::read::input::read_text;

pub fn builtins() -> Result<Vec<Recipe>> {
    parallel::jobs(2, EMBEDDED, Embedded::load)
        .into_iter()
        .collect()
}

pub fn is_builtin(recipe: &Recipe) -> bool {
    EMBEDDED
        .iter()
        .any(|embedded| embedded.name == recipe.name && embedded.text == recipe.node.source_text())
}

/// The built-ins that mention the words of `query`, best first. A rare word counts for more.
pub fn search(query: &str) -> Vec<&'static Embedded> {
    let query = query.to_lowercase();
    if query.trim().is_empty() {
        return EMBEDDED.iter().collect();
    }
    let words: BTreeSet<&str> = query
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|word| word.len() > 2)
        .collect();
    let texts: Vec<String> = EMBEDDED.iter().map(searchable_text).collect();
    let mut scores = vec![0.0; texts.len()];
    for word in words {
        let mentions: Vec<usize> = (0..texts.len())
            .filter(|at| texts[*at].contains(word))
            .collect();
        for at in &mentions {
            scores[*at] += 1.0 / mentions.len() as f64;
        }
    }
    let best = scores.iter().copied().reduce(f64::max).unwrap_or_default();
    let mut ranked: Vec<(f64, &Embedded)> = scores.into_iter().zip(EMBEDDED).collect();
    ranked.retain(|(score, _)| *score > 0.0 && *score >= best / 2.0);
    ranked.sort_by_key(|(_, embedded)| embedded.group != query);
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    ranked.into_iter().map(|(_, embedded)| embedded).collect()
}

fn searchable_text(embedded: &Embedded) -> String {
    let before_tests = embedded.text.split("\ntests:").next().unwrap_or_default();
    format!("{} {before_tests}", embedded.group).to_lowercase()
}

/// A built-in by name, a file, or every recipe in a folder in the order of their file names.
/// A built-in's name always means the built-in; `./NAME` means the file.
pub fn load(name_or_path: &str) -> Result<Vec<Recipe>> {
    let path = Path::new(name_or_path);
    let is_builtin = EMBEDDED
        .iter()
        .any(|embedded| embedded.name == name_or_path);
    let looks_like_path = path.extension().is_some() || path.components().count() > 1;
    if is_builtin || !(looks_like_path || path.exists()) {
        let file = ["yaml", "yml"]
            .iter()
            .map(|extension| path.with_extension(extension))
            .find(|file| file.is_file());
        let near = |error: Error| {
            error.hint_if(file.map(|file| format!("Did you mean `{}`?", file.display())))
        };
        return Ok(vec![Recipe::builtin(name_or_path).map_err(near)?]);
    }
    let files = if path.is_dir() {
        files_in(path)?
    } else {
        vec![path.to_owned()]
    };
    if files.is_empty() {
        return Err(
            Error::recipe(format!("{name_or_path} holds no .yaml or .yml file"))
                .hint("`stackmend recipes new NAME` writes one."),
        );
    }
    collect_within_limits(files.iter().map(|file| {
        Recipe::parse(
            &file.display().to_string(),
            &read_text(file, MAX_RECIPE_BYTES)?,
        )
    }))
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()
    });
    let mut entries = entries.map_err(|cause| Error::io("read", folder, cause))?;
    entries.retain(|path| {
        !path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    entries.sort();
    let mut files = Vec::new();
    for path in entries {
        if path.is_dir() && !path.is_symlink() {
            files.extend(files_in(&path)?);
        } else if path
            .extension()
            .is_some_and(|extension| extension == "yaml" || extension == "yml")
        {
            files.push(path);
        }
    }
    Ok(files)
}
