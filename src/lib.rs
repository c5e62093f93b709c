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
    clippy::print_stderr
)]

mod check;
/// The command line, for the binary alone. It is not part of the library's interface.
#[doc(hidden)]
pub mod cli;
mod error;
mod parallel;
mod plan;
mod preview;
mod pulumi;
mod recipe;
mod state;
mod store;
mod words;

pub use check::check;
pub use check::finding::{Finding, Severity};
pub use error::{Error, ErrorKind, Result};
pub use plan::change::Change;
pub use plan::{Options, Plan, plan};
pub use recipe::Recipe;
pub use state::State;
pub use state::keyring::Passphrase;
