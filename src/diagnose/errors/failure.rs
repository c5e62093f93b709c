//! The errors that have a cause of their own, each with the resource that it is about.

use std::collections::{HashMap, HashSet};

use crate::diagnose::transcript::{Diagnostic, Named, Pattern};
use crate::grouping::grouped;
use crate::json::literal;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::{ROOT_TYPE, Urn, displayed_type, package, provided_package};

/// What Pulumi says after any failure, and what a provider's crash does to the calls that were under way.
static FOLLOW_ON: Pattern = Pattern::new(concat!(
    r"(?i)^(?:update|preview|refresh|destroy|import) failed$|^one or more errors occurred$|^\d+ errors?$",
    r"|resource monitor (?:has terminated|shut down)|^an unhandled error occurred: .*(?:exit|signal)",
    r"|transport is closing|error reading from server: (?:EOF|read)|plugin .* exited|^Process completed with exit code|^context canceled$",
));
static NAMED_IN_TEXT: Pattern = Pattern::new(r"([\w.-]+:[\w./-]*:[\w.]+) resource '([^']+)'");
/// A word must be this long to count as an id.
const SHORTEST_ID: usize = 4;
const MOST_WORDS: usize = 100;

/// A cause is looked for in this much of a message: a stack trace says no more than its first lines.
const LONGEST_READ: usize = 4_000;

pub struct Failure<'a> {
    /// All that Pulumi said, since a cut may divide a secret.
    pub said: String,
    /// The start of the error.
    pub message: &'a str,
    /// The error with its resource's warnings, which may hold its real cause.
    pub text: String,
    pub is_error: bool,
    pub urn: Option<Urn>,
    /// `None` without a state, or for a resource that is not in it.
    pub resource: Option<&'a Resource>,
    /// The failing resource's package, if the message tells.
    pub package: Option<String>,
}

/// The live resources of a state, but for its root, by what a message may call them.
#[derive(Default)]
pub struct Directory<'a> {
    pub resources: Vec<&'a Resource>,
    by_urn: HashMap<&'a str, &'a Resource>,
    by_name: HashMap<&'a str, Vec<&'a Resource>>,
    by_id: HashMap<&'a str, Vec<&'a Resource>>,
}

impl<'a> Directory<'a> {
    pub fn of(state: &'a State) -> Self {
        let mut directory = Self::default();
        let (live, old): (Vec<&Resource>, Vec<&Resource>) = state
            .resources
            .iter()
            .partition(|resource| !resource.delete);
        for resource in live
            .into_iter()
            .chain(old)
            .filter(|resource| !resource.is_root())
        {
            if directory
                .by_urn
                .entry(resource.urn.as_str())
                .or_insert(resource)
                .serial
                == resource.serial
            {
                directory
                    .by_name
                    .entry(resource.urn.name())
                    .or_default()
                    .push(resource);
            }
            directory
                .by_id
                .entry(&resource.id)
                .or_default()
                .push(resource);
            directory.resources.push(resource);
        }
        directory
    }

    pub fn get(&self, urn: &Urn) -> Option<&'a Resource> {
        self.by_urn.get(urn.as_str()).copied()
    }

    fn by_heading(&self, shown_type: &str, name: &str) -> Option<&'a Resource> {
        let is_of_type = |resource: &&Resource| {
            resource.type_token == shown_type || displayed_type(&resource.type_token) == shown_type
        };
        only(self.by_name.get(name)?.iter().copied().filter(is_of_type))
    }

    /// A name may hold spaces, so the longest start of the text that is a URN is taken.
    fn by_urn_in(&self, text: &str) -> Option<&'a Resource> {
        text.match_indices("urn:pulumi:").find_map(|(start, _)| {
            let rest = &text[start..text.floor_char_boundary(start + 1_000)];
            let ends = rest
                .match_indices([' ', '"', '\'', '`', ':', ',', ')', ']', ';'])
                .map(|(end, _)| end);
            let ends: Vec<usize> = ends.chain([rest.trim_end_matches('.').len()]).collect();
            ends.into_iter()
                .rev()
                .find_map(|end| self.by_urn.get(&rest[..end]).copied())
        })
    }

    /// The one resource whose id is a word of `text`.
    pub fn by_id_in(&self, text: &str) -> Option<&'a Resource> {
        let owners = words(text)
            .filter_map(|word| self.by_id.get(word))
            .flatten();
        only(owners.copied().filter(|resource| !resource.is_provider()))
    }

    /// The one resource that holds a word of `text` as a value. Plain words are not tried.
    fn by_value_in(&self, text: &str) -> Option<&'a Resource> {
        let telling = words(text).filter(|word| {
            word.len() >= 6 && word.contains(|c: char| c.is_ascii_digit() || "-/_".contains(c))
        });
        let holders = telling.take(MOST_WORDS / 10).filter_map(|word| {
            let value = literal(word);
            only(
                self.resources
                    .iter()
                    .copied()
                    .filter(|resource| resource.text.contains(&value)),
            )
        });
        only(holders)
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text
        .split(|c: char| c.is_whitespace() || "\"'`()[]{},;".contains(c))
        .map(|word| word.trim_end_matches([':', '.']));
    all.filter(|word| word.len() >= SHORTEST_ID)
        .take(MOST_WORDS)
}

