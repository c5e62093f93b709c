//! Secrets whose value also stands in plain text.

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::{Verdict, Verdicts};
use crate::json::Json;
use crate::json::Kind;
use crate::json::path::{PropertyPath, Segment};
use crate::json::special::is_marker;
use crate::parallel;
use crate::secrets::disguises::{self, squeezed};
use crate::secrets::keyring::Keyring;
use crate::secrets::mask::open_texts;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::secret_texts::in_urns;
use crate::state::urn::Urn;

/// Under a name that says it is a credential, a secret of this length is looked for.
const SHORTEST_CREDENTIAL: usize = 7;
/// Under any other name, since much becomes secret only by being computed from a secret.
const SHORTEST_OTHER: usize = 12;
const CREDENTIALS: [&str; 9] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "credential",
    "apikey",
    "privatekey",
    "connectionstring",
    "auth",
];
/// A credential's name, or its place, is no credential.
const LABELS: [&str; 8] = [
    "name", "id", "arn", "type", "url", "path", "user", "version",
];
const COMMON: [&str; 12] = [
    "password",
    "postgres",
    "changeme",
    "default",
    "example",
    "disabled",
    "enabled",
    "administrator",
    "username",
    "production",
    "localhost",
    "12345678",
];

/// A secret's value, and where it stands as a secret.
pub struct Guarded {
    pub text: String,
    owner: Urn,
    path: PropertyPath,
}

impl Guarded {
    pub fn place(&self) -> String {
        format!("`{}` of {}", self.path, self.owner.label())
    }
}

/// Secrets that are distinct enough for a copy to be no chance, in each of their disguises.
#[derive(Default)]
pub struct Leaks {
    secrets: Vec<Guarded>,
    /// Each without its white space, and with its secret's position.
    spellings: Vec<(usize, String)>,
    /// Finds the start of a spelling. `None` if there are none.
    finder: Option<AhoCorasick>,
    /// Finds a part of each that nothing escapes, so that most resources need not be opened.
    sieve: Option<AhoCorasick>,
}

/// A plain copy of a secret in one resource.
pub struct PlainCopy<'a> {
    pub of: &'a Guarded,
    /// The value that must become a secret to hide it; `id` for the id, which cannot.
    pub path: PropertyPath,
}

impl Leaks {
    /// Those of the state's secrets that open.
    pub fn of(state: &State) -> Self {
        let holders: Vec<&Resource> = state
            .resources
            .iter()
            .filter(|resource| resource.needs_inspection)
            .collect();
        let mut secrets: Vec<Guarded> =
            parallel::map(&holders, |resource| guarded_in(resource, &state.keys))
                .into_iter()
                .flatten()
                .collect();
        if secrets.is_empty() {
            return Self::default();
        }
        let texts: Vec<String> = secrets.iter().map(|secret| secret.text.clone()).collect();
        let mut passed_over = in_urns(&texts, &[state]);
        let ids: HashSet<&str> = state
            .resources
            .iter()
            .map(|resource| resource.id.as_str())
            .collect();
        let mut kept = texts.iter().map(|text| passed_over.insert(text));
        secrets.retain(|secret| {
            kept.next() == Some(true)
                && (is_credential(&secret.path) || !ids.contains(secret.text.as_str()))
        });

        Self::of_secrets(secrets)
    }

    /// A text that the user says is a secret.
    pub fn of_text(text: &str) -> Self {
        let secret = Guarded {
            text: text.trim().to_owned(),
            owner: Urn::default(),
            path: PropertyPath::default(),
        };
        Self::of_secrets(Vec::from_iter((!secret.text.is_empty()).then_some(secret)))
    }

    fn of_secrets(secrets: Vec<Guarded>) -> Self {
        let mut spellings = Vec::new();
        let mut parts = Vec::new();
        for (at, secret) in secrets.iter().enumerate() {
            for spelling in disguises::spellings(&secret.text) {
                parts.push(unescaped_part(&spelling).to_owned());
                spellings.push((at, squeezed(&spelling).into_owned()));
            }
        }
        let build = |needles: Vec<String>| {
            let mut builder = AhoCorasick::builder();
            builder
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .ascii_case_insensitive(true);
            builder.build(needles).ok().filter(|_| !secrets.is_empty())
        };
        Self {
            finder: build(
                spellings
                    .iter()
                    .map(|(_, spelling)| disguises::needle(spelling))
                    .collect(),
            ),
            sieve: build(parts),
            spellings,
            secrets,
        }
    }

