//! The Terraform schema version that a bridged provider records among a resource's outputs.

use crate::json::{Json, Scope};

/// The output that holds it, as JSON in a string.
pub const RECORD: &str = "__meta";

pub fn of(resource: &Json) -> Option<u64> {
    let record = Json::parse(
        resource.get("outputs")?.get(RECORD)?.as_str()?,
        Scope::default(),
    )
    .ok()?;
    record.text("schema_version").parse().ok()
}
