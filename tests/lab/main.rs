//! The current Pulumi with real providers, where only loopback exists. Run with `make lab`.
//!
//! The engine, PostgreSQL, the Kubernetes API server and their providers are the real ones. AWS and Google are the
//! real Terraform providers on mock clouds, through Pulumi's general bridge.

mod adopt;
mod agent;
mod asking;
mod aws;
mod backends;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod conversions;
mod cure_rate;
mod faults;
mod gate;
mod google;
mod judge;
mod kubernetes;
mod laws;
mod mishaps;
mod postgres;
mod project;
mod relations;
mod scenarios;
mod sst;
mod stuck;
mod tap;
mod unaided;
mod upgrade;
