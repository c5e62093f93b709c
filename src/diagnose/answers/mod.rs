//! What the providers' answers mean.
//!
//! `entries` makes verdicts of the answers alone, and `weigh` lays them beside what the files suggest.

pub(crate) mod entries;
pub(crate) mod weigh;
