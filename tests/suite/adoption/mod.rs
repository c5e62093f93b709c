//! `adopt`: finding the objects that a state lacks.

#[cfg(unix)]
pub mod adopt;
