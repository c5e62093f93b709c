//! Writes, on files and on live stacks, and what may cut them short.

pub(crate) mod backends;
#[cfg(unix)]
pub mod cloud;
#[cfg(unix)]
pub mod fleets;
#[cfg(unix)]
pub mod interruptions;
#[cfg(unix)]
pub mod live;
#[cfg(unix)]
pub mod once;
pub mod safety;
#[cfg(unix)]
pub mod transactions;
