//! Everything that needs only Rust: whole journeys through the binary, and properties of the library.

#[path = "../common/mod.rs"]
mod common;

#[cfg(unix)]
mod adopt;
#[cfg(unix)]
mod advice;
mod apply;
#[cfg(unix)]
mod asking;
mod check;
#[cfg(unix)]
mod cloud;
mod codes;
mod current;
mod decoys;
mod errors;
#[cfg(unix)]
mod everyday;
mod evidence;
#[cfg(unix)]
mod fleets;
mod gate;
mod graph;
#[cfg(unix)]
mod guide;
#[cfg(unix)]
mod guided;
#[cfg(unix)]
mod harm;
#[cfg(unix)]
mod hindsight;
mod inputs;
#[cfg(unix)]
mod interruptions;
mod layout;
#[cfg(unix)]
mod leaks;
mod library;
mod limits;
#[cfg(unix)]
mod live;
mod looking;
mod manual;
mod moving;
#[cfg(unix)]
mod next_version;
#[cfg(unix)]
mod once;
#[cfg(unix)]
mod owners;
#[cfg(unix)]
mod picture;
#[cfg(unix)]
mod plugin;
#[cfg(unix)]
mod plugins;
mod preview;
mod properties;
mod recipes;
mod redact;
mod refactor;
mod reports;
mod safety;
#[cfg(unix)]
mod secrecy;
mod secrets;
#[cfg(unix)]
mod sequences;
#[cfg(unix)]
mod side_effects;
#[cfg(unix)]
mod skill;
#[cfg(unix)]
mod snapshots;
#[cfg(unix)]
mod sst;
#[cfg(unix)]
mod transactions;
#[cfg(unix)]
mod upgrade;
