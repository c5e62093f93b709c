//! What a live stack's backend has besides its state.
//!
//! `past` has its earlier states, and `history` searches them for a diagnosis. `recovery` finds the good copies of a lost stack.

pub(crate) mod history;
pub(crate) mod past;
pub(crate) mod recovery;
