//! Moving resources from one state to another.
//!
//! `transfer` works out what goes and makes both plans. `destination` gives the other state what the
//! newcomers need, `rivals` deals with URNs that it has already, and `aftermath` says what the two
//! programs must then change.

mod aftermath;
mod destination;
mod rivals;
pub(crate) mod transfer;

pub use destination::{DESTINATION_PASSPHRASE, NewProvider, Request};
pub(super) use destination::{carry_features, ensure_manifest};
pub use transfer::{MovePlan, plan_move};
