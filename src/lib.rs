//! Checks and repairs the state of a Pulumi stack.
//!
//! Read a [`State`], [`check()`] it, [`plan()`] some [`Recipe`]s against it, and take the result
//! from the [`Plan`]. None of these touches a file, a clock or a terminal; backups, undo and live
//! stacks belong to the `stackmend` command.
//!
//! ```
//! use stackmend::{Options, Recipe, Severity, State, check, plan};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let state = State::from_bytes(std::fs::read("fixtures/drifted-show-secrets.json")?)?;
//! assert!(check(&state).iter().all(|finding| finding.severity == Severity::Note));
//!
//! let recipe = Recipe::builtin("strip-fingerprint-inputs")?;
//! let planned = plan(&state, &[recipe], &Options::default().target("gke-subnet"))?;
//! assert_eq!(planned.changes()[0].path.as_deref(), Some("inputs.fingerprint"));
//!
//! let export: String = planned.into_state()?.to_export();
//! assert!(export.len() < state.to_export().len());
//! # Ok(())
//! # }
//! ```

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::print_stdout,
    clippy::print_stderr,
    clippy::too_many_lines,
    clippy::needless_for_each
)]
// Without the command line, what only it calls is unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod adoption;
#[cfg(feature = "cli")]
mod asking;
mod check;
/// The command line, for the binary alone. It is not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod command;
#[cfg(feature = "cli")]
mod diagnose;
mod error;
mod facts;
mod grouping;
#[cfg(feature = "cli")]
mod interrupt;
mod json;
#[cfg(feature = "cli")]
mod pairing;
mod parallel;
#[cfg(feature = "cli")]
mod pattern;
mod plan;
mod prose;
#[cfg(feature = "cli")]
mod provider;
#[cfg(feature = "cli")]
mod pulumi;
mod recipe;
#[cfg(feature = "cli")]
mod runs;
mod secrets;
mod state;
#[cfg(feature = "cli")]
mod store;
mod words;
#[cfg(feature = "cli")]
mod workflow;

pub use check::certainty::Certainty;
pub use check::check;
pub use check::finding::Finding;
pub use check::severity::Severity;
pub use error::{Error, ErrorKind, Result};
pub use plan::engine::change::Change;
pub use plan::{Options, Plan, plan};
pub use recipe::Recipe;
pub use secrets::keyring::Passphrase;
pub use state::State;
pub use state::info::ResourceInfo;
