//! Moving resources from one state to another.

mod aftermath;
mod destination;
mod moving;
mod rivals;

pub use destination::{DESTINATION_PASSPHRASE, NewProvider, Request};
pub use moving::{MovePlan, plan_move};
