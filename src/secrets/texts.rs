//! The texts of secrets, and recognising a copy of one that stands in the open.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;

use crate::json::special::MASK;

/// Only this many bytes of a secret are looked for. What follows such a match is hidden with it.
const LONGEST_NEEDLE: usize = 64;
/// A line of a secret that is this long is a secret of its own, since a copy may be indented anew.
const SHORTEST_LINE: usize = 32;
const SHORTEST_ENCODED: usize = 6;
/// How often a text may have been escaped, as JSON inside JSON is.
const MOST_ESCAPINGS: usize = 4;

/// A copy counts in any letter case, inside a longer text, escaped as in JSON or a URL, or in Base64.
#[derive(Default)]
pub struct SecretTexts {
    /// In lower case.
    whole: HashSet<String>,
    needles: HashSet<String>,
    /// Built after the last `learn`. `None` if there are too many needles, and then all is hidden.
    finder: OnceLock<Option<AhoCorasick>>,
}

impl SecretTexts {
    pub fn is_empty(&self) -> bool {
        self.whole.is_empty()
    }

    /// A secret of fewer than `shortest_fragment` bytes is recognised only as a whole value.
    pub fn learn(&mut self, secret: &str, shortest_fragment: usize) {
        if secret.is_empty() || secret == MASK || !self.whole.insert(secret.to_lowercase()) {
            return;
        }
        self.finder.take();
        let secret = secret.trim();
        if secret.len() < shortest_fragment {
            return;
        }
        self.look_for(secret);
        if !secret.is_ascii() {
            self.look_for(&secret.to_uppercase());
            self.look_for(&secret.to_lowercase());
        }
        for line in secret.lines().map(str::trim) {
            if line.len() >= SHORTEST_LINE {
                self.look_for(line);
            }
        }
        if secret.len() >= SHORTEST_ENCODED {
            self.look_for_base64(secret);
        }
    }

    fn look_for(&mut self, text: &str) {
        let start = &text[..text.ceil_char_boundary(LONGEST_NEEDLE)];
        self.needles.insert(start.to_owned());
    }

    /// Base64 takes three bytes at a time, so a secret within other data has three spellings.
    fn look_for_base64(&mut self, secret: &str) {
        let bytes = &secret.as_bytes()[..secret.len().min(LONGEST_NEEDLE)];
        for skipped in 0..3 {
            let rest = &bytes[skipped..];
            let whole_groups = &rest[..rest.len() / 3 * 3];
            if whole_groups.len() >= SHORTEST_ENCODED {
                self.look_for(&BASE64_STANDARD.encode(whole_groups));
            }
        }
        // Kubernetes keeps a secret in Base64, and its copy may be the plain text.
        if let Ok(decoded) = BASE64_STANDARD.decode(secret)
            && let Ok(decoded) = std::str::from_utf8(&decoded)
            && decoded.trim().len() >= SHORTEST_ENCODED
        {
            self.look_for(decoded.trim());
        }
    }

    fn finder(&self) -> Option<&AhoCorasick> {
        let build = || {
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .match_kind(MatchKind::LeftmostLongest)
                .ascii_case_insensitive(true)
                .build(&self.needles)
                .ok()
        };
        self.finder.get_or_init(build).as_ref()
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let holds = |text: &str| {
            self.whole.contains(&text.to_lowercase())
                || self.finder().is_none_or(|finder| finder.is_match(text))
        };
        let mut text = Cow::Borrowed(text);
        for _ in 0..=MOST_ESCAPINGS {
            if holds(&text) {
                return true;
            }
            match unescaped(&text) {
                Cow::Owned(plainer) => text = Cow::Owned(plainer),
                Cow::Borrowed(_) => break,
            }
        }
        false
    }

    /// `value`, or the mask if a secret occurs in it.
    pub fn shown<'a>(&self, value: &'a str) -> &'a str {
        if self.occurs_in(value) { MASK } else { value }
    }

    /// A message with the mask in place of each word, or quotation in backticks, that holds a secret.
    pub fn scrub(&self, message: &str) -> String {
        if self.is_empty() {
            return message.to_owned();
        }
        let Some(finder) = self.finder() else {
            return MASK.to_owned();
        };
        let mut scrubbed = String::new();
        let mut done = 0;
        for found in finder.find_iter(message) {
            if found.start() < done {
                continue;
            }
            // The match may be only the middle of an encoded secret, or the start of a long one.
            let is_gap = |c: char| c.is_whitespace() || c == '`';
            scrubbed += message[done..found.start()].trim_end_matches(|c| !is_gap(c));
            scrubbed += MASK;
            let rest = message[found.end()..].trim_start_matches(|c| !is_gap(c));
            done = if found.len() >= LONGEST_NEEDLE {
                message.len()
            } else {
                message.len() - rest.len()
            };
        }
        scrubbed += &message[done..];
        // What is left is escaped, or too short to look for.
        let parts: Vec<&str> = scrubbed.split('`').map(|part| self.shown(part)).collect();
        parts.join("`")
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

#[cfg(test)]
mod tests {
    use super::*;

    fn knowing(secret: &str) -> SecretTexts {
        let mut texts = SecretTexts::default();
        texts.learn(secret, 4);
        texts
    }

    #[test]
    fn a_copy_is_recognised_in_each_disguise() {
        let texts = knowing("p\"ä&ss w0rd");
        for copy in [
            "P\"Ä&SS W0RD",
            r#"{"a":"p\"\u00e4\u0026ss w0rd"}"#,
            r#"{"b":"{\"a\":\"p\\\"ä\\u0026ss w0rd\"}"}"#,
            "db://root:p%22%C3%A4%26ss%20w0rd@host",
            &BASE64_STANDARD.encode("root:p\"ä&ss w0rd"),
        ] {
            assert!(texts.occurs_in(copy), "{copy}");
            let scrubbed = texts.scrub(&format!("the value `{copy}` is wrong"));
            assert!(
                scrubbed.starts_with("the value `")
                    && scrubbed.contains(MASK)
                    && !scrubbed.contains("w0rd"),
                "{scrubbed}"
            );
        }
        assert!(!texts.occurs_in("password, 100% \\n"));
    }

    #[test]
    fn the_tail_of_a_long_secret_goes_with_its_start() {
        let secret = format!("{} tail", "abcdefg ".repeat(10));
        assert_eq!(
            knowing(&secret).scrub(&format!("bad: {secret}")),
            "bad: [secret]"
        );
    }
}
