//! Asking a provider about an entry, which needs no knowledge of the fault.
//!
//! `provider` is all that can be asked, and `question` what is asked about one resource. `consult`
//! puts one question: it reads the object `anew`, as a `refresh` would, and lays that over the entry
//! with `merge`; where the cloud has no answer, `search` tries the conversions of `shape`. `faults` says
//! which differences matter, and `drift` which of them no cure may record, with the `relatives` that
//! may be their cause. `witnesses` show whose `account` it is, and `lossless` makes a recipe.
//! `cloud` tells which values a refresh really reads, and `trial` holds an edit to those.
//! `successors` finds the token under which a provider now has a type.

pub(crate) mod account;
pub(crate) mod anew;
pub(crate) mod cloud;
pub(crate) mod consult;
pub(crate) mod drift;
pub(crate) mod faults;
pub(crate) mod lossless;
pub(crate) mod merge;
pub(crate) mod provider;
pub(crate) mod question;
pub(crate) mod refresh;
pub(crate) mod relatives;
pub(crate) mod search;
pub(crate) mod shape;
pub(crate) mod successors;
pub(crate) mod trial;
pub(crate) mod witnesses;
