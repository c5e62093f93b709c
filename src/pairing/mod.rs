//! Which resources of the state a refactored program still means, under which new URNs.
//!
//! The `pool` has a `candidate` for each resource that comes, goes or changes. `pairer` and
//! `components` pair them, by `likeness` and then by `names`; the `leftovers` are for a person, whose pairs are `given`.
//! `rules` turns the pairs into an edit,
//! each with its `grounds`, and `model` is the result, which `aliases` turns into options.

pub(crate) mod aliases;
mod candidate;
mod components;
mod given;
mod grounds;
mod leftovers;
mod likeness;
mod model;
mod names;
mod pairer;
mod pool;
mod rules;

pub use model::{Ambiguity, Mapping, Pair};
pub use pool::refuse_other_state;
