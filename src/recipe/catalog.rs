//! Finding recipes: the built-ins, which are the files under `recipes/`, and a user's own.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::embedded::{EMBEDDED, Embedded};
use super::model::{Recipe, collect_within_limits};
use super::yaml::MAX_RECIPE_BYTES;
use crate::error::{Error, Result};
use crate::parallel;
use crate::state::read::input::read_text;
use crate::words::one_line;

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

/// The built-ins for `query`, best first: those whose own errors it matches; else those that share a
/// phrase with it; else, for a few words, those that have them all.
pub fn search(query: &str) -> Result<Vec<(&'static Embedded, Recipe)>> {
    let mut all: Vec<(&Embedded, Recipe)> = EMBEDDED.iter().zip(builtins()?).collect();
    let message = one_line(query);
    if message.is_empty() {
        return Ok(all);
    }
    let explains = |recipe: &Recipe| {
        recipe
            .about
            .errors
            .iter()
            .any(|error| error.params_from(&message).is_some())
    };
    if all.iter().any(|(_, recipe)| explains(recipe)) {
        all.retain(|(_, recipe)| explains(recipe));
        return Ok(all);
    }

    let words = telling_words(&message);
    let score = |embedded: &Embedded| {
        let text = telling_words(&format!(
            "{} {}",
            embedded.group,
            embedded.text.split("\ntests:").next().unwrap_or_default()
        ));
        let has_all = (1..=FEW_WORDS).contains(&words.len())
            && words
                .iter()
                .all(|word| text.iter().any(|own| own.contains(word.as_str())));
        let phrase = longest_shared_phrase(&words, &text);
        if has_all || phrase >= SHORTEST_PHRASE {
            phrase + 1 + usize::from(words == [embedded.group])
        } else {
            0
        }
    };
    let mut scored: Vec<(usize, (&Embedded, Recipe))> = all
        .into_iter()
        .map(|found| (score(found.0), found))
        .collect();
    let best = scored
        .iter()
        .map(|(score, _)| *score)
        .max()
        .unwrap_or_default();
    scored.retain(|(score, _)| *score > 0 && (words.len() <= FEW_WORDS || *score == best));
    scored.sort_by_key(|(score, _)| Reverse(*score));
    Ok(scored.into_iter().map(|(_, found)| found).collect())
}

const FEW_WORDS: usize = 3;
const SHORTEST_PHRASE: usize = 3;
/// Words that most errors have.
const COMMON: [&str; 16] = [
    "error", "errors", "failed", "occurred", "preview", "update", "pulumi", "urn", "the", "and",
    "for", "with", "was", "not", "this", "that",
];

fn telling_words(text: &str) -> Vec<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .map(str::to_lowercase);
    words
        .filter(|word| word.len() > 2 && !COMMON.contains(&word.as_str()))
        .collect()
}

fn longest_shared_phrase(words: &[String], text: &[String]) -> usize {
    let from = |start: usize, own_start: usize| {
        words[start..]
            .iter()
            .zip(&text[own_start..])
            .take_while(|(a, b)| a == b)
            .count()
    };
    (0..words.len())
        .flat_map(|start| (0..text.len()).map(move |own_start| from(start, own_start)))
        .max()
        .unwrap_or_default()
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
