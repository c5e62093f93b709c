//! Findings: what `pulumi stack import` would reject, and what it would wrongly let through.
//!
//! `all` runs the `families/`, and each comes to a `verdict` with one of the `codes` and a `certainty`.
//! That has `cure`s, whose edits are the typed values of `remedy`; `wording` makes a `finding` of it. `gate/` decides
//! whether a result may be written. `redact/` is here since it must keep the findings.

pub(crate) mod all;
pub(crate) mod certainty;
pub(crate) mod codes;
pub(crate) mod cure;
pub(crate) mod families;
pub(crate) mod finding;
pub(crate) mod gate;
mod ignore;
pub(crate) mod inquiry;
pub(crate) mod redact;
pub(crate) mod remedy;
pub(crate) mod severity;
pub(crate) mod verdict;
pub(crate) mod wording;

pub use all::check;
