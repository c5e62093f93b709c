//! From an error message to its cause.
//!
//! `failure` ties each message to its resource and its step, and `context` has what the `rules` may draw on. They
//! go through the evidence, the surest first: `by_state`, `by_recipe`, the stored values (`stored_type` and
//! `stored_shape`, by the keys in `spelling`; `relations`), and only then the words (`exists`, `families`, `gone`).
//! `explain` makes one verdict of one cause, and `interruption` one of a run that was killed.
//! `stored_program` knows a failure on stale code or settings, and `refusals` sorts a destroy's errors.

mod by_recipe;
mod by_state;
mod context;
mod exists;
mod explain;
mod failure;
mod families;
mod gone;
mod guards;
mod interruption;
pub(crate) mod refusals;
mod relations;
mod rules;
mod spelling;
mod stored_program;
mod stored_shape;
mod stored_type;
mod unexplained;

pub use context::StepsBeside;
pub use explain::{explain, explain_run, shortened};
