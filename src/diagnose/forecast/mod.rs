//! What another version of a provider would do to a stack whose program is otherwise the same.
//!
//! A `rehearsal` is one resource as a preview would put it to that version, and its effect. `forecaster`
//! follows each past its obstacles to a `prediction`, trying state edits and the program's `input_edits`.
//! `knock_on` adds what a replacement brings with it. `verdicts` groups the predictions by cause,
//! and `steps` puts their cures in order.

pub(crate) mod forecaster;
mod input_edits;
pub(crate) mod knock_on;
pub(crate) mod prediction;
pub(crate) mod rehearsal;
pub(crate) mod steps;
pub(crate) mod verdicts;
