//! One resource: a span of text with its header, opened as a tree on demand.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::graph::references::{self, Link, Reference};
use super::header::ResourceHeader;
use super::schema::fields::{self, RESOURCE};
use super::urn::{self, ROOT_TYPE};
use crate::error::{Error, Result};
use crate::json::path::{PROPERTY_FIELDS, PropertyPath};
use crate::json::span::Span;
use crate::json::survey::MAX_DEPTH;
use crate::json::{Json, Layout, Scope, SecretError};
use crate::secrets::keyring::Keyring;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;

/// Tells resources apart through every edit, where a URN may change or repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Serial(pub usize);

#[derive(Clone, Debug)]
pub struct Resource {
    pub serial: Serial,
    /// Where it stood in the document that was read, to keep the white space around it.
    pub(super) slot: Option<Range<usize>>,
    header: Arc<ResourceHeader>,
}

impl Resource {
    /// Reads the header of `text`, which is valid JSON.
    pub fn scan(serial: Serial, text: Span) -> Self {
        Self {
            serial,
            slot: None,
            header: Arc::new(ResourceHeader::read(&text)),
        }
    }

    /// Like [`Resource::scan`] for any text; `None` unless it is valid JSON.
    pub fn try_scan(serial: Serial, text: Span) -> Option<Self> {
        Some(Self {
            serial,
            slot: None,
            header: Arc::new(ResourceHeader::try_read(&text)?),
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
        if !self.needs_inspection {
            return found;
        }
        for field in PROPERTY_FIELDS {
            if let Some(value) = tree.get(field) {
                references::in_field(field, value, &mut found);
            }
        }
        found
    }

    /// The resource with what may not be seen masked. With `reveal`, a secret that stays closed is an error.
    pub fn masked(
        &self,
        keys: &Arc<Keyring>,
        texts: &Arc<SecretTexts>,
        reveal: bool,
    ) -> Result<Json> {
        let tree = self.open(keys)?;
        let mut mask = Mask::new(self.is_provider(), reveal).beside(texts);
        mask.learn(&tree);
        let masked = mask.apply(&PropertyPath::default(), &tree);
        let closed = tree
            .stayed_closed()
            .into_iter()
            .find(|cause| *cause != SecretError::Damaged);
        match closed {
            Some(cause) if reveal => Err(Error::from(cause).at(self.urn.label())),
            _ => Ok(masked),
        }
    }

    pub fn link(&self, link: Link) -> Option<&Reference> {
        self.links.iter().rfind(|reference| reference.link == link)
    }

    pub fn is_root(&self) -> bool {
        self.type_token == ROOT_TYPE
    }

    pub fn is_provider(&self) -> bool {
        urn::provided_package(&self.type_token).is_some()
    }

    /// The package of the provider that can manage it.
    pub fn provider_package(&self) -> &str {
        let named = self
            .link(Link::Provider)
            .and_then(|provider| urn::provided_package(provider.urn.type_token()));
        named
            .filter(|_| self.borrows_provider)
            .unwrap_or_else(|| urn::package(&self.type_token))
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
    type Target = ResourceHeader;

    fn deref(&self) -> &ResourceHeader {
        &self.header
    }
}
