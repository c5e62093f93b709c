//! What a stack's earlier states say.
//!
//! The workflow shows them to a `search`, one at a time. What that finds is the `past` of a case.

pub(crate) mod past;
pub(crate) mod search;
