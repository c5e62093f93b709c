//! Everything that needs only Rust: whole journeys through the binary, and properties of the library.

#[path = "../common/mod.rs"]
mod common;

mod apply;
mod check;
mod codes;
mod graph;
#[cfg(unix)]
mod guided;
mod inputs;
mod layout;
mod library;
#[cfg(unix)]
mod live;
mod looking;
mod manual;
mod moving;
mod preview;
mod properties;
mod recipes;
mod safety;
mod secrets;
#[cfg(unix)]
mod snapshots;
