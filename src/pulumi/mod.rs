//! The only code that runs the Pulumi CLI. Arguments go as a list, and states through pipes.
//!
//! `stack` runs commands on one stack through `process`, and `failure` says what to do when one
//! fails. `identity`, `project`, `tags`, `lock`, `updates` and `run_logs` each read one thing about a stack.
//! `rehearsal` makes the throwaway copy, and `full_preview` gets what a preview's JSON leaves out.

pub(crate) mod deployment;
pub(crate) mod failure;
pub(crate) mod full_preview;
pub(crate) mod identity;
pub(crate) mod lock;
mod process;
pub(crate) mod project;
pub(crate) mod rehearsal;
pub(crate) mod run_logs;
mod stack;
pub(crate) mod tags;
pub(crate) mod updates;

pub use stack::Stack;
