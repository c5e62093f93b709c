//! Kills and signals at random moments of a write. Run with `make soak`.

#[path = "../common/mod.rs"]
mod common;
mod kills;
mod signals;
