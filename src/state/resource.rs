//! One resource: a span of text, and the few fields that say what it is and what it needs.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{self, RESOURCE, Shape};
use super::flaws::{Flaw, FlawKind, Inspection};
use super::json::{Json, Layout, Scope};
use super::keyring::Keyring;
use super::path::PropertyPath;
use super::references::{self, Link, Reference};
use super::sieve::{self, Key, MAX_DEPTH, Sieve};
use super::skim;
use super::span::Span;
use super::urn::{self, ROOT_TYPE, Urn};
use crate::error::{Error, Result};

/// Tells resources apart through every edit, where a URN may change or repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Serial(pub usize);

#[derive(Clone, Debug)]
pub struct Resource {
    pub serial: Serial,
    /// Where it stood in the document that was read, to keep the white space around it.
    pub(super) slot: Option<Range<usize>>,
    head: Arc<Head>,
}

#[derive(Debug, Default)]
pub struct Head {
    pub text: Span,
    pub urn: Urn,
    pub token: String,
    pub id: String,
    pub custom: bool,
    pub delete: bool,
    pub protect: bool,
    pub external: bool,
    pub retain: bool,
    pub pending_replacement: bool,
    /// It is a view or an extension's resource, so another package's provider may manage it.
    pub borrows_provider: bool,
    /// The references outside its properties.
    pub links: Vec<Reference>,
    pub flaws: Vec<Flaw>,
    /// Its properties hold special values, markers or repeated keys.
    pub special: bool,
    pub too_deep: bool,
}

impl Resource {
    /// Reads the identity fields of `text`, which is valid JSON, and sifts the properties.
    pub fn scan(serial: Serial, text: Span) -> Self {
        let head = Head::skimmed(&text).unwrap_or_else(|| Head::sifted(&text));
        Self {
            serial,
            slot: None,
            head: Arc::new(head),
        }
    }

    /// Like [`Resource::scan`] for any text; `None` unless it is valid JSON.
    pub fn scan_unchecked(serial: Serial, text: Span) -> Option<Self> {
        let valid = || {
            serde_json::from_str::<IgnoredAny>(&text)
                .ok()
                .map(|_| Head::sifted(&text))
        };
        let head = Head::skimmed(&text).or_else(valid)?;
        Some(Self {
            serial,
            slot: None,
            head: Arc::new(head),
        })
    }

    /// This resource with the content of `tree`.
    pub fn rewritten(&self, tree: &Json, keys: &Keyring) -> Result<Self> {
        let text = tree
            .write(keys, &Layout::default())
            .map_err(|closed| Error::from(closed).at(self.urn.label()))?;
        Ok(Self {
            slot: self.slot.clone(),
            ..Self::scan(self.serial, Span::new(text))
        })
    }

    /// The resource as a tree, whose secrets open with `keys`.
    pub fn open(&self, keys: &Arc<Keyring>) -> Result<Json> {
        if self.too_deep {
            return Err(Error::input(format!(
                "{} has more than {MAX_DEPTH} levels of nesting, which is the limit",
                self.urn.label()
            ))
            .hint("Leave this resource out with -t or --type; it is then written back as it is."));
        }
        let mut tree = Json::lazy(self.text.clone(), Scope::with_keys(keys));
        tree.fold_keys(|key| fields::lookup(RESOURCE, key).map(|(name, _)| name));
        Ok(tree)
    }

    /// The resource references among the properties of `tree`, which is this resource opened.
    pub fn value_references(&self, tree: &Json) -> Vec<Reference> {
        let mut found = Vec::new();
        for field in fields::property_fields().filter(|_| self.special) {
            tree.get(field)
                .into_iter()
                .for_each(|value| references::in_field(field, value, &mut found));
        }
        found
    }

    pub fn link(&self, link: Link) -> Option<&Reference> {
        self.links.iter().rfind(|reference| reference.link == link)
    }

    pub fn is_root(&self) -> bool {
        self.token == ROOT_TYPE
    }

    pub fn is_provider(&self) -> bool {
        urn::provided_package(&self.token).is_some()
    }

    /// A provider's `inputs.version`, or else the version in a default provider's name.
    pub fn own_version(&self, keys: &Arc<Keyring>) -> Option<semver::Version> {
        let tree = self.open(&keys.without_deriving()).ok()?;
        let stated = tree
            .at(&PropertyPath::of(&["inputs", "version"]))
            .and_then(Json::as_str);
        stated
            .and_then(urn::parse_version)
            .or_else(|| urn::version_in_name(self.urn.name()))
    }
}

