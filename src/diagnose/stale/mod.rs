//! What Pulumi stored of the program at the last `up`, and a destroy or a refresh still runs on.
//!
//! `settings` holds the providers against what the project says today, and `code` the dynamic resources.
//! Each gives a `renewal`.

pub(crate) mod code;
mod renewal;
pub(crate) mod settings;
mod verdicts;

pub use renewal::{Present, Renewal};
pub use verdicts::{renewals, sync_offer, verdicts};
