//! The order of things, and the warnings about a write. Each edit goes one way:
//!
//! ```text
//! load ─► plan ─► stage (check, destination, warnings) ─► prove ─► consent ─► back up ─► journal ─► write
//! ```
//!
//! `--verify` proves once more after the write, and `move` and `undo` sequence the same parts themselves.
//! A dry run stops before the consent, so it refuses whatever the real run would. Nothing here prints:
//! each function fills a typed report, and reaches the user only through [`context::Console`].

pub(crate) mod apply;
pub(crate) mod batch;
pub(crate) mod context;
pub(crate) mod destination;
pub(crate) mod diff;
pub(crate) mod draft;
pub(crate) mod edit_report;
pub(crate) mod examine;
pub(crate) mod find;
pub(crate) mod fleet;
pub(crate) mod hand_edit;
pub(crate) mod history;
pub(crate) mod inventory;
pub(crate) mod keep_recipe;
pub(crate) mod once;
pub(crate) mod redact;
pub(crate) mod refactor;
pub(crate) mod restore;
pub(crate) mod review;
pub(crate) mod updates;

pub(crate) mod listing;
pub(crate) mod load;
pub(crate) mod moving;
pub(crate) mod prove;
pub(crate) mod report;
pub(crate) mod source;
pub(crate) mod stage;
pub(crate) mod undo;
pub(crate) mod warning;
pub(crate) mod write;
