//! Everything that is written: backups, the journal, locks, and the protocols for files and live stacks.
//!
//! A `folder` holds the `backups` and the `journal`, which `history` reads and `prune` trims.
//! `file` and `live` are the two protocols: each prepares (lock, backup), and then commits
//! (journal, write) for a `receipt`. `disk` has what differs between systems.

pub(crate) mod backups;
mod disk;
pub(crate) mod file;
mod folder;
pub(crate) mod history;
mod journal;
pub(crate) mod live;
mod prune;
mod receipt;
#[cfg(test)]
mod tests;

pub use disk::{Content, create_new, exists, open_private};
pub use folder::Store;
pub use receipt::{
    EditCommand, EditDetails, Intent, Mishap, OtherHalf, Receipt, Review, TagChange,
};
