//! The only code that starts a provider's plugin, or speaks gRPC. It only ever asks.
//!
//! `launch` says how a state's provider entry, or a `choice` in its place, is started; `location` and
//! `bridge` find the programs. `process` runs it, `engine` takes
//! its log, and `connection` sets it up as Pulumi's engine does, and makes the calls that `messages`
//! and `invoke` declare, with values that `wire` translates. `client` is what a diagnosis asks; it outlasts a crash,
//! reads a diff as a `diff`, and keeps schemas in the `schema_cache`. The `host` makes the clients.

mod bridge;
pub(crate) mod choice;
pub(crate) mod client;
mod connection;
mod diff;
mod engine;
pub(crate) mod host;
mod invoke;
pub(crate) mod launch;
pub(crate) mod location;
mod messages;
mod process;
mod schema_cache;
mod wire;