impl Deref for Resource {
    type Target = Head;

    fn deref(&self) -> &Head {
        &self.head
    }
}

/// How deep valid JSON nests.
pub fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest, mut in_string, mut escaped) = (0_usize, 0, false, false);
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

struct Scan<'a> {
    text: &'a Span,
    head: &'a mut Head,
    /// Whether properties go through the sieve, or are only checked for being an object.
    sift: bool,
}

impl<'de> Visitor<'de> for Scan<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a resource")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { text, head, sift } = self;
        let mut sieve = Sieve::at_depth(1);
        let mut members: Vec<(Cow<'de, str>, Option<Json>)> = Vec::with_capacity(16);
        while let Some(Key(key)) = map.next_key()? {
            let value = match fields::lookup(RESOURCE, &key) {
                Some((_, Shape::Properties)) if sift => map
                    .next_value_seed(sieve::Properties(&mut sieve))
                    .map(|()| None)?,
                Some((_, Shape::Value)) if sift => {
                    map.next_value_seed(&mut sieve).map(|()| None)?
                }
                field => {
                    let raw = map.next_value::<&RawValue>()?.get();
                    head.too_deep |= raw.len() > 2 * MAX_DEPTH
                        && raw.starts_with(['[', '{'])
                        && nesting(raw) >= MAX_DEPTH;
                    let value = Json::lazy(text.of(raw), Scope::default());
                    if let Some((name, shape)) = field
                        && !matches!(shape, Shape::Properties | Shape::Value)
                    {
                        head.take(name, &value);
                    }
                    Some(value)
                }
            };
            members.push((key, value));
        }
        head.flaws = Inspection::of(
            RESOURCE,
            members.iter().map(|(key, value)| (&**key, value.as_ref())),
        )
        .flaws;
        head.special |= sieve.special;
        head.too_deep |= sieve.too_deep;
        Ok(())
    }
}

impl Head {
    fn skimmed(text: &Span) -> Option<Self> {
        let (fields, mut head) = (
            skim::fields(text)?,
            Self {
                text: text.clone(),
                ..Self::default()
            },
        );
        let mut members = Vec::with_capacity(fields.len());
        for skim::Field {
            key,
            value,
            special,
        } in fields
        {
            members.push(match fields::lookup(RESOURCE, key) {
                Some((_, Shape::Properties)) if !value.starts_with('{') => return None,
                Some((_, Shape::Properties | Shape::Value)) => {
                    head.special |= special;
                    (key, None)
                }
                field => {
                    let value = Json::lazy(text.of(value), Scope::default());
                    field
                        .into_iter()
                        .for_each(|(name, _)| head.take(name, &value));
                    (key, Some(value))
                }
            });
        }
        head.flaws = Inspection::of(
            RESOURCE,
            members.iter().map(|(key, value)| (*key, value.as_ref())),
        )
        .flaws;
        Some(head)
    }

    fn sifted(text: &Span) -> Self {
        let mut head = Head::default();
        if text.starts_with('{') {
            let scan = |sift: bool, head: &mut Head| {
                sieve::parser(text).deserialize_map(Scan { text, head, sift })
            };
            if let Err(error) = scan(true, &mut head) {
                // The properties are not an object, or hold a value that cannot be decoded.
                head = Head {
                    special: true,
                    too_deep: nesting(text) > MAX_DEPTH,
                    ..Head::default()
                };
                let _ = scan(false, &mut head);
                if error.is_syntax() {
                    let cause = error
                        .to_string()
                        .split(" at line ")
                        .next()
                        .unwrap_or_default()
                        .to_owned();
                    head.flaws.push(Flaw {
                        path: PropertyPath::default(),
                        kind: FlawKind::Undecodable { cause },
                    });
                }
            }
        }
        Self {
            text: text.clone(),
            ..head
        }
    }

    fn take(&mut self, field: &str, value: &Json) {
        let text = || value.as_str().unwrap_or_default();
        let flag = || value.as_bool() == Some(true);
        match field {
            "urn" => self.urn = Urn::new(text()),
            "type" => self.token = text().to_owned(),
            "id" => self.id = text().to_owned(),
            "custom" => self.custom = flag(),
            "delete" => self.delete = flag(),
            "protect" => self.protect = flag(),
            "external" => self.external = flag(),
            "retainOnDelete" => self.retain = flag(),
            "pendingReplacement" => self.pending_replacement = flag(),
            "viewOf" | "extensionRef" => self.borrows_provider |= !text().is_empty(),
            _ => {}
        }
        references::in_field(field, value, &mut self.links);
    }
}
