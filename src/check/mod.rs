//! Findings: what `pulumi stack import` would reject, and what it would wrongly let through.
//!
//! `all` runs one file for each family, and each raises a `finding` with one of the `codes`. A
//! finding has `cure`s, whose edits are the typed values of `remedy`. `gate/` decides from all that
//! whether a result may be written. `redact/` is here since it must keep the findings.

pub(crate) mod all;
pub(crate) mod codes;
pub(crate) mod copies;
pub(crate) mod cure;
pub(crate) mod deployment;
mod fields;
pub(crate) mod finding;
pub(crate) mod gate;
mod identity;
pub(crate) mod inquiry;
pub(crate) mod leaks;
mod links;
mod providers;
pub(crate) mod redact;
pub(crate) mod remedy;
mod secrets;
pub(crate) mod severity;
mod values;

pub use all::check;
