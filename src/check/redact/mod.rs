//! A copy of a state in which only what is known to be safe is real, and every check finds the same.
//!
//! Nothing is copied unless a rule here names it. Any other text gets a pseudonym, and one that was
//! malformed gets a malformed one.

mod document;
mod identifiers;
mod properties;
mod pseudonyms;
mod text;

pub use document::redact;
