//! The only code that runs the Pulumi CLI. Arguments go as a list, and states through pipes.

pub(crate) mod failure;
pub(crate) mod identity;
pub(crate) mod lock;
mod process;
pub(crate) mod project;
pub(crate) mod rehearsal;
mod stack;
pub(crate) mod tags;
pub(crate) mod updates;

pub use stack::Stack;
