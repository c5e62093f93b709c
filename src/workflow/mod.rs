//! The order of things. Nothing here prints: each function fills a typed report, and reaches the
//! user only through [`context::Console`].
//!
//! `inspect/` reads states and gathers evidence about them. A file of `commands/` turns that into a
//! report, or into a plan. `write/` is the only way from a plan to a state on disk or in a backend.
//! The files beside them are what all three share: the context, the report's frame, and the warnings.

pub(crate) mod commands;
pub(crate) mod context;
pub(crate) mod inspect;
pub(crate) mod report;
pub(crate) mod schema;
pub(crate) mod warning;
pub(crate) mod write;
