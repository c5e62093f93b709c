//! One pass over property values that builds nothing, to learn whether they need a closer look.
//!
//! Most resources are plain data. Only those in which the survey finds something are opened by
//! `check`, or searched for references.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::special::{SECRET, SIGNATURE_KEY, is_marker};
use crate::error::Result;

/// The most levels of nesting in a value that is opened.
pub const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub struct Survey<'de> {
    /// A special value, a marker or a repeated key was seen.
    pub needs_inspection: bool,
    pub too_deep: bool,
    depth: usize,
    /// The keys of all objects that are open, outermost first.
    keys: Vec<Cow<'de, str>>,
}

pub fn is_special_text(text: &str) -> bool {
    is_marker(text) || text == SECRET
}

pub fn is_special_key(key: &str) -> bool {
    matches!(key, SIGNATURE_KEY | "ciphertext" | "plaintext")
}

/// Pulumi writes keys in order, which shows at once that none repeats.
pub fn has_repeat(keys: &mut [impl Ord]) -> bool {
    if keys.is_sorted_by(|a, b| a < b) {
        return false;
    }
    keys.sort_unstable();
    keys.windows(2).any(|pair| pair[0] == pair[1])
}

/// A parser for use with a [`Survey`], which keeps the depth in bounds itself.
pub fn parser(text: &str) -> serde_json::Deserializer<serde_json::de::StrRead<'_>> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    parser
}

impl<'de> Survey<'de> {
    /// A survey for values that stand `depth` levels down.
    pub fn at_depth(depth: usize) -> Self {
        Self {
            depth,
            ..Self::default()
        }
    }

    /// Surveys a whole JSON document.
    pub fn of_document(text: &'de str) -> serde_json::Result<Self> {
        let mut survey = Self::default();
        let mut parser = parser(text);
        (&mut survey).deserialize(&mut parser)?;
        parser.end()?;
        Ok(survey)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Survey<'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        if self.depth > MAX_DEPTH {
            return parser.deserialize_ignored_any(IgnoredAny).map(|_| ());
        }
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Survey<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.needs_inspection |= is_special_text(text);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.depth += 1;
        self.too_deep |= self.depth > MAX_DEPTH;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.depth += 1;
        self.too_deep |= self.depth > MAX_DEPTH;
        let first = self.keys.len();
        while let Some(BorrowedKey(key)) = members.next_key()? {
            self.needs_inspection |= is_special_key(&key);
            self.keys.push(key);
            members.next_value_seed(&mut *self)?;
        }
        self.needs_inspection |= has_repeat(&mut self.keys[first..]);
        self.keys.truncate(first);
        self.depth -= 1;
        Ok(())
    }
}

/// An object's key, borrowed unless it has escapes.
#[derive(serde::Deserialize)]
pub struct BorrowedKey<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// Surveys a resource's `inputs` or `outputs`, and fails if they are not an object.
pub struct Properties<'a, 'de>(pub &'a mut Survey<'de>);

impl<'de> DeserializeSeed<'de> for Properties<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_map(self.0)
    }
}

/// How deep valid JSON nests.
pub fn nesting(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut in_string = false;
    let mut escaped = false;
    for byte in text.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
