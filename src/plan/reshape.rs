//! Property steps that make a new value from an old one.

use crate::error::{Error, Result};
use crate::recipe::step::Action;
use crate::state::json::{Form, Json, Kind, Object, Scope};

pub enum Reshaped {
    Kept,
    Removed,
    /// A string's new text.
    Text(String),
    Value(Json),
}

/// `value` is revealed. `models` are the values that `respell` takes its spelling from.
pub fn apply(action: &Action, value: &Json, models: &[Json]) -> Result<Reshaped> {
    let text = |old: &str, new: String| {
        if new == old {
            Reshaped::Kept
        } else {
            Reshaped::Text(new)
        }
    };
    Ok(match (action, value.kind()) {
        (Action::Uppercase, Kind::String(old)) => text(old, old.to_uppercase()),
        (Action::Lowercase, Kind::String(old)) => text(old, old.to_lowercase()),
        (Action::Respell { .. }, Kind::String(old)) => text(old, respelled(old, models).to_owned()),
        (Action::Replace(substitution), Kind::String(old)) => {
            match text(old, substitution.apply(old)) {
                Reshaped::Text(new) if substitution.secret => {
                    Reshaped::Value(Json::secret(new.into(), Form::Best))
                }
                reshaped => reshaped,
            }
        }
        (Action::Wrap { .. }, Kind::Object(_) | Kind::Null) => Reshaped::Kept,
        (Action::Wrap { key }, _) => Reshaped::Value(Json::object([(key.as_str(), value.clone())])),
        (Action::Unwrap, Kind::Array(items)) => match items.as_slice() {
            [] => Reshaped::Removed,
            [only] => Reshaped::Value(only.clone()),
            _ => {
                return Err(Error::refused(format!(
                    "`unwrap` would lose data: the list has {} items",
                    items.len()
                ))
                .hint("Remove the surplus items first, or leave this resource out."));
            }
        },
        (Action::ListToMap { key, value }, Kind::Array(items)) => {
            Reshaped::Value(keyed(items, key, value.as_deref())?)
        }
        (Action::Split { on }, Kind::String(old)) => Reshaped::Value(
            old.split(on.as_str())
                .filter(|_| !old.is_empty())
                .map(Json::from)
                .collect::<Vec<_>>()
                .into(),
        ),
        (Action::Convert { to }, Kind::String(_) | Kind::Number(_) | Kind::Bool(_))
            if value.type_name() != to =>
        {
            Reshaped::Value(converted(value, to)?)
        }
        _ => Reshaped::Kept,
    })
}

fn respelled<'a>(old: &'a str, models: &'a [Json]) -> &'a str {
    let spellings = || {
        models
            .iter()
            .flat_map(|model| model.items().iter().chain([model]))
            .filter_map(Json::as_str)
    };
    let lower = old.to_lowercase();
    spellings()
        .find(|model| *model == old)
        .or_else(|| spellings().find(|model| model.to_lowercase() == lower))
        .unwrap_or(old)
}

fn keyed(items: &[Json], key: &str, field: Option<&str>) -> Result<Json> {
    let refuse = |at: usize, fault: &str| {
        Error::refused(format!("`list-to-map` would lose data: item {at} {fault}"))
            .hint("Correct or remove that item first.")
    };
    let (mut map, mut secrecy) = (Object::default(), None);
    for (at, item) in items.iter().enumerate() {
        let name = item
            .revealed()?
            .get(key)
            .ok_or_else(|| refuse(at, &format!("has no `{key}`")))?;
        // A key cannot be a secret, so the whole map becomes one.
        secrecy = secrecy.or(item
            .as_secret()
            .or(name.as_secret())
            .map(|secret| secret.form));
        let name = name.revealed()?;
        let name = name
            .as_str()
            .or(name.as_number())
            .ok_or_else(|| refuse(at, &format!("has a `{key}` that is not a string")))?;
        if map.get(name).is_some() {
            return Err(refuse(
                at,
                &format!("has the same `{key}` as an earlier one"),
            ));
        }
        let rest = item
            .as_object()
            .into_iter()
            .flat_map(Object::entries)
            .filter(|(other, _)| *other != key);
        let value = match field {
            Some(field) => item
                .get(field)
                .cloned()
                .ok_or_else(|| refuse(at, &format!("has no `{field}`")))?,
            None => Json::object(rest.map(|(key, value)| (key, value.clone()))),
        };
        map.insert(name, value);
    }
    let map = Json::from(Kind::Object(map));
    Ok(secrecy.into_iter().fold(map, Json::secret))
}

fn converted(value: &Json, to: &str) -> Result<Json> {
    if to == "string" {
        return Ok(value.compact().into());
    }
    let parsed = value
        .as_str()
        .and_then(|text| Json::parse(text, Scope::default()).ok());
    parsed
        .filter(|parsed| parsed.type_name() == to)
        .ok_or_else(|| {
            Error::refused(format!("the {} does not spell a {to}", value.type_name()))
                .hint("Leave this resource out, or use `set`.")
        })
}
