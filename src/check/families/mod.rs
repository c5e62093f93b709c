//! What a state shows by itself, with one file for each family of faults.
//!
//! Each adds its verdicts to a list, which `check/all.rs` sorts.

pub(crate) mod copies;
pub(crate) mod deployment;
pub(crate) mod fields;
pub(crate) mod identity;
pub(crate) mod leaks;
pub(crate) mod links;
pub(crate) mod providers;
pub(crate) mod secrets;
pub(crate) mod values;
