//! Bringing back values, resources, or a whole state, from an older copy.
//!
//! `lineage` tells what each old resource has become, and `resealing` makes its secrets open in the
//! present stack. `selected` and `whole` make the two kinds of plan from those.

pub(crate) mod lineage;
mod resealing;
mod selected;
mod whole;

pub use resealing::{OLD_PASSPHRASE, Resealing};
pub use selected::{Wanted, restore_selected};
pub use whole::restore_whole;
