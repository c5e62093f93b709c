//! A stack's state: reading it, its resources and their references, and writing it back.
//!
//! `read/` splits a file into a `skeleton` and a span for each `resource`, of which only the
//! `header` is parsed. `model` splices them together again, and `checkpoint` puts the result back
//! into one. `graph/` follows references, `select`
//! finds resources by what the user types, `opened` lends an edit its original's open secrets, and `schema/` knows Pulumi's fields.

pub(crate) mod checkpoint;
pub(crate) mod glob;
pub(crate) mod graph;
mod header;
pub(crate) mod info;
pub(crate) mod meaning;
mod model;
#[cfg(feature = "cli")]
mod opened;
pub(crate) mod read;
pub(crate) mod resource;
pub(crate) mod schema;
pub(crate) mod secret_texts;
pub(crate) mod select;
pub(crate) mod skeleton;
pub(crate) mod sst;
pub(crate) mod urn;

pub use model::State;
