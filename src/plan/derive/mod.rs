//! The recipe that repeats an edit, made from a state before and after it.

mod case;
mod recipe;
mod values;

pub use recipe::Derived;
