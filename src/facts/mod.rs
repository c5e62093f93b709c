//! What is known of providers, and when two entries of a state are one cloud object.
//!
//! The knowledge is data: `facts/general.yaml` and one file for each provider, which `files` reads.
//! [`Facts`] is the only way to it, and answers for one package. On that stand `role` (what an input
//! says about an object's identity), `pointing` (whether two providers reach the same place) and
//! `identity`, whose [`identity::sameness`] every command asks. `compare` pairs two whole states with
//! it, `rivals` the entries of one, and `owners` finds an object in any. `naming` reads an object's names from its inputs, `marks` tells it from a namesake,
//! `finding_aids` leads from inputs to an id, `holdings/` says what is lost with an object,
//! and `errors` has the families of error messages.

pub(crate) mod compare;
pub(crate) mod errors;
mod files;
pub(crate) mod finding_aids;
pub(crate) mod holdings;
pub(crate) mod identity;
mod lookup;
pub(crate) mod marks;
pub(crate) mod naming;
pub(crate) mod owners;
pub(crate) mod pointing;
pub(crate) mod rivals;
pub(crate) mod role;
pub(crate) mod schema_version;

pub use files::Generates;
pub use lookup::Facts;
