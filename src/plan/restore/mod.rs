//! Bringing back resources, or a whole state, from an older copy.

mod resealing;
mod selected;
mod whole;

pub use resealing::{OLD_PASSPHRASE, Resealing};
pub use selected::restore_selected;
pub use whole::restore_whole;
