//! The recipe that repeats an edit, made from a state before and after it.
//!
//! `recipe` drafts the rules and tries them, `values` makes the steps for one resource, and `case`
//! makes the recipe's test.

mod case;
mod recipe;
mod values;

pub use recipe::Derived;
