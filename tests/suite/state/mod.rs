//! Reading a state, from a file or through the library.

pub mod inputs;
pub mod library;