fn only<'a>(mut resources: impl Iterator<Item = &'a Resource>) -> Option<&'a Resource> {
    let first = resources.next()?;
    resources
        .all(|other| other.serial == first.serial)
        .then_some(first)
}

/// Each error once, without those that only follow from another; and the warnings of resources that have no error.
pub fn failures<'a>(diagnostics: &'a [Diagnostic], directory: &Directory<'a>) -> Vec<Failure<'a>> {
    let mut seen = HashSet::new();
    let mut own: Vec<&Diagnostic> = diagnostics
        .iter()
        .filter(|it| !it.message.is_empty() && seen.insert(*it))
        .collect();
    if own
        .iter()
        .any(|it| it.is_error && !FOLLOW_ON.is_in(&it.message))
    {
        own.retain(|it| !FOLLOW_ON.is_in(&it.message) || it.message.starts_with("panic: "));
    } else if let Some(first) = own.iter().position(|it| it.is_error) {
        let first = own[first];
        own.retain(|it| !it.is_error || *it == first);
    }

    let mut found = Vec::new();
    for group in grouped(own, |&diagnostic| &diagnostic.about) {
        let (errors, warnings): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
            group.into_iter().partition(|it| it.is_error);
        let beside: String = warnings
            .iter()
            .take(5)
            .map(|warning| format!(" {}", warning.message))
            .collect();
        found.extend(
            errors
                .iter()
                .map(|error| Failure::of(error, &beside, directory)),
        );
        if errors.is_empty() {
            found.extend(
                warnings
                    .iter()
                    .map(|warning| Failure::of(warning, "", directory)),
            );
        }
    }
    found
}

impl<'a> Failure<'a> {
    fn of(diagnostic: &'a Diagnostic, beside: &str, directory: &Directory<'a>) -> Self {
        let message = &diagnostic.message[..diagnostic.message.floor_char_boundary(LONGEST_READ)];
        let in_text = || {
            NAMED_IN_TEXT
                .captures(message)
                .map(|found| Named::Heading(found[1].to_owned(), found[2].to_owned()))
        };
        let named = match &diagnostic.about {
            Named::Urn(urn) if urn.type_token() == ROOT_TYPE => in_text(),
            Named::Heading(kind, _) if kind == ROOT_TYPE => in_text(),
            Named::Nothing => in_text(),
            named => Some(named.clone()),
        };
        // A resource that is named and not in the state is being created, and no other is to blame.
        let (resource, urn, kind) = match &named {
            Some(Named::Urn(urn)) => (
                directory.get(urn),
                Some(urn.clone()),
                Some(urn.type_token()),
            ),
            Some(Named::Heading(kind, name)) => (
                directory
                    .by_heading(kind, name)
                    .or_else(|| directory.by_urn_in(message)),
                None,
                Some(kind.as_str()),
            ),
            _ => {
                let found = directory
                    .by_urn_in(message)
                    .or_else(|| directory.by_id_in(message));
                (found.or_else(|| directory.by_value_in(message)), None, None)
            }
        };
        let kind = resource
            .map(|resource| resource.type_token.as_str())
            .or(kind);
        Self {
            message,
            said: format!("{}{beside}", diagnostic.message),
            text: format!(
                "{message}{}",
                &beside[..beside.floor_char_boundary(LONGEST_READ)]
            ),
            is_error: diagnostic.is_error,
            urn: resource.map(|resource| resource.urn.clone()).or(urn),
            resource,
            package: kind.map(|kind| {
                provided_package(kind)
                    .unwrap_or_else(|| package(kind))
                    .to_owned()
            }),
        }
    }

    /// Whether the message names a resource that the state does not have.
    pub fn is_of_new_resource(&self) -> bool {
        self.resource.is_none() && self.package.is_some()
    }
}
