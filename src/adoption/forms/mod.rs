//! Ids for a type that the facts do not know, made of a resource's inputs.
//!
//! `parts` are the values that may stand in an id, and a `form` says in which order. Forms are `learned` from
//! another resource's id, or `described` in a provider's schema or in its complaint about an id. `joins` need neither.
//! Each id is only a guess, which `proof` then tests.

mod described;
mod form;
mod joins;
mod learned;
mod parts;
#[cfg(test)]
mod share;

pub use self::described::{described, import_section};
pub use self::joins::joins;
pub use self::learned::learned;
pub use self::parts::{IdParts, Surroundings};
