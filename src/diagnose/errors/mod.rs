//! From an error message to its cause: a recipe's own pattern, a general family, or none that is known.
//!
//! `failure` ties each message to its resource. `explain` then asks `by_recipe`, `stored_type`,
//! `families` and `gone` in turn, and makes one finding of one cause.

mod by_recipe;
mod explain;
mod failure;
mod families;
mod gone;
mod stored_type;

pub use explain::explain;
