//! The errors that have a cause of their own, each with the resource that it is about.

use std::collections::HashSet;

use crate::check::codes;
use crate::diagnose::directory::Directory;
use crate::diagnose::message::{bare, names_of, without, without_name_in_urn};
use crate::facts::errors::Family;
use crate::grouping::grouped;
use crate::json::Json;
use crate::pattern::Pattern;
use crate::runs::transcript::{Diagnostic, Doing, Named};
use crate::state::resource::Resource;
use crate::state::urn::{ROOT_TYPE, Urn, package, provided_package};

/// What Pulumi says after any failure, and what a provider's crash does to the calls that were under way.
static FOLLOW_ON: Pattern = Pattern::new(concat!(
    r"(?i)^(?:update|preview|refresh|destroy|import) (?:failed|cancell?ed)$|^one or more errors occurred$|^\d+ errors?$",
    r"|resource monitor (?:has terminated|shut down)|^an unhandled error occurred: .*(?:exit|signal)",
    r"|transport is closing|error reading from server: (?:EOF|read)|plugin .* exited|^Process completed with exit code",
    r"|(?:^|Exception: |Error: |desc = )context canceled$",
));
/// What a call gets whose plugin has died.
static CUT_OFF: Pattern =
    Pattern::new(r"transport is closing|error reading from server: (?:EOF|read)");
/// What the bridge puts around an error when it also logs it.
static ECHO_FRAME: Pattern =
    Pattern::new(r"^(?:\S+\.go:\d+: (?:sdk\.\w+: )?|\[ERROR\] ?: )|:? provider=\S+$");
static NAMED_IN_TEXT: Pattern = Pattern::new(r"([\w.-]+:[\w./-]*:[\w.]+) resource '([^']+)'");
static DOING_IN_TEXT: Pattern = Pattern::new(
    r"(?i)^(?:\d+ errors? occurred: \* )?(?:error |failed )?(creating|updating|deleting|reading|refreshing)\b",
);
static OF_INPUTS: Pattern =
    Pattern::new(r"(?i)has a problem|invalid (?:value|argument|parameter)|validation|\b4\d\d\b");
static OF_STATE: Pattern = Pattern::new(
    r"(?i)\b(?:raw|saved|instance|resource|prior) state\b|upgrad\w+ state|AttributeName\(|failed on property",
);
/// A cause is looked for in this much of a message: a stack trace says no more than its first lines.
const LONGEST_READ: usize = 4_000;
/// Of one resource's errors, this many are compared with each other.
const MOST_COMPARED: usize = 20;

pub struct Failure<'a> {
    /// All that Pulumi said, since a cut may divide a secret.
    pub said: String,
    /// The start of the error.
    pub message: &'a str,
    /// The error with its resource's warnings, which may hold its real cause.
    pub text: String,
    /// `text` without the resource's id and names.
    pub unnamed: String,
    /// `text` without anything that stands as a name or a value does.
    pub bare: String,
    /// That of `bare`.
    pub family: Option<&'static Family>,
    pub names: Vec<String>,
    pub is_error: bool,
    pub doing: Option<Doing>,
    pub named: Named,
    pub urn: Option<Urn>,
    /// `None` without a state, or for a resource that is not in it.
    pub resource: Option<&'a Resource>,
    /// That resource as the state has it.
    pub tree: Option<Json>,
    /// The failing resource's package, if the message tells.
    pub package: Option<String>,
}

/// Each error once, without those that only follow from another; and the warnings of resources that have no error.
pub fn failures<'a>(diagnostics: &'a [Diagnostic], directory: &Directory<'a>) -> Vec<Failure<'a>> {
    let mut seen = HashSet::new();
    let mut own: Vec<&Diagnostic> = diagnostics
        .iter()
        .filter(|it| !it.message.is_empty() && seen.insert(*it))
        .collect();
    let cut_off: Vec<&Diagnostic> = own
        .iter()
        .copied()
        .filter(|it| it.about.is_resource() && CUT_OFF.is_in(&it.message))
        .collect();
    if own
        .iter()
        .any(|it| it.is_error && !FOLLOW_ON.is_in(&it.message))
    {
        own.retain(|it| !FOLLOW_ON.is_in(&it.message) || is_panic(&it.message));
    } else if let Some(first) = own.iter().position(|it| it.is_error) {
        let first = own[first];
        own.retain(|it| !it.is_error || *it == first);
    }
    let mut found = Vec::new();
    for group in grouped(own, |&diagnostic| &diagnostic.about) {
        let (errors, warnings): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
            group.into_iter().partition(|it| it.is_error);
        // The stack's own warnings are about anything.
        let beside: String = warnings
            .iter()
            .filter(|it| it.about.is_resource() || it.about == Named::Nothing)
            .take(5)
            .map(|warning| format!(" {}", warning.message))
            .collect();
        let mut originals = errors.clone();
        originals.retain(|error| !is_echo(error, &errors));
        // A resource's step fails once, with its last error. What comes before is its provider's log.
        let mut logged = String::new();
        if originals.last().is_some_and(|it| it.about.is_resource()) {
            let earlier = originals.drain(..originals.len() - 1);
            logged.extend(earlier.map(|it| format!("{} ", it.message)));
        }
        found.extend(originals.into_iter().map(|error| {
            // A panic is printed for the whole stack. It is that of the one step which it cut off.
            let step = match cut_off.as_slice() {
                [only] if is_panic(&error.message) && !error.about.is_resource() => only,
                _ => error,
            };
            Failure::of(error, step, &beside, directory).after(&logged)
        }));
        if errors.is_empty() {
            found.extend(
                warnings
                    .iter()
                    .map(|warning| Failure::of(warning, warning, "", directory)),
            );
        }
    }
    found
}

