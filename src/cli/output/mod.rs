//! Rendering reports: one model of a document, its text and Markdown, and the views that fill it.

pub mod changes;
pub mod doc;
pub mod edit;
mod edit_view;
pub mod findings;
pub mod graph;
pub mod many;
mod many_edits;
pub mod mapping;
mod markdown;
pub mod printer;
pub mod recipe;
pub mod values;
pub mod view;
