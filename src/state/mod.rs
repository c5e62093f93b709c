//! A stack's state: reading it, its resources and their references, and writing it back.

pub(crate) mod compare;
pub(crate) mod glob;
pub(crate) mod graph;
mod header;
pub(crate) mod info;
pub(crate) mod meaning;
mod model;
pub(crate) mod read;
pub(crate) mod resource;
pub(crate) mod role;
pub(crate) mod schema;
pub(crate) mod secret_texts;
pub(crate) mod select;
pub(crate) mod skeleton;
pub(crate) mod urn;

pub use model::State;
