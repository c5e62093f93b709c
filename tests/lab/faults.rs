//! Seeded faults in stored entries. None of them is aimed at a provider or a type.

use serde_json::{Value, json};

use crate::common::stacks::Dice;
use crate::common::{parse, resources};

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    NumberAsText,
    FlagAsText,
    Wrapped,
    Unwrapped,
    ObjectAsText,
    TextAsObject,
    LostKey,
    Nulled,
    RenamedKey,
    KeyCase,
    ValueCase,
    LostIdOutput,
    WrongId,
    LaterSchema,
    LostSchema,
    Several,
}

pub const FAULTS: [Fault; 16] = [
    Fault::NumberAsText,
    Fault::LostKey,
    Fault::Wrapped,
    Fault::ValueCase,
    Fault::LaterSchema,
    Fault::FlagAsText,
    Fault::RenamedKey,
    Fault::Unwrapped,
    Fault::WrongId,
    Fault::ObjectAsText,
    Fault::Nulled,
    Fault::TextAsObject,
    Fault::KeyCase,
    Fault::LostIdOutput,
    Fault::LostSchema,
    Fault::Several,
];

/// One fault of a value in each cloud resource.
pub fn plant_in_every_resource(state: &mut Value, dice: &mut Dice) {
    let kinds = [
        Fault::NumberAsText,
        Fault::Wrapped,
        Fault::FlagAsText,
        Fault::RenamedKey,
        Fault::ValueCase,
        Fault::LostKey,
    ];
    let managed = resources(state)
        .iter_mut()
        .filter(|it| it.get("provider").is_some());
    for (at, resource) in managed.enumerate() {
        let mut in_turn = kinds.iter().cycle().skip(at).take(kinds.len());
        assert!(in_turn.any(|kind| !kind.plant(resource, dice).is_empty()));
    }
}

/// The JSON pointers of the outputs, three levels deep, that hold something and are no provider's or server's records.
pub fn places(resource: &Value) -> Vec<String> {
    let mut found = Vec::new();
    collect(&resource["outputs"], "/outputs", 0, &mut found);
    found
}

fn collect(value: &Value, pointer: &str, depth: usize, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(object) if !object.contains_key(SIGNATURE) => object
            .iter()
            .map(|(key, child)| (key.replace('/', "~1"), child))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(at, item)| (at.to_string(), item))
            .collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        if depth < 3 && !is_blank(child) && !key.starts_with("__") && key != "managedFields" {
            found.push(format!("{pointer}/{key}"));
            collect(child, &format!("{pointer}/{key}"), depth + 1, found);
        }
    }
}

pub fn is_blank(value: &Value) -> bool {
    let content = value["plaintext"].as_str().map_or(value.clone(), parse);
    [json!(null), json!(""), json!([]), json!({})].contains(&content)
}

fn id_output(resource: &Value) -> String {
    let kind = resource["type"]
        .as_str()
        .unwrap()
        .rsplit(':')
        .next()
        .unwrap();
    format!("{}{}Id", kind[..1].to_lowercase(), &kind[1..])
}

fn has_no_cloud(resource: &Value) -> bool {
    ["random:", "tls:"]
        .iter()
        .any(|package| resource["type"].as_str().unwrap().starts_with(package))
}

/// A password or a key that a provider made up exists only in the state, so no tool could bring it back.
fn exists_nowhere_else(resource: &Value, place: &str) -> bool {
    let is_text = resource
        .pointer(place)
        .is_some_and(|value| value.is_string() || value.get(SIGNATURE).is_some());
    has_no_cloud(resource)
        && is_text
        && resource
            .pointer(&place.replacen("/outputs", "/inputs", 1))
            .is_none()
}

