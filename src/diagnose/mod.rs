//! From all that is known of a stack to verdicts, and from those to findings.
//!
//! The `case` holds the evidence, and `decide` is the one pure function of it. That has `diffs/` explain a
//! preview's steps and `errors/` a run's messages, weighed against the providers' `answers/` and the `history/`.
//! `suggest` goes by the state alone; `directory` and `message` serve the rules. `advice/` then tries each
//! cure, and makes the findings. `screening/` reads their danger for the gate, and `forecast/` says what another
//! version of a provider would do. `handover/` lays the case out for someone else, and `trial/` judges their edit.
//! `stale/` finds what Pulumi stored of an earlier program, and `teardown/` what a destroy would meet.

pub(crate) mod advice;
pub(crate) mod answers;
pub(crate) mod case;
pub(crate) mod decide;
pub(crate) mod diffs;
mod directory;
pub(crate) mod errors;
pub(crate) mod forecast;
pub(crate) mod handover;
pub(crate) mod history;
mod message;
pub(crate) mod screening;
pub(crate) mod stale;
pub(crate) mod suggest;
pub(crate) mod teardown;
#[cfg(test)]
mod testing;
pub(crate) mod trial;
