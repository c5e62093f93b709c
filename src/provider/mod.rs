//! The only code that starts a provider's plugin, or speaks gRPC. It only ever asks.
//!
//! `launch` finds the program that a state's provider entry names. `process` runs it, `engine` takes
//! its log, and `connection` sets it up as Pulumi's engine does, and makes the calls that `messages`
//! and `invoke` declare, with values that `wire` translates. `client` is what a diagnosis asks; it outlasts a crash.

pub(crate) mod client;
mod connection;
mod engine;
mod invoke;
pub(crate) mod launch;
mod messages;
mod process;
mod wire;