    /// The secrets that `text` holds.
    pub fn in_text<'s>(&'s self, text: &str) -> Vec<&'s Guarded> {
        let Some(finder) = &self.finder else {
            return Vec::new();
        };
        let mut held = BTreeSet::new();
        for reading in disguises::readings(text) {
            let reading = squeezed(&reading);
            for found in finder.find_overlapping_iter(&*reading) {
                let (secret, spelling) = &self.spellings[found.pattern().as_usize()];
                let there = reading.get(found.start()..found.start() + spelling.len());
                if there.is_some_and(|there| there.eq_ignore_ascii_case(spelling)) {
                    held.insert(*secret);
                }
            }
        }
        held.into_iter().map(|at| &self.secrets[at]).collect()
    }

    /// False if the resource need not be opened.
    pub fn may_be_in(&self, resource: &Resource) -> bool {
        self.sieve
            .as_ref()
            .is_some_and(|sieve| sieve.is_match(&*resource.text))
    }

    pub fn copies_in(&self, resource: &Resource, keys: &Arc<Keyring>) -> Vec<PlainCopy<'_>> {
        if !self.may_be_in(resource) {
            return Vec::new();
        }
        self.copies_in_tree(&resource.open(keys).unwrap_or_default())
    }

    pub fn copies_in_tree(&self, tree: &Json) -> Vec<PlainCopy<'_>> {
        let mut copies = Vec::new();
        for field in ["id", "inputs", "outputs"] {
            let Some(value) = tree.get(field) else {
                continue;
            };
            value.walk(&mut PropertyPath::of(&[field]), &mut |path, node| {
                let is_whole = node.signature().is_some() && path.len() > 1;
                let texts = match node.kind() {
                    Kind::Secret(_) => return false,
                    _ if path
                        .property()
                        .and_then(<[_]>::first)
                        .and_then(Segment::key)
                        .is_some_and(|key| key.starts_with("__") && key != "__provider") =>
                    {
                        return false;
                    }
                    _ if is_whole => open_texts(node),
                    Kind::String(text) => vec![text.as_str()],
                    Kind::Object(object)
                        if path.property().is_some_and(|property| !property.is_empty()) =>
                    {
                        object.entries().map(|(key, _)| key).collect()
                    }
                    _ => Vec::new(),
                };
                let held: Vec<&Guarded> = texts
                    .into_iter()
                    .flat_map(|text| self.in_text(text))
                    .collect();
                let goes_on = held.is_empty() && !is_whole;
                copies.extend(held.into_iter().map(|of| PlainCopy {
                    of,
                    path: path.clone(),
                }));
                goes_on
            });
        }
        copies
    }
}

/// One finding for each secret that has copies.
pub fn check(state: &State) -> Vec<Verdict> {
    let leaks = Leaks::of(state);
    let mut found = Verdicts::default();
    let all = parallel::map(&state.resources, |resource| {
        leaks.copies_in(resource, &state.keys)
    });
    for (resource, copies) in state.resources.iter().zip(all) {
        for PlainCopy { of, path } in copies {
            let fact = format!("This holds, in plain text, the secret {}.", of.place());
            let mut verdict = Verdict::new(&codes::LEAKED_SECRET, &fact).on(resource, &path);
            let is_id = path.property().is_none();
            if is_id {
                verdict = verdict.cured_by([]);
                verdict.hint = "An id cannot be a secret, so no edit hides it. Whoever can read \
                                the state can read this value."
                    .into();
            } else {
                verdict = verdict.cured_by([Cure::recipe("hide-leaked-secrets").on(&resource.urn)]);
            }
            found.merge(&format!("{is_id} {}", of.text), verdict);
        }
    }
    found.finish()
}

fn guarded_in(resource: &Resource, keys: &Arc<Keyring>) -> Vec<Guarded> {
    let mut found = Vec::new();
    let tree = resource.open(keys).unwrap_or_default();
    for (field, value) in tree.properties() {
        value.walk(&mut PropertyPath::of(&[field]), &mut |path, node| {
            // Providers wrap `__inputs` whatever it holds.
            if node.as_secret().is_none() || path.is_inputs_copy() {
                return true;
            }
            node.walk(&mut path.clone(), &mut |inner, node| {
                let Kind::String(text) = node.kind() else {
                    return true;
                };
                // Base64 is one of the plain text's disguises, so that covers both.
                let mut forms = disguises::decoded(text.trim())
                    .into_iter()
                    .chain([text.trim().to_owned()]);
                if let Some(text) = forms.find(|text| is_distinct(text, inner, inner == path)) {
                    found.push(Guarded {
                        text,
                        owner: resource.urn.clone(),
                        path: path.clone(),
                    });
                }
                true
            });
            false
        });
    }
    found
}

/// `is_whole` tells a secret string from one within a secret list or object, where most are settings.
fn is_distinct(text: &str, path: &PropertyPath, is_whole: bool) -> bool {
    if COMMON.contains(&text.to_lowercase().as_str()) || is_marker(text) {
        return false;
    }
    if is_credential(path) {
        return text.len() >= SHORTEST_CREDENTIAL;
    }
    // Providers make secrets of some ids, such as Azure's subscription, which every resource's own id repeats.
    if last_key(path).ends_with("id") {
        return false;
    }
    let is_address = text.starts_with("arn:")
        || text.starts_with('/')
        || (text.contains("://") && !text.contains(['@', '?']));
    let is_words = text
        .chars()
        .all(|c| c.is_ascii_lowercase() || "-_./: ".contains(c) || c.is_ascii_digit())
        && text.chars().filter(char::is_ascii_digit).count() < 4;
    is_whole && text.len() >= SHORTEST_OTHER && !is_address && !is_words
}

fn is_credential(path: &PropertyPath) -> bool {
    let key = last_key(path);
    CREDENTIALS.iter().any(|word| key.contains(word))
        && !LABELS.iter().any(|word| key.ends_with(word))
}

fn last_key(path: &PropertyPath) -> String {
    let key = path.iter().rev().find_map(Segment::key).unwrap_or_default();
    key.to_lowercase().replace(['_', '-'], "")
}

fn unescaped_part(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(disguises::LONGEST_NEEDLE)];
    start
        .split(|c: char| !c.is_ascii_alphanumeric())
        .max_by_key(|part| part.len())
        .unwrap_or_default()
}
