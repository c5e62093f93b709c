//! The one way to write, over one state or several.
//!
//! ```text
//! plan ─► stage (gate, destination, warnings) ─► prove ─► consent ─► back up ─► journal ─► write ─► verify
//!                                                    └─► a dry run stops here                └─► roll back
//! ```
//!
//! A command hands each plan to `stage`, and the results to [`transaction::carry_out`]. That is the
//! only caller of `commit`, which is private, so no command can write without a dry run, a rehearsal,
//! a verification and an undo of its own. `trial` asks the providers, `prove` runs the previews, `adoption` the refresh that
//! belongs to an import, and `rollback` takes imports back. `rewind` is the undo of a file, which
//! copies bytes and has no plan; `once/` has the records in a stack's tags, and `review` the plan's hash.

mod adoption;
mod commit;
pub(crate) mod destination;
pub(crate) mod edit_report;
pub(crate) mod once;
pub(crate) mod prove;
pub(crate) mod review;
pub(crate) mod rewind;
mod rollback;
pub(crate) mod stage;
pub(crate) mod transaction;
pub(crate) mod trial;
