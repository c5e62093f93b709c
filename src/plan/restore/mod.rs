//! Bringing back values, resources, or a whole state, from an older copy.
//!
//! `lineage` tells what each old resource has become, and `resealing` makes its secrets open in the
//! present stack. `selected` and `whole` make the two kinds of plan from those, and `request`
//! chooses between them.

pub(crate) mod lineage;
mod request;
mod resealing;
mod selected;
mod whole;

pub use request::plan_restore;
pub use resealing::OLD_PASSPHRASE;
pub use selected::RestoreScope;
