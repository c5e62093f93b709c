//! Which resources of the state a refactored program still means, under which new URNs.
//!
//! The `pool` has a `candidate` for each resource that comes, goes or changes. `pairing` and
//! `components` pair them, by `likeness` and then by `names`; the `leftovers` are for a person to pair.
//! `rules` turns the pairs into an edit,
//! each with its `grounds`, and `model` is the result, which `findings` and `aliases` present.

pub(crate) mod aliases;
mod candidate;
mod components;
mod findings;
mod grounds;
mod leftovers;
mod likeness;
mod model;
mod names;
mod pairing;
mod pool;
mod rules;

pub use findings::findings;
pub use model::{Mapping, Pair};
pub use pool::refuse_other_state;
