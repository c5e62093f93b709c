//! What the providers' answers mean.
//!
//! `providers` and `entries` make verdicts of the answers alone, `sentences` words an answer,
//! and `weigh` lays the verdicts beside what the files suggest.

pub(crate) mod entries;
pub(crate) mod providers;
pub(crate) mod sentences;
pub(crate) mod weigh;
