//! Pairing a refactored program's resources.

pub mod decoys;
pub mod refactor;
