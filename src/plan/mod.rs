//! Recipes applied to a state. Planning reads no file, clock or terminal, and is all or nothing.

pub(crate) mod cases;
pub(crate) mod change;
pub(crate) mod chosen;
mod forget;
mod identity;
mod index;
pub(crate) mod matching;
mod mend;
mod pending;
mod place;
mod planned;
pub(crate) mod probe;
mod property;
mod providers;
mod record;
mod relink;
mod reshape;
pub(crate) mod run;
mod runner;
pub(crate) mod transfer;
pub(crate) mod trial;
mod workspace;

pub use planned::{Options, Plan, plan};
