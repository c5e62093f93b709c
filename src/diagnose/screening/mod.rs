//! What `check --gate` makes of a preview: the few of its steps that a person must accept.
//!
//! `stop` is one of those, with its reason. `screen` finds them among the preview's findings, and
//! `allowing` lets those pass that a reviewer has named.

pub(crate) mod allowing;
pub(crate) mod screen;
pub(crate) mod stop;
