//! Finding the objects that a program declares, that exist, and that the state lacks.
//!
//! `program` turns a preview, or a pending create, into the resources that are `wanted`. For each,
//! `leads` finds ids that it may have, and `proof` reads one and holds it against the inputs; `search`
//! puts the two in order, and comes to a `result`. `tally` keeps the results of all, level by level,
//! and `owners` sees that no object gets two. `given` has the user's own ids, and `unvouched` tests the account of a lost state.
//! `obstacles` settles what needs no provider, and `completion` fills in what an import leaves out.

mod completion;
pub(crate) mod given;
mod leads;
mod obstacles;
pub(crate) mod owners;
pub(crate) mod program;
mod proof;
pub(crate) mod result;
pub(crate) mod search;
pub(crate) mod tally;
mod unvouched;
pub(crate) mod wanted;
