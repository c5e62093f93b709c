//! Moving resources from one state to another.

mod aftermath;
mod destination;
mod moving;
mod rivals;

pub use destination::{DESTINATION_PASSPHRASE, NewProvider, Request};
pub(super) use destination::{carry_features, ensure_manifest};
pub use moving::{MovePlan, plan_move};
