//! The forms in which a copy of a secret is still that secret. Masking a copy and finding a leak both use these.
//!
//! A copy counts in any letter case, inside a longer text, with other white space (as after a
//! terminal broke the line), escaped as in JSON or a URL, or in Base64.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;

/// Only this many bytes of a spelling go into a search's tables.
pub const LONGEST_NEEDLE: usize = 64;

/// How often a text may have been escaped, as JSON inside JSON is.
const MOST_ESCAPINGS: usize = 4;

const SHORTEST_ENCODED: usize = 6;

/// How `secret` may be spelled in one of a text's [`readings`], but for ASCII case and white space.
pub fn spellings(secret: &str) -> Vec<String> {
    let mut all = vec![secret.to_owned()];
    if !secret.is_ascii() {
        all.extend([secret.to_uppercase(), secret.to_lowercase()]);
    }
    all.push(secret.replace(' ', "+"));
    // Base64 takes three bytes at a time, so a secret within other data has three spellings.
    for skipped in 0..3 {
        let rest = secret.as_bytes().get(skipped..).unwrap_or_default();
        let whole_groups = &rest[..rest.len() / 3 * 3];
        if whole_groups.len() >= SHORTEST_ENCODED {
            let encoded = BASE64_STANDARD.encode(whole_groups);
            all.extend([encoded.replace('+', "-").replace('/', "_"), encoded]);
        }
    }
    all.dedup();
    all
}

/// Kubernetes keeps a secret in Base64, and its copy may be the plain text.
pub fn decoded(secret: &str) -> Option<String> {
    let text = String::from_utf8(BASE64_STANDARD.decode(secret).ok()?).ok()?;
    let text = text.trim();
    (text.len() >= SHORTEST_ENCODED).then(|| text.to_owned())
}

/// The start of a spelling, as a search looks for it.
pub fn needle(spelling: &str) -> String {
    let mut start = String::new();
    for c in spelling.chars().filter(|c| !c.is_whitespace()) {
        if start.len() >= LONGEST_NEEDLE {
            break;
        }
        start.push(c);
    }
    start
}

/// `text`, and then again after each level of escapes is undone.
pub fn readings(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let plainer = |text: &Cow<'_, str>| match unescaped(text) {
        Cow::Owned(plainer) => Some(Cow::Owned(plainer)),
        Cow::Borrowed(_) => None,
    };
    std::iter::successors(Some(Cow::Borrowed(text)), plainer).take(MOST_ESCAPINGS + 1)
}

pub fn squeezed(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_whitespace) {
        Cow::Owned(text.split_whitespace().collect())
    } else {
        Cow::Borrowed(text)
    }
}

/// `text` with one level of JSON's and of a URL's escapes undone, wherever they stand.
fn unescaped(text: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+|(?:%[0-9a-fA-F]{2})+"#).ok()
    });
    if !text.contains(['\\', '%']) {
        return Cow::Borrowed(text);
    }
    let Some(escapes) = &*ESCAPES else {
        return Cow::Borrowed(text);
    };
    escapes.replace_all(text, |found: &regex::Captures<'_>| {
        let run = &found[0];
        if run.starts_with('\\') {
            return serde_json::from_str(&format!("\"{run}\"")).unwrap_or_default();
        }
        let bytes = run
            .split('%')
            .filter_map(|digits| u8::from_str_radix(digits, 16).ok());
        String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
    })
}
