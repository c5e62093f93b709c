//! The only code that runs the Pulumi CLI, or that of a backend's service. Arguments go as a list, and states through pipes.
//!
//! `stack` has the commands on one stack, `running` runs each through `process`, and `failure` says what to do when one
//! fails. `names` finds a project's stacks. `identity`, `project`, `tags`, `lock`, `updates` and `run_logs` each read one thing about a stack.
//! `backend/` reads the objects behind it, where `loss` finds a checkpoint that is damaged or gone. `environment` opens its ESC environments.
//! `configuration` reads its settings, and `sst` finds what SST keeps of a stage.
//! `rehearsal` makes the throwaway copy, and `full_preview` gets what a preview's JSON leaves out.

pub(crate) mod backend;
pub(crate) mod configuration;
pub(crate) mod deployment;
pub(crate) mod environment;
pub(crate) mod failure;
pub(crate) mod full_preview;
pub(crate) mod identity;
pub(crate) mod lock;
pub(crate) mod loss;
mod names;
pub(crate) mod process;
pub(crate) mod project;
pub(crate) mod rehearsal;
pub(crate) mod run_logs;
mod running;
pub(crate) mod sst;
mod stack;
pub(crate) mod tags;
pub(crate) mod updates;

pub use stack::Stack;
