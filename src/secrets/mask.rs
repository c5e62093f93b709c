//! What a report may show of a resource's values.

use std::collections::HashSet;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::json::path::{PROPERTY_FIELDS, PropertyPath, Segment};
use crate::json::special::MASK;
use crate::json::{Json, Kind};

/// A secret shorter than this is hidden only where it is a whole value.
const SHORTEST_FRAGMENT: usize = 4;
/// Up to this many secrets are looked for one by one.
const FEW: usize = 64;

/// Hides secrets, a provider's settings, and any value that is secret elsewhere in the resource.
#[derive(Default)]
pub struct Mask {
    reveal: bool,
    provider: bool,
    /// Whole paths that hold a secret.
    places: HashSet<Vec<Segment>>,
    /// The same without `inputs`, `outputs` or `outputs.__inputs` in front.
    properties: HashSet<Vec<Segment>>,
    contents: HashSet<String>,
    /// Finds any of many `contents` in a text. It is built after the last `learn`.
    fragments: OnceLock<Option<AhoCorasick>>,
}

impl Mask {
    /// A mask for one resource. With `reveal`, it hides only what is closed.
    pub fn new(is_provider: bool, reveal: bool) -> Self {
        Self {
            reveal,
            provider: is_provider,
            ..Self::default()
        }
    }

    /// Learns what is secret in one version of the resource. A preview's mask counts as a secret.
    pub fn learn(&mut self, resource: &Json) {
        for name in resource
            .list("additionalSecretOutputs")
            .iter()
            .filter_map(Json::as_str)
        {
            self.properties.insert(PropertyPath::of(&[name]).0);
        }
        for (field, value) in resource.properties() {
            value.walk(&mut PropertyPath::of(&[field]), &mut |path, node| {
                if node.as_secret().is_none() && node.as_str() != Some(MASK) {
                    return true;
                }
                self.places.insert(path.0.clone());
                // Providers wrap `__inputs` whatever it holds, which says nothing of the copies.
                if path.is_inputs_copy() {
                    return true;
                }
                self.properties
                    .extend(path.property().map(<[Segment]>::to_vec));
                node.walk(&mut PropertyPath::default(), &mut |_, inner| {
                    if let Kind::String(text) | Kind::Number(text) = inner.kind() {
                        self.contents.insert(text.clone());
                    }
                    true
                });
                false
            });
        }
        self.contents.remove("");
        self.fragments.take();
    }

    /// Whether whatever stands at `path` is hidden.
    pub fn hides(&self, path: &PropertyPath) -> bool {
        let starts_in = |set: &HashSet<Vec<Segment>>, path: &[Segment]| {
            !set.is_empty() && (1..=path.len()).any(|end| set.contains(&path[..end]))
        };
        let setting = |property: &[Segment]| {
            self.provider
                && property
                    .first()
                    .is_some_and(|key| key.key() != Some("version"))
        };
        !self.reveal
            && (starts_in(&self.places, path)
                || path.property().is_some_and(|property| {
                    setting(property) || starts_in(&self.properties, property)
                }))
    }

    /// How many segments of `path` are outside every secret: keys inside one are secret too.
    pub fn public_length(&self, path: &PropertyPath) -> usize {
        let is_secret = |prefix: PropertyPath| match prefix.property() {
            Some(property) => self.properties.contains(property),
            None => self.places.contains(&prefix.0),
        };
        let first = (1..path.len())
            .find(|end| !self.reveal && is_secret(PropertyPath(path[..*end].to_vec())));
        first.unwrap_or(path.len())
    }

    /// `value`, which stands at `path`, with `[secret]` for each part that is hidden.
    pub fn apply(&self, path: &PropertyPath, value: &Json) -> Json {
        if self.hides(path) || (value.as_secret().is_some() && !self.reveal) {
            return MASK.into();
        }
        let Ok(value) = value.revealed() else {
            return MASK.into();
        };
        match value.kind() {
            Kind::String(text) | Kind::Number(text)
                if !self.reveal && may_repeat(path) && self.repeats_secret(text) =>
            {
                MASK.into()
            }
            Kind::Array(items) => items
                .iter()
                .enumerate()
                .map(|(at, item)| self.apply(&path.index(at), item))
                .collect::<Vec<_>>()
                .into(),
            // A secret that lost its signature is a secret still.
            Kind::Object(object)
                if !self.reveal
                    && object.len() <= 2
                    && object.get("plaintext").is_some()
                    && path.len() > 1 =>
            {
                MASK.into()
            }
            Kind::Object(object) => Json::object(
                object
                    .entries()
                    .map(|(key, value)| (key, self.apply(&path.key(key), value))),
            ),
            _ => value.clone(),
        }
    }

    fn repeats_secret(&self, text: &str) -> bool {
        let long = || {
            self.contents
                .iter()
                .filter(|secret| secret.len() >= SHORTEST_FRAGMENT)
        };
        let build = || {
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(long())
                .ok()
        };
        let is_within = || match self.contents.len() {
            0..=FEW => long().any(|secret| text.contains(secret)),
            _ => self
                .fragments
                .get_or_init(build)
                .as_ref()
                .is_none_or(|all| all.is_match(text)),
        };
        self.contents.contains(text) || is_within()
    }

    /// [`Mask::apply`] as one line of JSON.
    pub fn show(&self, path: &PropertyPath, value: Option<&Json>) -> Option<String> {
        value.map(|value| self.apply(path, value).compact())
    }
}

/// Whether the field holds what a provider or a program wrote, as opposed to URNs and flags.
fn may_repeat(path: &PropertyPath) -> bool {
    path.field().is_some_and(|field| {
        ["id", "importID", "initErrors"].contains(&field) || PROPERTY_FIELDS.contains(&field)
    })
}
