//! One file for each command, with its work and its report's type.
//!
//! One that edits ends at a plan or a staged write. The other files serve a command or two: `batch`
//! runs `apply` over many states; `draft` and `hand_edit` are the editor's side of `edit`;
//! `keep_recipe` saves an edit; `inventory` sums up a list; and `earlier_copies`
//! is the part of `find` that looks into the past.

mod earlier_copies;

pub(crate) mod adopt;
pub(crate) mod apply;
pub(crate) mod batch;
pub(crate) mod convert;
pub(crate) mod diff;
pub(crate) mod draft;
pub(crate) mod find;
pub(crate) mod hand_edit;
pub(crate) mod history;
pub(crate) mod inventory;
pub(crate) mod keep_recipe;
pub(crate) mod listing;
pub(crate) mod log;
pub(crate) mod moving;
pub(crate) mod redact;
pub(crate) mod refactor;
pub(crate) mod reread;
pub(crate) mod restore;
pub(crate) mod sync;
pub(crate) mod unblock;
pub(crate) mod undo;
