//! `--once`: the record of each recipe that a stack has had, kept in the stack's own tags.
//!
//! An import and a tag cannot be written in one step. So the tag is written twice: before the
//! import, with hashes of the state on both sides of it, and afterwards. Whoever finds the first
//! form tells from the state which side the stack is on.

pub(crate) mod ledger;
mod record;
pub(crate) mod recording;
