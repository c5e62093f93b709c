//! The mask on a report's way out. It knows the secrets of every state that this run has read, and
//! hides their copies in whatever is printed, so that no message has to remember to.
//!
//! A value from a resource is masked earlier too, by its place, before a view shortens it.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use regex::Regex;

use super::doc::{Block, Doc};
use crate::check::codes;
use crate::json::literal;
use crate::recipe::embedded::EMBEDDED;
use crate::secrets::texts::SecretTexts;

/// A shorter secret is hidden by its place alone. Everywhere, it would hide too much.
const SHORTEST_SECRET: usize = 6;

/// The JSON keys whose values are words of our own, which programs compare.
pub const OWN_WORDS: [&str; 8] = [
    "code", "severity", "op", "outcome", "status", "evidence", "proof", "time",
];

#[derive(Default)]
struct OutputMask {
    secrets: SecretTexts,
    /// By `--show-secrets`.
    is_lifted: bool,
}

fn mask() -> MutexGuard<'static, OutputMask> {
    static MASK: LazyLock<Mutex<OutputMask>> = LazyLock::new(Mutex::default);
    MASK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows the states' secrets from now on. What was learnt before stays hidden.
pub fn lift() {
    mask().is_lifted = true;
}

pub fn learn(secrets: Vec<String>) {
    let mut mask = mask();
    if mask.is_lifted {
        return;
    }
    for secret in secrets
        .iter()
        .filter(|secret| secret.len() >= SHORTEST_SECRET && !is_public(secret))
    {
        mask.secrets.learn(secret, SHORTEST_SECRET);
    }
}

/// Whether our own sentences, commands or paths have `secret` in them, as they have the `registry`
/// of a secret object. Hiding that would break them, and so give it away.
fn is_public(secret: &str) -> bool {
    static PATHS: LazyLock<String> = LazyLock::new(|| {
        let given = std::env::args_os()
            .map(std::path::PathBuf::from)
            .filter(|path| path.exists());
        let paths = given
            .chain(std::env::current_dir())
            .chain([std::env::temp_dir()]);
        paths
            .map(|path| path.to_string_lossy().to_lowercase() + "\n")
            .collect()
    });
    static SENTENCES: LazyLock<String> = LazyLock::new(|| {
        let recipes = EMBEDDED
            .iter()
            .filter_map(|embedded| embedded.text.split("\ntests:").next());
        let codes = codes::ALL
            .iter()
            .flat_map(|code| [code.name, code.consequence, code.hint]);
        recipes
            .chain(codes)
            .map(|text| text.to_lowercase() + "\n")
            .collect()
    });
    let secret = secret.to_lowercase();
    let is_words = secret.len() < 64
        && secret
            .chars()
            .all(|c| c.is_ascii_lowercase() || " -./:".contains(c));
    PATHS.contains(&secret) || (is_words && SENTENCES.contains(&secret))
}

pub fn over_text(text: &str) -> String {
    mask().secrets.scrub(text)
}

pub fn over_doc(doc: &Doc) -> Doc {
    let secrets = &mask().secrets;
    let mut doc = doc.clone();
    for block in &mut doc.0 {
        let texts = match block {
            Block::Blank => Vec::new(),
            Block::Heading(text) | Block::Prose { text, .. } | Block::Command(_, text) => {
                vec![text]
            }
            Block::Line(_, spans) => spans.iter_mut().map(|(_, text)| text).collect(),
            Block::Row { name, status, .. } => vec![name, status],
        };
        for text in texts.into_iter().filter(|text| secrets.occurs_in(text)) {
            *text = secrets.scrub(text);
        }
    }
    doc
}

/// `json` is a part of one line, with no space between its parts. The values of the keys in `spared` stay.
pub fn over_json(json: &str, spared: &[&str]) -> String {
    static STRINGS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"("[a-z_]+":)?("(?:[^"\\]|\\.)*")(:)?"#).ok());
    let secrets = &mask().secrets;
    let Some(strings) = STRINGS.as_ref().filter(|_| !secrets.is_empty()) else {
        return json.to_owned();
    };
    let masked = strings.replace_all(json, |found: &regex::Captures<'_>| {
        let key = found.get(1).map_or("", |key| key.as_str());
        let text: String = serde_json::from_str(&found[2]).unwrap_or_default();
        let is_own = found.get(3).is_some() || spared.contains(&key.trim_matches(['"', ':']));
        if is_own || !secrets.occurs_in(&text) {
            return found[0].to_owned();
        }
        format!("{key}{}", literal(&secrets.scrub(&text)))
    });
    masked.into_owned()
}
