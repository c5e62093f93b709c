//! A state's own findings, and the gate before a write.

pub mod codes;
pub mod current;
#[cfg(unix)]
pub mod owners;
pub mod redact;
pub mod states;
