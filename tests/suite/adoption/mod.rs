//! `adopt`: finding the objects that a state lacks; and `refactor`, where it adopts them under another type.

#[cfg(unix)]
pub mod adopt;
#[cfg(unix)]
mod conversions;
#[cfg(unix)]
mod unaided;
