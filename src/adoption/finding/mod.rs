//! The search for one resource's object, through its provider.
//!
//! `leads` finds ids from the facts, and `guesses` from their forms. `reading` fetches the object, `proof` holds it against
//! the inputs, and `completion` fills in what an import leaves out. `search` puts those in order.
//! A generated value has no object, and `regenerate` imports it.

mod completion;
pub(super) mod guesses;
mod leads;
mod proof;
mod reading;
mod regenerate;
pub(crate) mod search;
