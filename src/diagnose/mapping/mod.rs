//! Which resources of the state a refactored program still means, under which new URNs.

pub(crate) mod aliases;
mod components;
mod findings;
mod likeness;
mod member;
mod model;
mod names;
mod pairing;
mod pool;
mod rules;

pub use findings::{findings, kept_twins};
pub use model::{Mapping, Pair};
pub use pool::refuse_other_state;
