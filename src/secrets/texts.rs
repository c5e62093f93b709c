//! The texts of secrets, and recognising a copy of one that stands in the open.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::disguises::{self, LONGEST_NEEDLE, readings, squeezed};
use crate::json::special::MASK;

/// A line of a secret that is this long is a secret of its own, since a copy may be indented anew.
const SHORTEST_LINE: usize = 32;

/// Recognises a copy in each of its [`disguises`].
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
        for text in [Some(secret.to_owned()), disguises::decoded(secret)]
            .into_iter()
            .flatten()
        {
            // Only a spelling's start is looked for, so the rest need not be encoded.
            for spelling in
                disguises::spellings(&text[..text.ceil_char_boundary(16 * LONGEST_NEEDLE)])
            {
                self.look_for(&spelling, shortest_fragment);
            }
        }
        for line in secret.lines().map(str::trim) {
            self.look_for(line, SHORTEST_LINE);
        }
    }

    fn look_for(&mut self, text: &str, shortest: usize) {
        let needle = disguises::needle(text);
        if text.len() >= shortest && needle.len() >= shortest.min(SHORTEST_LINE / 2) {
            self.needles.insert(needle);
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
        !self.is_empty()
            && readings(text).any(|text| {
                self.is_whole(&text)
                    || self
                        .finder()
                        .is_none_or(|finder| finder.is_match(&*squeezed(&text)))
            })
    }

    fn is_whole(&self, text: &str) -> bool {
        self.whole.contains(&text.to_lowercase())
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
        let words = words_of(message);
        let hidden = hidden_words(finder, message, &words);
        let mut scrubbed = String::new();
        let mut done = 0;
        for (at, word) in words.iter().enumerate().filter(|(at, _)| hidden[*at]) {
            if at == 0 || !hidden[at - 1] {
                scrubbed += &message[done..word.start];
                scrubbed += MASK;
            }
            done = word.end;
        }
        scrubbed += &message[done..];
        // What is left is too short to look for.
        let parts = scrubbed
            .split('`')
            .map(|part| if self.is_whole(part) { MASK } else { part });
        parts.collect::<Vec<_>>().join("`")
    }
}

/// Where the words of `message` are. A backtick or a quotation mark is a word of its own.
fn words_of(message: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    for (at, c) in message.char_indices() {
        let is_part = !c.is_whitespace() && !['`', '“', '”'].contains(&c);
        match words.last_mut() {
            Some(word) if is_open && is_part => word.end = at + c.len_utf8(),
            _ if !c.is_whitespace() => words.push(at..at + c.len_utf8()),
            _ => {}
        }
        is_open = is_part;
    }
    words
}

/// Marks each word that a secret reaches into, in any of the message's readings.
fn hidden_words(finder: &AhoCorasick, message: &str, words: &[Range<usize>]) -> Vec<bool> {
    let read: Vec<Vec<Cow<'_, str>>> = words
        .iter()
        .map(|word| readings(&message[word.clone()]).collect())
        .collect();
    let mut hidden = vec![false; words.len()];
    for level in 0..read.iter().map(Vec::len).max().unwrap_or_default() {
        let mut joined = String::new();
        let mut ends = Vec::new();
        for word in &read {
            joined += &squeezed(&word[level.min(word.len() - 1)]);
            ends.push(joined.len());
        }
        for found in finder.find_iter(&joined) {
            let first = ends.partition_point(|end| *end <= found.start());
            // Such a match is only the start of a long secret, whose end nothing tells.
            let is_start = found.len() >= LONGEST_NEEDLE;
            let last = if is_start {
                words.len() - 1
            } else {
                ends.partition_point(|end| *end < found.end())
            };
            hidden[first..=last].fill(true);
            if is_start {
                break;
            }
        }
    }
    hidden
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};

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
        let secret = format!("{} tail", "abcdefg ".repeat(12));
        assert_eq!(
            knowing(&secret).scrub(&format!("bad: {secret}")),
            "bad: [secret]"
        );
    }

    #[test]
    fn a_secret_that_a_line_end_divides_is_hidden_in_both_halves() {
        assert_eq!(
            knowing("Zebra-pw-1234").scrub("with Zebra-pw\n  -1234 failed"),
            "with [secret] failed"
        );
    }
}
