//! The fields that Pulumi reads, and where a state departs from them.

pub(crate) mod fields;
pub(crate) mod violations;
