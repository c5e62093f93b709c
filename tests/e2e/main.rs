//! The real Pulumi CLI, offline: a file backend, passphrase secrets and a stand-in provider. Run with `make e2e`.

#[path = "../common/mod.rs"]
mod common;

mod action;
mod everyday;
mod files;
mod fleet;
mod live;
mod mcp;
mod refactors;
mod release;
mod rig;
mod surgery;
mod verdicts;
