//! From a state and its preview to causes, and to the recipes that cure them.
//!
//! `preview` (with `step`, `events` and `unknowns`) and `transcript` read what Pulumi printed. `diffs/`
//! explains a preview's steps, `errors/` its messages, and `mapping/` pairs what a refactor moved.
//! `suggest` goes by the state alone, and `asking/` by what a provider answers. `advice/` tries each
//! cure and makes its command; `effect` compares two previews. `adoption/` finds what exists and the state lacks.
//! `screening/` says what a preview would lose, and `forecast/` what another version of a provider would do.
//! All of them ask `account` whether a provider looks in the stack's own.

pub(crate) mod account;
pub(crate) mod adoption;
pub(crate) mod advice;
pub(crate) mod asking;
pub(crate) mod diffs;
pub(crate) mod effect;
pub(crate) mod errors;
mod events;
pub(crate) mod forecast;
pub(crate) mod history;
pub(crate) mod mapping;
pub(crate) mod pattern;
pub(crate) mod preview;
pub(crate) mod screening;
pub(crate) mod transcript;

pub(crate) mod step;
pub(crate) mod suggest;
mod unknowns;
