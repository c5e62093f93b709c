//! Reading what Pulumi printed. Nothing here judges it.
//!
//! `preview` reads a preview, as `step`s or from its `events`, and puts its `unknowns` back. `transcript/` reads
//! the text or the log of a run. `effect` compares two previews.

pub(crate) mod effect;
pub(crate) mod events;
pub(crate) mod preview;
pub(crate) mod step;
pub(crate) mod transcript;
mod unknowns;
