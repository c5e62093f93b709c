//! What is lost with an object: by the project's own word, or else by the facts of its provider.
//!
//! `files` reads `facts/holdings.yaml` and `facts/holdings/`, and `kind` finds a type in them. `own` has the
//! rules of a project's `stackmend.yaml`. `loss` judges the delete of one entry, and `update` a change to it.
//! `guards` finds the values that an entry's delete goes by.

pub(crate) mod blocks;
mod files;
mod guards;
mod kind;
mod loss;
mod own;
mod update;

pub use files::Label;
pub use guards::{guards_of, weakened_guards};
pub use kind::Kind;
pub use loss::{Going, Harmless, Loss};
pub use own::{HoldingRule, Holdings};
pub use update::{Change, Risk};
