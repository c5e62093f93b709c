//! Reports: one model of a document, its renderings, and the views that fill it.

pub mod changes;
pub mod doc;
pub mod findings;
mod markdown;
pub mod recipe;
pub mod report;
pub mod values;
