//! Reading what a failed command printed, however it was copied.
//!
//! `lines` undoes terminals and CI systems, `display` reads the result by Pulumi's `layout`, and
//! `debug_log` reads the log that Pulumi keeps itself. Each gives a `run` with its `diagnostic`s;
//! `runs` tells which of several counts.

pub(crate) mod debug_log;
pub(crate) mod diagnostic;
mod display;
mod layout;
mod lines;
mod run;
mod runs;

pub use diagnostic::{Diagnostic, Doing, Named};
pub use run::PulumiRun;
pub use runs::Transcript;
