//! The types that a tree is made of. They hold each other, so they stand together.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::cipher::{Cipher, SecretError};
use super::span::Span;

#[derive(Clone, Default)]
pub struct Json {
    pub(super) origin: Option<(Span, Scope)>,
    pub(super) kind: OnceLock<Kind>,
    /// Something at or below this node differs from `origin`.
    pub(super) edited: bool,
    /// The node has left the place where it was read, so its white space no longer fits.
    pub(super) moved: bool,
}

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Null,
    Bool(bool),
    /// A number as it is spelled.
    Number(String),
    String(String),
    Array(Vec<Json>),
    Object(Object),
    Secret(Box<Secret>),
}

#[derive(Clone)]
pub struct Member {
    pub key: String,
    /// The key as it is written, with its quotes.
    pub(super) spelling: Option<Span>,
    pub value: Json,
}

#[derive(Clone, Default)]
pub struct Object {
    pub(super) members: Vec<Member>,
    pub(super) index: OnceLock<HashMap<String, usize>>,
}

/// How a secret is stored when no other secret encloses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plaintext,
    Ciphertext,
    /// Ciphertext if the passphrase is at hand, else plaintext, which import encrypts.
    Best,
}

#[derive(Clone)]
pub struct Secret {
    /// Empty for a secret that an edit made.
    pub envelope: Object,
    pub form: Form,
    pub(super) scope: Scope,
    pub(super) content: OnceLock<Result<Json, SecretError>>,
}

/// Where text is read: with which keys, and inside how many secrets.
#[derive(Clone, Default)]
pub struct Scope {
    /// Without keys, a secret's envelope is an ordinary object.
    pub(super) keys: Option<Arc<dyn Cipher>>,
    pub(super) level: u8,
    /// Whether the outermost secret around the text is ciphertext.
    pub(super) encrypted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JsonType {
    String,
    Number,
    Boolean,
    List,
    Object,
    Null,
    ClosedSecret,
}

impl JsonType {
    /// The name that recipes and messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::List => "list",
            Self::Object => "object",
            Self::Null => "null",
            Self::ClosedSecret => "secret",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let open = [
            Self::String,
            Self::Number,
            Self::Boolean,
            Self::List,
            Self::Object,
            Self::Null,
        ];
        open.into_iter().find(|candidate| candidate.name() == name)
    }
}
