//! Text to nodes, one level at a time. serde_json finds where each child starts and ends.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Json, Kind, Member, Object, Secret};
use crate::state::keyring::Keyring;
use crate::state::sieve::{MAX_DEPTH, Sieve};
use crate::state::span::Span;
use crate::state::special::{SECRET, SIGNATURE_KEY};

/// Where text is read: with which keys, and inside how many secrets.
#[derive(Clone, Default)]
pub struct Scope {
    /// Without keys, a secret's envelope is an ordinary object.
    pub(super) keys: Option<Arc<Keyring>>,
    pub(super) level: u8,
    /// Whether the outermost secret around the text is ciphertext.
    pub(super) encrypted: bool,
}

impl Scope {
    pub fn with_keys(keys: &Arc<Keyring>) -> Self {
        Self {
            keys: Some(Arc::clone(keys)),
            ..Self::default()
        }
    }
}

impl Json {
    /// A node for `span`, which must hold exactly one valid JSON value.
    pub fn lazy(span: Span, scope: Scope) -> Self {
        Self {
            origin: Some((span, scope)),
            kind: OnceLock::new(),
            edited: false,
            moved: false,
        }
    }

    /// Reads a JSON document that nests no deeper than the limit.
    pub fn parse(text: impl Into<String>, scope: Scope) -> serde_json::Result<Self> {
        let whole = Span::new(text.into());
        if Sieve::sift(&whole)?.too_deep {
            return Err(serde::de::Error::custom(format!(
                "more than {MAX_DEPTH} levels of nesting"
            )));
        }
        Ok(Self::lazy(whole.of(whole.trim_ascii()), scope))
    }
}

pub(super) fn one_level(span: &Span, scope: &Scope) -> Kind {
    let child = |raw: &RawValue| Json::lazy(span.of(raw.get()), scope.clone());
    match span.as_bytes().first() {
        Some(b'"') => Kind::String(unquoted(span)),
        Some(b't') => Kind::Bool(true),
        Some(b'f') => Kind::Bool(false),
        Some(b'n') | None => Kind::Null,
        Some(b'[') => Kind::Array(
            serde_json::from_str::<Vec<&RawValue>>(span)
                .unwrap_or_default()
                .into_iter()
                .map(child)
                .collect(),
        ),
        Some(b'{') => {
            let pairs = serde_json::Deserializer::from_str(span)
                .deserialize_map(Pairs)
                .unwrap_or_default();
            let member = |(key, value): (&RawValue, &RawValue)| Member {
                key: unquoted(key.get()),
                spelling: Some(span.of(key.get())),
                value: child(value),
            };
            let object = Object::new(pairs.into_iter().map(member).collect());
            if scope.keys.is_some()
                && object.get(SIGNATURE_KEY).and_then(Json::as_str) == Some(SECRET)
            {
                return Kind::Secret(Box::new(Secret::read(object, scope.clone())));
            }
            Kind::Object(object)
        }
        Some(_) => Kind::Number(span.to_string()),
    }
}

/// A string literal's text. One with half a surrogate pair has none, and stays as it is spelled.
fn unquoted(literal: &str) -> String {
    let inner = literal
        .get(1..literal.len().saturating_sub(1))
        .unwrap_or_default();
    let unescaped = inner
        .contains('\\')
        .then(|| serde_json::from_str(literal).ok())
        .flatten();
    unescaped.unwrap_or_else(|| inner.to_owned())
}

struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
