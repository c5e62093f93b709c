//! What the library shows of a resource.

use super::graph::references::Link;
use super::resource::Resource;
use crate::words::non_empty;

/// One resource of a [`State`](crate::State). Its texts are as the state has them, unmasked.
#[derive(Clone, Copy, Debug)]
pub struct ResourceInfo<'a>(pub(super) &'a Resource);

impl<'a> ResourceInfo<'a> {
    /// Its URN, which need not be well formed or unique.
    pub fn urn(&self) -> &'a str {
        self.0.urn.as_str()
    }

    /// The last part of its URN.
    pub fn name(&self) -> &'a str {
        self.0.urn.name()
    }

    /// Its type, such as `gcp:storage/bucket:Bucket`.
    pub fn type_token(&self) -> &'a str {
        &self.0.type_token
    }

    /// The id of its cloud object. A component has none.
    pub fn id(&self) -> Option<&'a str> {
        non_empty(&self.0.id)
    }

    /// Its parent's URN.
    pub fn parent(&self) -> Option<&'a str> {
        Some(self.0.link(Link::Parent)?.urn.as_str())
    }

    /// Its provider's URN.
    pub fn provider(&self) -> Option<&'a str> {
        Some(self.0.link(Link::Provider)?.urn.as_str())
    }

    /// Whether it has `protect`.
    pub fn is_protected(&self) -> bool {
        self.0.protect
    }

    /// Whether it is an old copy that the next `up` deletes.
    pub fn is_marked_for_deletion(&self) -> bool {
        self.0.delete
    }
}
