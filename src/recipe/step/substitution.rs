//! A regular expression with its replacement, as `replace`, `rename` and `retype` take them.

use regex::Regex;

use super::definition::Argument;
use crate::error::Result;
use crate::recipe::budget;
use crate::recipe::keys::{Key, ValueKind, must};
use crate::recipe::params::Bindings;

pub const PATTERN: Key = must("pattern", ValueKind::Text, "A regular expression");
pub const WITH: Key = must(
    "with",
    ValueKind::Text,
    "The replacement; $1 is the first group",
);

/// A group that no pattern has, since a group's name cannot hold a space.
const NO_GROUP: &str = " ";

pub struct Substitution {
    pattern: Regex,
    with: String,
    /// The replacement holds a secret parameter, so its result is secret too.
    pub secret: bool,
}

impl std::fmt::Debug for Substitution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.pattern.fmt(f)
    }
}

impl Substitution {
    pub fn compile(argument: &Argument<'_>) -> Result<Self> {
        let bindings = argument.bindings;
        let pattern = argument.node.require("pattern")?;
        let with = argument.node.require("with")?;
        let pattern =
            pattern.regex(&bindings.public(pattern, pattern.text()?, regex::escape)?)?;
        let is_group = |name: &str| {
            pattern.capture_names().flatten().any(|group| group == name)
                || name
                    .parse::<usize>()
                    .is_ok_and(|number| number < pattern.captures_len())
        };
        // Each value goes in behind an empty group, so that it cannot lengthen a `$1` before it.
        let escape = |value: &str| format!("${{{NO_GROUP}}}{}", value.replace('$', "$$"));
        let filled = bindings.fill(with, with.text()?, escape, |name| {
            is_group(name) && !bindings.declares(name)
        })?;
        // The regex crate reads an unknown group as empty, and `$1a` as the group `1a`.
        for name in groups_named_in(with.text()?, bindings) {
            if !is_group(&name) {
                return Err(with
                    .error(format!("the pattern has no group `{name}`"))
                    .hint("Write `${1}a` for group 1 before an `a`, and `$$` for a plain `$`."));
            }
        }
        Ok(Self {
            with: filled.text,
            secret: filled.secret,
            pattern,
        })
    }

    pub fn apply(&self, text: &str) -> Result<String> {
        let groups = self.with.matches('$').count();
        let mut new = String::new();
        let mut done = 0;
        for captures in self.pattern.captures_iter(text) {
            let found = captures.get_match();
            let longest = self
                .with
                .len()
                .saturating_add(found.len().saturating_mul(groups));
            budget::fits(new.len().saturating_add(longest).saturating_sub(text.len()))?;
            new += &text[done..found.start()];
            captures.expand(&self.with, &mut new);
            done = found.end();
        }
        new += &text[done..];
        budget::add_bytes(new.len().saturating_sub(text.len()))?;
        Ok(new)
    }
}

/// What follows each `$` of a replacement, other than parameters.
fn groups_named_in(template: &str, bindings: &Bindings<'_>) -> Vec<String> {
    let mut names = Vec::new();
    for rest in template.replace("$$", "").split('$').skip(1) {
        let name = match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, _)) if bindings.declares(name) => continue,
            Some((name, _)) => name,
            None => rest
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default(),
        };
        if !name.is_empty() {
            names.push(name.to_owned());
        }
    }
    names
}
