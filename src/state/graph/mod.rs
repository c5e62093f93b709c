//! How resources refer to each other: listing references, resolving them, and ordering by them.

mod index;
pub(crate) mod order;
pub(crate) mod references;

pub use index::Graph;
