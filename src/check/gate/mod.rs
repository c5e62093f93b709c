//! Whether an edited state may be written. Every plan passes here, whichever command made it.
//!
//! `verdict` sorts the result's findings into old and new. `owners` and `exposure` hold the two
//! rules that only a comparison with the state before can: no second owner of an object, and no
//! secret turned into plain text.

mod exposure;
pub(crate) mod owners;
pub(crate) mod verdict;
