//! Recipes applied to a state. Planning reads no file, clock or terminal, and is all or nothing.
//!
//! `engine/` runs recipes on a working copy and ends in a [`Plan`], which has been through the
//! gate; `steps/` has what each step does to that copy. `restore/`, `moving/`, `reread`, `adopt`, `unblock` and `by_hand`
//! make plans from the same parts with no recipe. `derive/` goes the other way, from an edit to its
//! recipe, and `cases/` runs a recipe's own tests.

pub(crate) mod adopt;
pub(crate) mod by_hand;
pub(crate) mod cases;
pub(crate) mod derive;
pub(crate) mod engine;
pub(crate) mod moving;
pub(crate) mod reread;
pub(crate) mod restore;
pub(crate) mod steps;
pub(crate) mod unblock;

pub use engine::planned::{Options, Plan, plan};
