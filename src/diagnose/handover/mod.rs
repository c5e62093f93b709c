//! The case, laid out for whoever is to reason about it: `check --evidence`, and `show` with `--ask`.
//!
//! `report` has the types. `concern` picks the resources, `entry` describes one, with its `values` side
//! by side and its stored `code`, and `compile` adds the run and the verdicts. `fit` then keeps what
//! matters most within a size. All is masked before anything is shortened.

mod code;
pub(crate) mod compile;
mod concern;
mod entry;
mod fit;
pub(crate) mod report;
pub(crate) mod sources;
mod values;
