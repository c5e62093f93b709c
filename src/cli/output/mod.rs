//! Rendering reports. A `view` fills a `doc`, with the help of the files for changes, findings and
//! the like. `printer` is the one way out: it passes a document or a report's JSON through the
//! `mask` and the `dialect`, and writes it as text, as `markdown` or as JSON.

pub mod adoption;
pub mod changes;
pub mod dialect;
pub mod doc;
pub mod edit;
pub mod edit_view;
pub mod findings;
pub mod graph;
pub mod json;
pub(crate) mod many;
mod many_edits;
pub mod mapping;
mod markdown;
pub mod mask;
pub mod printer;
pub mod recipe;
pub mod teardown;
pub mod values;
pub mod view;