fn is_panic(message: &str) -> bool {
    message.starts_with("panic: ")
}

/// Whether another of its resource's `errors` says the same, and no less.
fn is_echo(error: &Diagnostic, errors: &[&Diagnostic]) -> bool {
    let core = ECHO_FRAME.removed_from(&error.message);
    let is_framed = core.len() < error.message.len();
    errors.iter().take(MOST_COMPARED).any(|other| {
        !ECHO_FRAME.is_in(&other.message)
            && (is_framed || (other.message.len() > core.len() && error.about != Named::Nothing))
            && other.message.contains(core.trim_end_matches([':', ' ']))
    })
}

/// How the message names its resource. The root only stands for "no resource".
fn named_by(diagnostic: &Diagnostic, message: &str) -> Named {
    let is_of_stack = match &diagnostic.about {
        Named::Urn(urn) => urn.type_token() == ROOT_TYPE,
        Named::Heading(kind, _) => kind == ROOT_TYPE,
        Named::Nothing => true,
    };
    if !is_of_stack {
        return diagnostic.about.clone();
    }
    let in_text = NAMED_IN_TEXT.captures(message);
    in_text.map_or(Named::Nothing, |found| {
        Named::Heading(found[1].to_owned(), found[2].to_owned())
    })
}

impl<'a> Failure<'a> {
    /// `step` is the diagnostic that names its resource and its operation.
    fn of(
        diagnostic: &'a Diagnostic,
        step: &Diagnostic,
        beside: &str,
        directory: &Directory<'a>,
    ) -> Self {
        let message = &diagnostic.message[..diagnostic.message.floor_char_boundary(LONGEST_READ)];
        let named = named_by(step, message);
        // A resource that is named and not in the state is being created, and no other is to blame.
        let (resource, urn, kind) = match &named {
            Named::Urn(urn) => (
                directory.get(urn),
                Some(urn.clone()),
                Some(urn.type_token()),
            ),
            Named::Heading(kind, name) => {
                let found = directory
                    .by_heading(kind, name)
                    .or_else(|| directory.by_urn_in(message));
                (found, None, Some(kind.as_str()))
            }
            Named::Nothing => {
                let found = directory
                    .by_urn_in(message)
                    .or_else(|| directory.by_id_in(message));
                (found, None, None)
            }
        };
        let kind = resource
            .map(|resource| resource.type_token.as_str())
            .or(kind);
        let tree = resource.and_then(|resource| directory.open(resource));
        let urn = resource.map(|resource| resource.urn.clone()).or(urn);
        let names = tree.as_ref().map(names_of).unwrap_or_default();
        let text = format!(
            "{message}{}",
            &beside[..beside.floor_char_boundary(LONGEST_READ)]
        );
        let nameless = urn
            .as_ref()
            .map_or_else(|| text.clone(), |urn| without_name_in_urn(urn, &text));
        let bare = bare(&names, &nameless);
        let in_text =
            || Doing::named(&DOING_IN_TEXT.captures(&ECHO_FRAME.removed_from(message))?[1]);
        Self {
            message,
            said: format!("{}{beside}", diagnostic.message),
            unnamed: without(&names, &nameless),
            family: Family::of(&bare),
            bare,
            text,
            names,
            is_error: diagnostic.is_error,
            doing: step.doing.or_else(in_text),
            package: kind.map(|kind| {
                provided_package(kind)
                    .unwrap_or_else(|| package(kind))
                    .to_owned()
            }),
            named,
            urn,
            resource,
            tree,
        }
    }

    /// A recipe's pattern may match in `logged`. A word in it is no evidence: it may be any script's.
    fn after(mut self, logged: &str) -> Self {
        self.said.insert_str(0, logged);
        let start = &logged[..logged.floor_char_boundary(LONGEST_READ)];
        self.text.insert_str(0, start);
        self.unnamed.insert_str(0, &without(&self.names, start));
        self
    }

    pub fn is_crash(&self) -> bool {
        is_panic(self.message)
    }

    /// Whether its words are of a family that says more than that the state is not at fault.
    pub fn has_specific_family(&self) -> bool {
        self.family
            .is_some_and(|it| it.code != codes::NOT_THE_STATE.name)
    }

    pub fn speaks_of_state(&self) -> bool {
        OF_STATE.is_in(self.message)
    }

    /// A provider refuses the program's inputs in much the same words as a stored value.
    pub fn is_about_inputs(&self) -> bool {
        OF_INPUTS.is_in(self.message) && !self.speaks_of_state()
    }

    /// Whether the message names a resource that the state does not have.
    pub fn is_of_new_resource(&self) -> bool {
        self.resource.is_none() && self.package.is_some()
    }

    /// Whether it ran with the provider's stored settings, and not with the program's.
    pub fn used_stored_settings(&self) -> bool {
        matches!(self.doing, Some(Doing::Read | Doing::Delete))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    #[test]
    fn a_resource_fails_once_and_only_its_last_error_has_words_that_count() {
        let state = [entry("a:b:C", "x", json!({}))];
        for (said, expected) in [
            (
                "authentication failed\n    error: exit status 127",
                "no-known-cause unknown None",
            ),
            (
                "trying again\n    error: authentication failed",
                "access-denied likely None",
            ),
        ] {
            assert_eq!(explained_error(&state, said), [expected]);
        }
    }
}
