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

/// The record among `outputs`, with another version.
pub fn record_with(outputs: &Json, version: u64) -> Json {
    let stored = Json::parse(outputs.text(RECORD), Scope::default()).ok();
    let mut record = stored
        .filter(|it| it.as_object().is_some())
        .unwrap_or_else(|| Json::object([]));
    record.insert("schema_version", version.to_string());
    record.compact().into()
}
