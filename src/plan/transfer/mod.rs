//! Moving resources from one state to another.

mod destination;
mod moving;
mod rivals;

pub use destination::{DESTINATION_PASSPHRASE, Request};
pub use moving::{MovePlan, plan_move};
