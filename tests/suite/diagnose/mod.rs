//! From previews, errors and the history to findings and their cures.

#[cfg(unix)]
pub mod advice;
pub mod certainty;
pub mod errors;
pub mod evidence;
pub mod gate;
mod gate_reasons;
mod handover;
#[cfg(unix)]
pub mod history;
pub mod preview;
pub mod reports;
pub mod stuck;
#[cfg(unix)]
pub mod upgrade;
