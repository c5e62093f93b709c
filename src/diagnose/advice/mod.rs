//! Advice is a plan: a command is offered only after it was tried on the state, ended its finding,
//! and changed nothing else. `planner` makes the trial, and `outlook` judges it. `error_cures` has the choices for
//! several errors at once. `trials` puts a cure to the provider, and `advisor` makes the findings. `way_back` does the same for a `restore` from an earlier state.

mod advisor;
mod aim;
pub(crate) mod choice;
mod error_cures;
mod outlook;
mod planner;
mod setting;
mod together;
pub(crate) mod trials;
pub(crate) mod way_back;

pub use advisor::Advisor;
pub use planner::Planner;
pub use setting::Setting;
