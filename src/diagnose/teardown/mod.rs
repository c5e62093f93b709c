//! What a destroy would meet.
//!
//! `outcome` says what it would lose and leave. `blockers` finds all that would stop it, each a `blocker` with the ways
//! past it, and `edits` turns the ways that were chosen into one edit.

pub(crate) mod blocker;
pub(crate) mod blockers;
pub(crate) mod edits;
pub(crate) mod outcome;
