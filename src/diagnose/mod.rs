//! From a state and its preview to causes, and to the recipes that cure them.

pub(crate) mod advice;
mod causes;
pub(crate) mod diagnosis;
pub(crate) mod effect;
pub(crate) mod errors;
mod events;
pub(crate) mod explain;
mod harmless;
mod ignore;
pub(crate) mod log;
pub(crate) mod mapping;
pub(crate) mod preview;
mod upgrades;
mod verdicts;

pub(crate) mod step;
pub(crate) mod suggest;
pub(crate) mod symptoms;
