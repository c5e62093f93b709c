//! The secrets of whole states, so that a report can hide their copies in any resource or message.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use crate::error::Error;
use crate::json::path::PropertyPath;
use crate::json::{Json, Kind};
use crate::parallel;
use crate::secrets::credentials::is_unlike_a_word;
use crate::secrets::disguises::decoded;
use crate::secrets::keyring::Keyring;
use crate::secrets::mask::{Mask, SHORTEST_FRAGMENT, unmarked_credentials};
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// Shorter secrets would hide too much of other resources. Within its own, every secret is looked for.
const SHORTEST_SECRET: usize = 6;
/// The same for a string within a secret list or object, where most are ordinary settings.
const SHORTEST_PART: usize = 8;
const LONGEST_NAME: usize = 256;

/// The secrets of `states` that can be opened. With a passphrase, this derives the key.
pub fn secret_texts(states: &[&State]) -> Arc<SecretTexts> {
    secret_texts_with(states, Vec::new())
}

/// The same, and `given`, which are secrets that the user gave.
pub fn secret_texts_with(states: &[&State], given: Vec<String>) -> Arc<SecretTexts> {
    let mut texts = SecretTexts::default();
    for text in list_secrets(states, given) {
        texts.learn(&text, SHORTEST_FRAGMENT);
    }
    Arc::new(texts)
}

/// The secrets of `after` that stand in resources which `before` does not have just so.
pub fn list_new_secrets(before: &State, after: &State) -> Vec<String> {
    let holders = before
        .resources
        .iter()
        .filter(|resource| resource.needs_inspection);
    let known: HashSet<_> = holders.map(|resource| resource.text.as_ptr()).collect();
    secrets_beside(known, &[after], Vec::new())
}

/// The texts that [`secret_texts_with`] knows.
pub fn list_secrets(states: &[&State], given: Vec<String>) -> Vec<String> {
    secrets_beside(HashSet::new(), states, given)
}

/// The passwords that `state` has in plain text. One that stays closed may well have its copy among them.
pub fn list_unmarked_passwords(state: &State) -> Vec<String> {
    let signs = ["assword", "ASSWORD", "_PASS", "assphrase"].map(memchr::memmem::Finder::new);
    let passwords = |resource: &Resource| {
        let has_sign = signs
            .iter()
            .any(|sign| sign.find(resource.text.as_bytes()).is_some());
        let Some(Ok(tree)) = has_sign.then(|| resource.open(&state.keys.without_deriving())) else {
            return Vec::new();
        };
        let found = unmarked_credentials(&tree).into_iter();
        let sure = found.filter(|it| it.is_password && is_unlike_a_word(it.text));
        sure.map(|it| it.text.to_owned()).collect()
    };
    parallel::map(&state.resources, passwords).concat()
}

/// `seen` has the resources to pass over, by where their text is.
fn secrets_beside(
    mut seen: HashSet<*const u8>,
    states: &[&State],
    mut found: Vec<String>,
) -> Vec<String> {
    // An edited state shares most of its resources with the one that it was made from.
    for state in states {
        found.extend_from_slice(&state.known_secrets);
        let holders: Vec<&Resource> = state
            .with_pending()
            .filter(|resource| resource.needs_inspection && seen.insert(resource.text.as_ptr()))
            .collect();
        if holders.is_empty() {
            continue;
        }
        let by_urn: HashMap<&Urn, &Resource> =
            state.resources.iter().map(|it| (&it.urn, it)).collect();
        let own_texts = |resource: &&Resource| {
            let links = resource
                .links
                .iter()
                .filter(|it| it.link == Link::PropertyDependency);
            let sources = links.filter_map(|it| by_urn.get(&it.urn).copied());
            without_names(texts_of(resource, &state.keys), sources, &state.keys)
        };
        found.extend(parallel::map(&holders, own_texts).into_iter().flatten());
    }
    let public = in_urns(&found, states);
    found
        .iter()
        .filter(|text| !public.contains(text.as_str()))
        .cloned()
        .collect()
}

/// `secrets` without the ids and names of `resources`. A role's name that is passed into a Kubernetes
/// Secret stays a name, which a person must be able to read. If it is that resource's own secret, it is listed as that.
pub fn without_names<'r>(
    mut secrets: Vec<String>,
    resources: impl Iterator<Item = &'r Resource>,
    keys: &Arc<Keyring>,
) -> Vec<String> {
    if secrets.is_empty() {
        return secrets;
    }
    let mut names: HashSet<String> = HashSet::new();
    for resource in resources.filter(|it| it.custom && !it.is_provider()) {
        let tree = resource.open(keys).unwrap_or_default();
        let inputs = tree.get("inputs").map_or(&[][..], Json::members).iter();
        let plain = inputs.filter(|it| it.value.as_secret().is_none());
        let given = plain.filter_map(|it| {
            it.value
                .as_str()
                .filter(|text| it.key == "name" || *text == resource.id)
        });
        names.extend(given.map(str::to_owned));
    }
    secrets.retain(|text| {
        !names.contains(text) && decoded(text).is_none_or(|it| !names.contains(&it))
    });
    secrets
}

/// A resource's secrets, and its id if that repeats one.
fn texts_of(resource: &Resource, keys: &Arc<Keyring>) -> Vec<String> {
    let mut found = Vec::new();
    let Ok(tree) = resource.open(keys) else {
        return found;
    };
    for (field, value) in tree.properties() {
        value.walk(&mut PropertyPath::of(&[field]), &mut |path, node| {
            if node.as_secret().is_none() || path.is_inputs_copy() {
                return true;
            }
            let shortest = if node.as_str().is_some() {
                SHORTEST_SECRET
            } else {
                SHORTEST_PART
            };
            node.walk(&mut PropertyPath::default(), &mut |_, inner| {
                if let Kind::String(text) = inner.kind()
                    && text.len() >= shortest
                {
                    found.push(text.clone());
                }
                true
            });
            false
        });
    }
    let mut mask = Mask::default();
    mask.learn(&tree);
    if mask.repeats_secret(&resource.id) {
        found.push(resource.id.clone());
    }
    found
}

/// Those of `texts` that a URN holds. Names are never hidden, so hiding those would only garble messages.
pub fn in_urns<'a>(texts: &'a [String], states: &[&State]) -> HashSet<&'a str> {
    let short: HashSet<&str> = texts
        .iter()
        .map(String::as_str)
        .filter(|text| text.len() <= LONGEST_NAME)
        .collect();
    let short: Vec<&str> = short.into_iter().collect();
    let mut public = HashSet::new();
    if short.is_empty() {
        return public;
    }
    let Ok(finder) = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(&short)
    else {
        return public;
    };
    for resource in states.iter().flat_map(|state| state.with_pending()) {
        for found in finder.find_overlapping_iter(resource.urn.as_str()) {
            public.insert(short[found.pattern().as_usize()]);
        }
    }
    public
}

impl State {
    /// `error` without this state's secrets.
    pub(crate) fn scrub(&self, error: Error) -> Error {
        let texts = secret_texts(&[self]);
        error.reworded(|text| texts.scrub(text))
    }
}
