//! A dynamic provider's stored code, as far as a person can read it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::json::special::MASK;
use crate::secrets::credentials::{is_credential_name, without_credentials};
use crate::secrets::texts::SecretTexts;

/// What a pickle of protocol 2 or later starts with.
const PICKLE: u8 = 0x80;
const SHORTEST_TEXT: usize = 4;

/// Node.js stores the source. Python stores a pickle, of which only the names and texts are given.
pub fn lines(stored: &str, secrets: &SecretTexts) -> Vec<String> {
    let pickle = BASE64_STANDARD.decode(stored).ok();
    let text = match pickle.filter(|bytes| bytes.first() == Some(&PICKLE)) {
        Some(bytes) => texts_in(&bytes).join("\n"),
        None => stored.to_owned(),
    };
    let masked = secrets.scrub(&without_credentials(&text));
    let filled = masked.lines().filter(|line| !line.trim().is_empty());
    filled.map(str::to_owned).collect()
}

/// An attribute's value follows its name.
fn texts_in(pickle: &[u8]) -> Vec<String> {
    let runs = pickle.split(|byte| !(b' '..=b'~').contains(byte));
    let mut follows_credential = false;
    let mut texts = Vec::new();
    for run in runs.filter(|run| run.len() >= SHORTEST_TEXT) {
        let text = String::from_utf8_lossy(run).into_owned();
        let is_hidden = std::mem::replace(&mut follows_credential, is_credential_name(&text));
        texts.push(if is_hidden { MASK.to_owned() } else { text });
    }
    texts
}
