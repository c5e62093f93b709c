//! The fields that Pulumi reads, and where a state departs from them.
//!
//! `fields` is the table, and `violations` holds a document to it.

pub(crate) mod fields;
pub(crate) mod violations;
