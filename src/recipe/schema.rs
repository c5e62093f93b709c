//! JSON Schema for a recipe file, made from the declarations of its keys.

use serde_json::{Value, json};

use super::format::RECIPE;
use super::keys::{Key, ValueKind};
use super::step;
use super::step::definition::ONLY;

pub fn schema() -> Value {
    let mut keys = step::keys();
    let one_step: Value = keys
        .iter()
        .map(|step| json!({"required": [step.name]}))
        .collect();
    keys.push(ONLY);
    let mut step = object_schema(&keys);
    step["oneOf"] = one_step;
    let mut recipe = object_schema(RECIPE);
    recipe["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    recipe["title"] = json!("stackmend recipe");
    recipe["properties"]["version"] = json!({"const": 1});
    recipe["$defs"] = json!({"step": step});
    recipe
}

fn object_schema(keys: &[Key]) -> Value {
    let mut properties = serde_json::Map::new();
    let mut required = Vec::new();
    for key in keys {
        let mut schema = schema_of(key.takes);
        schema["description"] = json!(key.doc);
        properties.insert(key.name.to_owned(), schema);
        if key.required {
            required.push(key.name);
        }
    }
    let kind = if required.is_empty() {
        json!(["object", "null"])
    } else {
        json!("object")
    };
    json!({"type": kind, "properties": properties, "required": required, "additionalProperties": false})
}

fn schema_of(kind: ValueKind) -> Value {
    let one_or_many = |one: Value| json!({"anyOf": [one, {"type": "array", "items": one}]});
    match kind {
        ValueKind::Text => json!({"type": ["string", "number", "boolean"]}),
        ValueKind::Texts => one_or_many(schema_of(ValueKind::Text)),
        ValueKind::Flag => json!({"type": "boolean"}),
        ValueKind::Count => json!({"type": "integer", "minimum": 0}),
        ValueKind::Data => json!({}),
        ValueKind::Word(words) => json!({"enum": words}),
        ValueKind::Words(words) => one_or_many(json!({"enum": words})),
        ValueKind::Keys(keys) => object_schema(keys),
        ValueKind::ListOf(item) => json!({"type": "array", "items": schema_of(*item)}),
        ValueKind::MapOf(item) => {
            json!({"type": "object", "additionalProperties": schema_of(*item)})
        }
        ValueKind::Either(plain, map) => json!({"anyOf": [schema_of(*plain), schema_of(*map)]}),
        ValueKind::Steps => json!({"type": "array", "items": {"$ref": "#/$defs/step"}}),
    }
}
