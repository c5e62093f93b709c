//! From an error message to its cause: a recipe's own pattern, a general family, or none that is known.

mod by_recipe;
mod explain;
mod failure;
mod families;
mod gone;
mod stored_type;

pub use explain::explain;
