//! How version 2.0.0 of the scripted provider differs from 1.0.0.
//!
//! It has `Old` as `New`, and no `Gone`. It stores `size` as text. It refuses the input and the setting `legacy`,
//! wants `strict` to be a flag, and has new defaults. The setting `zone` replaces the provider.

use serde_json::{Value, json};

/// The inputs with their defaults, or the objections to them; or an error.
pub fn check(token: &str, mut inputs: Value) -> Result<(Value, Vec<String>), String> {
    let mut objections = Vec::new();
    if inputs.get("legacy").is_some() {
        objections.push("Invalid or unknown key `legacy`".to_owned());
    }
    if inputs.get("strict").is_some_and(|it| !it.is_boolean()) {
        objections.push("expected strict to be a flag".to_owned());
    }
    let default = match kind(token)? {
        "Named" => Some(("name", "made-up")),
        "Tiered" => Some(("tier", "premium")),
        "Regional" => Some(("region", "east")),
        _ => None,
    };
    if let Some((key, value)) = default.filter(|(key, _)| inputs.get(key).is_none()) {
        inputs[key] = json!(value);
    }
    Ok((inputs, objections))
}

/// The last part of a token that it has.
pub fn kind(token: &str) -> Result<&str, String> {
    match token.rsplit(':').next().unwrap() {
        "Old" => Err(format!("no such thing as {token}")),
        "Gone" => Err(format!("unrecognized resource type: {token}")),
        kind => Ok(kind),
    }
}

pub fn readable(outputs: &Value) -> Result<(), String> {
    match &outputs["size"] {
        Value::Null | Value::String(_) => Ok(()),
        other => Err(format!("cannot use {other} as a text")),
    }
}

pub fn as_read(outputs: &mut Value) {
    if outputs["size"].is_number() {
        outputs["size"] = json!(outputs["size"].to_string());
    }
}

pub fn add_to_schema(resources: &mut Value) {
    resources["a:b:New"] = json!({"aliases": [{"type": "a:b:Old"}]});
}
