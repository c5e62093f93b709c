//! Starting providers, and what is made of their answers.

#[cfg(unix)]
pub mod answers;
#[cfg(unix)]
pub mod next_version;
#[cfg(unix)]
pub mod plugin;
#[cfg(unix)]
pub mod plugins;
mod trials;
