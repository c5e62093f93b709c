//! Running recipes on a state.
//!
//! `runner` takes each rule's resources (`selection`, `matching`, `chosen`) and hands its steps the
//! `workspace`, which keeps each `raw_change` and credits it to a `run`. `planned` masks those into
//! `change`s and asks the gate. `probe` and `trial` run the same way only to learn what would
//! happen, and `index` finds resources by name meanwhile.

pub(crate) mod change;
pub(crate) mod chosen;
pub(crate) mod index;
pub(crate) mod matching;
pub(crate) mod planned;
pub(crate) mod probe;
pub(crate) mod raw_change;
pub(crate) mod run;
pub(crate) mod runner;
pub(crate) mod selection;
pub(crate) mod trial;
pub(crate) mod workspace;
