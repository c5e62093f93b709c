//! The recipe format and its limits.

pub mod format;
pub mod limits;
