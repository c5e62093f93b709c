//! Text to nodes, one level at a time. serde_json finds where each child starts and ends.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::cipher::Cipher;
use super::span::{Span, without_ends};
use super::special::{SECRET, SIGNATURE_KEY};
use super::survey::{MAX_DEPTH, Survey};
use super::tree::{Json, Kind, Member, Object, Scope, Secret};
use crate::error::Result;

impl Scope {
    pub fn with_keys<C: Cipher + 'static>(keys: &Arc<C>) -> Self {
        let keys: Arc<C> = Arc::clone(keys);
        Self {
            keys: Some(keys),
            ..Self::default()
        }
    }
}

impl Json {
    /// What this node is, without looking through a secret.
    pub fn kind(&self) -> &Kind {
        self.kind.get_or_init(|| match &self.origin {
            Some((span, scope)) => one_level(span, scope),
            None => Kind::Null,
        })
    }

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
        if Survey::of_document(&whole)?.too_deep {
            return Err(serde::de::Error::custom(format!(
                "more than {MAX_DEPTH} levels of nesting"
            )));
        }
        Ok(Self::lazy(whole.of(whole.trim_ascii()), scope))
    }
}

fn one_level(span: &Span, scope: &Scope) -> Kind {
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
    if literal.contains('\\')
        && let Ok(text) = serde_json::from_str(literal)
    {
        return text;
    }
    without_ends(literal).to_owned()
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