impl Fault {
    /// Returns the places that it damaged; none if the resource has no place for it.
    pub fn plant(self, resource: &mut Value, dice: &mut Dice) -> Vec<String> {
        match self {
            Self::Several => (0..3)
                .flat_map(|_| FAULTS[dice.below(FAULTS.len() - 1)].plant(resource, dice))
                .collect(),
            Self::WrongId if has_no_cloud(resource) => Vec::new(),
            Self::WrongId => {
                resource["id"] = format!("{}0", resource["id"].as_str().unwrap()).into();
                vec!["/id".to_owned()]
            }
            Self::LostIdOutput => {
                let key = id_output(resource);
                Vec::from_iter(
                    resource["outputs"]
                        .as_object_mut()
                        .unwrap()
                        .shift_remove(&key)
                        .map(|_| format!("/outputs/{key}")),
                )
            }
            Self::LaterSchema
                if resource["type"]
                    .as_str()
                    .unwrap()
                    .starts_with("kubernetes:") =>
            {
                Vec::new()
            }
            Self::LaterSchema => {
                resource["outputs"]["__meta"] = r#"{"schema_version":"9"}"#.into();
                vec!["/outputs/__meta".to_owned()]
            }
            Self::LostSchema => Vec::from_iter(
                resource["outputs"]
                    .as_object_mut()
                    .unwrap()
                    .shift_remove("__meta")
                    .map(|_| "/outputs/__meta".to_owned()),
            ),
            _ => {
                let mut damaged: Vec<(String, Value)> = places(resource)
                    .into_iter()
                    .filter_map(|place| Some((place.clone(), self.at(resource, &place)?)))
                    .collect();
                if damaged.is_empty() {
                    return Vec::new();
                }
                let (place, changed) = damaged.swap_remove(dice.below(damaged.len()));
                *resource = changed;
                vec![place]
            }
        }
    }

    /// `resource` with this fault at `place`, if it fits there.
    fn at(self, resource: &Value, place: &str) -> Option<Value> {
        let value = resource.pointer(place)?;
        let destroys = matches!(self, Self::LostKey | Self::Nulled | Self::ValueCase);
        if destroys && exists_nowhere_else(resource, place) {
            return None;
        }
        let mut changed = resource.clone();
        let new = match (self, value) {
            (Self::NumberAsText, Value::Number(_)) | (Self::FlagAsText, Value::Bool(_)) => {
                value.to_string().into()
            }
            (Self::ObjectAsText, Value::Object(_)) if !value.to_string().contains(SIGNATURE) => {
                value.to_string().into()
            }
            (Self::TextAsObject, Value::String(text)) => {
                serde_json::from_str(text).ok().filter(Value::is_object)?
            }
            (Self::Wrapped, _) if !value.is_array() => json!([value]),
            (Self::Unwrapped, Value::Array(items)) if items.len() == 1 => items[0].clone(),
            (Self::Nulled, _) => Value::Null,
            (Self::ValueCase, Value::String(text)) if text.to_uppercase() != *text => {
                text.to_uppercase().into()
            }
            (Self::ValueCase, Value::String(text)) if text.to_lowercase() != *text => {
                text.to_lowercase().into()
            }
            (Self::LostKey | Self::RenamedKey | Self::KeyCase, _) => {
                let (holder, key) = place.rsplit_once('/')?;
                let holder = changed.pointer_mut(holder)?.as_object_mut()?;
                let moved = holder.shift_remove(key)?;
                if self != Self::LostKey {
                    holder.insert(
                        Some(self.respelled(key)).filter(|other| other != key)?,
                        moved,
                    );
                }
                return Some(changed);
            }
            _ => return None,
        };
        *changed.pointer_mut(place)? = new;
        Some(changed)
    }

    fn respelled(self, key: &str) -> String {
        if self == Self::KeyCase {
            return format!("{}{}", key[..1].to_uppercase(), &key[1..]);
        }
        key.chars()
            .map(|c| {
                if c.is_uppercase() {
                    format!("_{}", c.to_lowercase())
                } else {
                    c.to_string()
                }
            })
            .collect()
    }
}
