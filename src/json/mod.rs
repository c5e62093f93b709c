//! A JSON tree that remembers its spelling, parses on demand, and sees through secrets.
//!
//! A node starts as a span of text and is parsed one level at a time when something looks at it.
//! An untouched node is written back as that text. The accessors (`get`, `as_str`, `items`...)
//! look through a secret that opens, and find nothing in one that does not.

mod access;
mod cipher;
mod compare;
mod edit;
pub(crate) mod indent;
mod object;
pub(crate) mod path;
mod read;
mod secret;
pub(crate) mod span;
pub(crate) mod special;
pub(crate) mod survey;
mod tree;
mod write;

pub use cipher::{Cipher, NoKeys, SecretError};
pub use compare::{Difference, differences};
pub use tree::{Form, Json, JsonType, Kind, Member, Object, Scope, Secret};
pub use write::{Layout, literal};
