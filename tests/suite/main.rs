//! Everything that needs only Rust: whole journeys through the binary, and properties of the library.
//! The folders are those of `src/`; `harm/` has the cases in which advice could lose something.

#[path = "../common/mod.rs"]
mod common;

mod adoption;
mod asking;
mod check;
mod cli;
mod diagnose;
#[cfg(unix)]
mod harm;
mod layout;
mod pairing;
mod plan;
mod recipe;
mod secrets;
mod state;
mod workflow;
