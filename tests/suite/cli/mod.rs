//! The commands as people use them, and the manual that shows them.

#[cfg(unix)]
pub mod everyday;
#[cfg(unix)]
pub mod guide;
#[cfg(unix)]
pub mod guided;
pub mod looking;
pub mod manual;
mod mcp;
#[cfg(unix)]
pub mod picture;
#[cfg(unix)]
pub mod skill;
#[cfg(unix)]
pub mod snapshots;
#[cfg(unix)]
pub mod sst;
