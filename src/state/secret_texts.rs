//! The secrets of whole states, so that a report can hide their copies in any resource or message.

use std::collections::HashSet;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use crate::error::Error;
use crate::json::Kind;
use crate::json::path::PropertyPath;
use crate::parallel;
use crate::secrets::keyring::Keyring;
use crate::secrets::mask::{Mask, SHORTEST_FRAGMENT};
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Resource;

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

/// `seen` has the resources to pass over, by where their text is.
fn secrets_beside(
    mut seen: HashSet<*const u8>,
    states: &[&State],
    mut found: Vec<String>,
) -> Vec<String> {
    // An edited state shares most of its resources with the one that it was made from.
    for state in states {
        let holders: Vec<&Resource> = state
            .with_pending()
            .filter(|resource| resource.needs_inspection && seen.insert(resource.text.as_ptr()))
            .collect();
        found.extend(
            parallel::map(&holders, |resource| texts_of(resource, &state.keys))
                .into_iter()
                .flatten(),
        );
    }
    let public = in_urns(&found, states);
    found
        .iter()
        .filter(|text| !public.contains(text.as_str()))
        .cloned()
        .collect()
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
