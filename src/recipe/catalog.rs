//! Finding recipes: the built-ins, which are the files under `recipes/`, and a user's own.

use std::collections::BTreeSet;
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
        Recipe::parse(
            &format!("recipes/{}/{}.yaml", self.group, self.name),
            self.text,
        )
    }
}

pub fn builtins() -> Result<Vec<Recipe>> {
    crate::parallel::jobs(2, EMBEDDED, Embedded::load)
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
    let words: BTreeSet<&str> = query
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|word| word.len() > 2)
        .collect();
    let texts: Vec<String> = EMBEDDED
        .iter()
        .map(|it| {
            format!(
                "{} {}",
                it.group,
                it.text.split("\ntests:").next().unwrap_or_default()
            )
            .to_lowercase()
        })
        .collect();
    let weighed: Vec<(&str, f64)> = words
        .iter()
        .map(|word| {
            (
                *word,
                1.0 / texts
                    .iter()
                    .filter(|text| text.contains(word))
                    .count()
                    .max(1) as f64,
            )
        })
        .collect();
    let score = |text: &String| {
        weighed
            .iter()
            .filter(|(word, _)| text.contains(word))
            .map(|(_, weight)| weight)
            .sum::<f64>()
    };
    let mut scored: Vec<(f64, &Embedded)> = texts.iter().map(score).zip(EMBEDDED).collect();
    let best = scored.iter().map(|(score, _)| *score).fold(0.0, f64::max);
    scored.retain(|(score, _)| query.trim().is_empty() || (*score > 0.0 && *score >= best / 2.0));
    scored.sort_by(|a, b| {
        b.0.total_cmp(&a.0)
            .then((b.1.group == query).cmp(&(a.1.group == query)))
    });
    scored.into_iter().map(|(_, embedded)| embedded).collect()
}

pub fn find(name: &str) -> Result<Recipe> {
    EMBEDDED
        .iter()
        .find(|embedded| embedded.name == name)
        .map(Embedded::load)
        .unwrap_or_else(|| {
            Err(Error::recipe(format!(
                "there is no built-in recipe `{name}`, and no such file"
            ))
            .hint_if(did_you_mean(
                name,
                EMBEDDED.iter().map(|embedded| embedded.name),
            ))
            .hint("`stackmend recipes list` shows the built-ins."))
        })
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
        return Ok(vec![find(name_or_path).map_err(near)?]);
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
    files
        .iter()
        .map(|file| {
            Recipe::parse(
                &file.display().to_string(),
                &read_text(file, MAX_RECIPE_BYTES)?,
            )
        })
        .collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()
    });
    let mut entries = entries.map_err(|cause| Error::io("read", folder, &cause))?;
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
