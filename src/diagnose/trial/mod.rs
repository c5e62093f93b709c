//! What the providers make of an edit, whoever proposed it.
//!
//! `touched` pairs the entries from before and after it, and `judgement` turns the answers for each
//! pair into remarks and a proof.

pub(crate) mod judgement;
pub(crate) mod touched;
