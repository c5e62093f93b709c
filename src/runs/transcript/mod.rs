//! Reading what a failed command printed, however it was copied.
//!
//! `lines` undoes terminals and CI systems, `display` reads the result by Pulumi's `layout`, `sst` by SST's, and
//! `debug_log` reads the log that Pulumi keeps itself. Each gives a `run` with its `diagnostic`s;
//! `runs` tells which of several counts.

pub(crate) mod debug_log;
pub(crate) mod diagnostic;
mod display;
mod layout;
mod lines;
mod run;
mod runs;
mod sst;

pub use diagnostic::{Diagnostic, Doing, Named};
pub use run::PulumiRun;
pub use run::Verb;
pub use runs::Transcript;
