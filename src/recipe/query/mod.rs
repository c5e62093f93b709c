//! JSONPath: the only user of jsonpath-rust.
//!
//! `validate` refuses at load what the crate would get wrong in silence, and `select` runs a query
//! on our own tree.

mod needed;
mod select;
mod validate;

pub use select::Query;
