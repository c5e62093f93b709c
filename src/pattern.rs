//! The regular expressions that are part of the program.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::Regex;

/// Compiled when it is first used.
pub struct Pattern {
    text: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            compiled: OnceLock::new(),
        }
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled
            .get_or_init(|| Regex::new(self.text).ok())
            .as_ref()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<regex::Captures<'t>> {
        self.regex()?.captures(text)
    }

    pub fn all<'t>(&self, text: &'t str) -> Vec<regex::Captures<'t>> {
        self.regex()
            .map(|regex| regex.captures_iter(text).collect())
            .unwrap_or_default()
    }

    pub fn removed_from<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.replaced_in(text, "")
    }

    pub fn replaced_in<'t>(&self, text: &'t str, with: &str) -> Cow<'t, str> {
        self.regex()
            .map_or(Cow::Borrowed(text), |regex| regex.replace_all(text, with))
    }

    /// `text` with what `new` makes of each match.
    pub fn rewritten(&self, text: &str, new: impl Fn(&str) -> String) -> String {
        let Some(regex) = self.regex() else {
            return text.to_owned();
        };
        regex
            .replace_all(text, |found: &regex::Captures<'_>| new(&found[0]))
            .into_owned()
    }
}
