//! Patterns for URNs, names, ids and types.

use wildmatch::WildMatchPattern;

use super::urn::displayed_type;

/// Noncharacters stand for the wildcards, so that a `*` in data stays a plain `*`.
const MANY: char = '\u{fdd0}';

const ONE: char = '\u{fdd1}';

/// A pattern in which `*` is any text, `?` is one character, and a backslash makes either plain.
#[derive(Clone, Debug)]
pub struct Glob(WildMatchPattern<MANY, ONE>);

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let mut translated = String::new();
        let mut chars = pattern.chars().peekable();
        while let Some(c) = chars.next() {
            translated.push(match c {
                '*' => MANY,
                '?' => ONE,
                '\\' => chars
                    .next_if(|next| matches!(next, '*' | '?' | '\\'))
                    .unwrap_or('\\'),
                c => c,
            });
        }
        Self(WildMatchPattern::new(&translated))
    }

    /// A pattern that matches `text` and nothing else.
    pub fn escape(text: &str) -> String {
        text.replace('\\', "\\\\")
            .replace('*', "\\*")
            .replace('?', "\\?")
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }

    /// Whether it matches a type token, or the shorter form in which Pulumi displays it.
    pub fn matches_type(&self, token: &str) -> bool {
        self.matches(token) || self.matches(&displayed_type(token))
    }
}
