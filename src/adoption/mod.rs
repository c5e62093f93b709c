//! Finding the objects that a program declares, that exist, and that the state lacks.
//!
//! `program` turns a preview, or a pending create, into the resources that are `wanted`. `finding` answers the `query`
//! about each with a `result`, and tries the `forms` of ids where no facts say how to find it.
//!
//! `tally` keeps the results of all, level by level. `obstacles` settles what needs no provider, and `admission` adds an entry,
//! once `owners` has seen that no object gets two. `given` has the user's own ids, `real_names` the names that only the
//! cloud knew, and `unvouched` tests the account of a lost state. `holders` finds where a `generated` value survives.
//! In a `conversion`, a new entry takes the place of an old one of another type.

mod admission;

pub(crate) mod conversion;
pub(crate) mod finding;
mod forms;
mod generated;
pub(crate) mod given;

pub(crate) mod holders;

mod obstacles;
pub(crate) mod owners;
pub(crate) mod program;

pub(crate) mod query;

pub(crate) mod real_names;
pub(crate) mod result;

pub(crate) mod tally;
mod unvouched;
pub(crate) mod wanted;
