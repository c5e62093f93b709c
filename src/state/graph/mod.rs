//! How resources refer to each other: listing references, resolving them, and ordering by them.
//!
//! `references` is the only list of the places where a URN may stand; `index` resolves them, and
//! `order` sorts by them.

mod index;
pub(crate) mod order;
pub(crate) mod references;

pub use index::Graph;
