//! JSONPath: the only user of jsonpath-rust.

mod select;
mod validate;

pub use select::Query;
