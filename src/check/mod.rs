//! Findings: what `pulumi stack import` would reject, and what it would wrongly let through.

pub(crate) mod all;
pub(crate) mod codes;
pub(crate) mod copies;
pub(crate) mod cure;
mod deployment;
mod fields;
pub(crate) mod finding;
pub(crate) mod gate;
mod identity;
pub(crate) mod leaks;
mod links;
mod providers;
pub(crate) mod redact;
mod secrets;
pub(crate) mod severity;
mod values;

pub use all::check;
