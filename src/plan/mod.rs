//! Recipes applied to a state. Planning reads no file, clock or terminal, and is all or nothing.

mod add;
pub(crate) mod by_hand;
pub(crate) mod cases;
pub(crate) mod change;
pub(crate) mod chosen;
pub(crate) mod derive;
mod descent;
mod forget;
mod identity;
mod index;
mod leaks;
mod lost_secrets;
pub(crate) mod matching;
mod mend;
mod pending;
mod place;
mod planned;
pub(crate) mod probe;
mod property;
pub(crate) mod providers;
mod record;
mod relink;
mod rename_stack;
mod replace_text;
mod reshape;
pub(crate) mod restore;
pub(crate) mod run;
mod runner;
pub(crate) mod selection;
mod snippets;
pub(crate) mod transfer;
pub(crate) mod trial;
mod workspace;

pub use planned::{Options, Plan, plan};
