//! What a report may show of a resource's values.

use std::collections::HashSet;
use std::sync::Arc;

use crate::json::path::{PROPERTY_FIELDS, PropertyPath, Segment};
use crate::json::special::{MASK, is_marker};
use crate::json::{Json, Kind, Object};
use crate::secrets::credentials::{
    is_credential_name, is_password_name, is_plain_setting, is_unlike_a_word, passwords_in_urls,
};
use crate::secrets::texts::SecretTexts;

/// A secret shorter than this is hidden only where it is a whole value.
pub const SHORTEST_FRAGMENT: usize = 4;

/// Shorter keys are words of a schema, which a secret may well hold too.
const SHORTEST_KEY: usize = 6;

/// Hides secrets, what has a credential's name, any copy of either, and most of a provider's settings.
#[derive(Default)]
pub struct Mask {
    reveal: bool,
    provider: bool,
    /// Whole paths that hold a secret.
    places: HashSet<Vec<Segment>>,
    /// The same without `inputs`, `outputs` or `outputs.__inputs` in front.
    properties: HashSet<Vec<Segment>>,
    own: SecretTexts,
    /// The secrets of the whole state.
    elsewhere: Arc<SecretTexts>,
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

    /// Also hides copies of `texts`.
    pub fn beside(self, texts: &Arc<SecretTexts>) -> Self {
        Self {
            elsewhere: Arc::clone(texts),
            ..self
        }
    }

    pub fn knows_no_secret(&self) -> bool {
        self.own.is_empty() && self.elsewhere.is_empty()
    }

    /// Learns what is secret in one version of the resource. A preview's mask counts as a secret.
    pub fn learn(&mut self, resource: &Json) {
        self.learn_unmarked(resource);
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
                        self.own.learn(text, SHORTEST_FRAGMENT);
                    }
                    true
                });
                false
            });
        }
    }

    /// Learns the plain texts of `resource` that stand under a credential's name, or hold a URL's password.
    fn learn_unmarked(&mut self, resource: &Json) {
        for UnmarkedCredential { path, text, .. } in unmarked_credentials(resource) {
            self.places.insert(path.0);
            if is_unlike_a_word(text) {
                self.own.learn(text, SHORTEST_FRAGMENT);
            }
        }
    }

    /// Takes the keys and values in `value` for secrets, except those that are `public`.
    pub fn learn_derived(&mut self, value: &Json, public: impl Fn(&str) -> bool) {
        for text in open_texts(value) {
            if !public(text) {
                self.own.learn(text, SHORTEST_FRAGMENT);
            }
        }
    }

    /// Whether `value` holds a copy of a secret outside every secret.
    pub fn finds_copy_in(&self, value: &Json) -> bool {
        open_texts(value)
            .into_iter()
            .any(|text| self.repeats_secret(text))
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
                    .is_some_and(|key| !key.key().is_some_and(is_plain_setting))
        };
        !self.reveal
            && (starts_in(&self.places, path)
                || path.property().is_some_and(|property| {
                    setting(property) || starts_in(&self.properties, property)
                }))
    }

    /// How many segments of `path` are outside every secret: keys inside one are secret too.
    fn public_length(&self, path: &PropertyPath) -> usize {
        let is_secret = |prefix: PropertyPath| match prefix.property() {
            Some(property) => self.properties.contains(property),
            None => self.places.contains(&prefix.0),
        };
        let first = (1..path.len())
            .find(|end| !self.reveal && is_secret(PropertyPath(path[..*end].to_vec())));
        first.unwrap_or(path.len())
    }

    /// `path` with `*` for each key that is inside a secret, or a copy of one, unless it is `known`.
    pub fn shown_path(&self, path: &PropertyPath, known: impl Fn(&str) -> bool) -> PropertyPath {
        let public = self.public_length(path);
        let shown = path.iter().enumerate().map(|(at, segment)| match segment {
            Segment::Key(key)
                if (at >= public || self.hides_key(&path[..at], key)) && !known(key) =>
            {
                Segment::Key("*".to_owned())
            }
            segment => segment.clone(),
        });
        PropertyPath(shown.collect())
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
                if may_repeat(path) && self.repeats_secret(text) =>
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
            Kind::Object(object) => self.apply_to_members(path, object),
            _ => value.clone(),
        }
    }

    pub fn repeats_secret(&self, text: &str) -> bool {
        !self.reveal && (self.own.occurs_in(text) || self.elsewhere.occurs_in(text))
    }

    /// Whether a key of the object at `holder` is a copy of a secret. A property's own name is the provider's.
    pub fn hides_key(&self, holder: &[Segment], key: &str) -> bool {
        holder.len() > 1 && key.len() >= SHORTEST_KEY && self.repeats_secret(key)
    }

    fn apply_to_members(&self, path: &PropertyPath, object: &Object) -> Json {
        let mut masked = Json::object([]);
        for (at, (key, value)) in object.entries().enumerate() {
            let value = self.apply(&path.key(key), value);
            if self.hides_key(path, key) {
                masked.insert(&format!("{MASK} {}", at + 1), value);
            } else {
                masked.insert(key, value);
            }
        }
        masked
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

/// The keys, strings and numbers of `value` that stand outside every secret.
pub fn open_texts(value: &Json) -> Vec<&str> {
    let mut texts = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |_, node| {
        match node.kind() {
            Kind::String(text) | Kind::Number(text) => texts.push(text.as_str()),
            Kind::Object(object) => texts.extend(object.entries().map(|(key, _)| key)),
            _ => {}
        }
        node.as_secret().is_none()
    });
    texts
}

/// A credential that a resource has in plain text.
pub struct UnmarkedCredential<'j> {
    pub path: PropertyPath,
    pub text: &'j str,
    /// It is surely one, and not the name of an object that holds one.
    pub is_password: bool,
}

/// What the resource's id or URN has in it is a name, whatever its key.
pub fn unmarked_credentials(resource: &Json) -> Vec<UnmarkedCredential<'_>> {
    let is_public =
        |text: &str| resource.text("id").contains(text) || resource.text("urn").contains(text);
    let mut found = Vec::new();
    for (field, value) in resource.properties() {
        value.walk(&mut PropertyPath::of(&[field]), &mut |path, node| {
            // A container's variable is an object with a `name` and a `value`.
            let (path, name, value) = match node.get("value") {
                Some(value) if is_credential_name(node.text("name")) => {
                    (path.key("value"), node.text("name"), value)
                }
                _ => (
                    path.clone(),
                    path.last().and_then(Segment::key).unwrap_or_default(),
                    node,
                ),
            };
            if let Kind::String(text) = value.kind() {
                let named = (is_credential_name(name) && !is_marker(text) && !is_public(text))
                    .then_some((text.as_str(), is_password_name(name)));
                let in_urls = passwords_in_urls(text).map(|password| (password, true));
                found.extend(named.into_iter().chain(in_urls).map(|(text, is_password)| {
                    UnmarkedCredential {
                        path: path.clone(),
                        text,
                        is_password,
                    }
                }));
            }
            node.as_secret().is_none()
        });
    }
    found
}
