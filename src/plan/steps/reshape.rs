//! Property steps that make a new value from an old one.

use std::collections::{HashMap, HashSet};

use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::json::{Form, Json, JsonType, Kind, Object, Scope};
use crate::recipe::budget;
use crate::recipe::step::property::{IfEmpty, Reshape};
use crate::recipe::step::substitution::Substitution;
use crate::words::with_article;

pub enum Reshaped {
    Kept,
    Removed,
    /// A string's new text.
    Text(String),
    Value(Json),
}

/// `value` is revealed. A step leaves values of other types than its own alone.
pub fn apply(reshape: &Reshape, value: &Json) -> Result<Reshaped> {
    match reshape {
        Reshape::Uppercase => Ok(with_text(value, str::to_uppercase)),
        Reshape::Lowercase => Ok(with_text(value, str::to_lowercase)),
        Reshape::Replace(substitution) => replace(value, substitution),
        Reshape::Wrap { key } => Ok(wrap(value, key.as_deref())),
        Reshape::Unwrap => unwrap(value),
        Reshape::ListToMap { key, value: field } => match value.as_array() {
            Some(items) => keyed(items, key, field.as_deref()).map(Reshaped::Value),
            None => Ok(Reshaped::Kept),
        },
        Reshape::Split { on } => split(value, on),
        Reshape::Convert { to, if_empty } => match (value.as_str(), if_empty) {
            (Some(""), IfEmpty::Keep) => Ok(Reshaped::Kept),
            (Some(""), IfEmpty::Remove) => Ok(Reshaped::Removed),
            (Some(""), IfEmpty::Null) => Ok(Reshaped::Value(Json::default())),
            _ => convert(value, *to),
        },
        Reshape::MapToList { key, value: field } => match value.as_object() {
            Some(map) => listed(map, key, field.as_deref()).map(Reshaped::Value),
            None => Ok(Reshaped::Kept),
        },
    }
}

fn with_text(value: &Json, change: impl FnOnce(&str) -> String) -> Reshaped {
    let Some(old) = value.as_str() else {
        return Reshaped::Kept;
    };
    let new = change(old);
    if new == old {
        Reshaped::Kept
    } else {
        Reshaped::Text(new)
    }
}

fn replace(value: &Json, substitution: &Substitution) -> Result<Reshaped> {
    let Some(old) = value.as_str() else {
        return Ok(Reshaped::Kept);
    };
    let new = substitution.apply(old)?;
    Ok(if new == old {
        Reshaped::Kept
    } else if substitution.secret {
        Reshaped::Value(Json::secret(new.into(), Form::Best))
    } else {
        Reshaped::Text(new)
    })
}

fn wrap(value: &Json, key: Option<&str>) -> Reshaped {
    match (value.kind(), key) {
        (Kind::Null, _) | (Kind::Object(_), Some(_)) | (Kind::Array(_), None) => Reshaped::Kept,
        (_, Some(key)) => Reshaped::Value(Json::object([(key, value.clone())])),
        (_, None) => Reshaped::Value(vec![value.clone()].into()),
    }
}

fn unwrap(value: &Json) -> Result<Reshaped> {
    match value.as_array().map(Vec::as_slice) {
        None => Ok(Reshaped::Kept),
        Some([]) => Ok(Reshaped::Removed),
        Some([only]) => Ok(Reshaped::Value(only.clone())),
        Some(items) => {
            let message = format!(
                "`unwrap` would lose data: the list has {} items",
                items.len()
            );
            Err(Error::refused(message)
                .hint("Remove the surplus items first, or leave this resource out."))
        }
    }
}

fn split(value: &Json, separator: &str) -> Result<Reshaped> {
    let items: Vec<Json> = match value.as_str() {
        None => return Ok(Reshaped::Kept),
        Some("") => Vec::new(),
        Some(text) => {
            budget::add_values(text.matches(separator).count())?;
            text.split(separator).map(Json::from).collect()
        }
    };
    Ok(Reshaped::Value(items.into()))
}

/// The strings that `respell` takes its spelling from.
#[derive(Default)]
pub struct Spellings {
    exact: HashSet<String>,
    /// The first spelling of each, by its lower case.
    by_lower_case: HashMap<String, String>,
}

impl Spellings {
    /// Takes a string, or the strings of a list.
    pub fn learn(&mut self, model: &Json) {
        for text in model.items().iter().chain([model]).filter_map(Json::as_str) {
            self.exact.insert(text.to_owned());
            self.by_lower_case
                .entry(text.to_lowercase())
                .or_insert_with(|| text.to_owned());
        }
    }

    pub fn respell(&self, value: &Json) -> Reshaped {
        with_text(value, |old| {
            match self.by_lower_case.get(&old.to_lowercase()) {
                Some(spelling) if !self.exact.contains(old) => spelling.clone(),
                _ => old.to_owned(),
            }
        })
    }
}

fn keyed(items: &[Json], key: &str, field: Option<&str>) -> Result<Json> {
    let refuse = |at: usize, fault: &str| {
        Error::refused(format!("`list-to-map` would lose data: item {at} {fault}"))
            .hint("Correct or remove that item first.")
    };
    let mut map = Object::default();
    let mut secrecy = None;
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
    Ok(match secrecy {
        Some(form) => Json::secret(map, form),
        None => map,
    })
}

fn listed(map: &Object, key: &str, field: Option<&str>) -> Result<Json> {
    let mut items = Vec::new();
    let mut secrecy = None;
    for (name, value) in map
        .entries()
        .filter(|(name, _)| !Facts::is_list_of_defaults(name))
    {
        // A secret's place changes, so that only the whole list can keep it secret.
        secrecy = secrecy.or(value
            .as_secret()
            .filter(|_| field.is_none())
            .map(|secret| secret.form));
        let mut item = Json::object([(key, name.into())]);
        match (field, value.revealed().map(Json::as_object)) {
            (Some(field), _) => item.insert(field, value.clone()),
            (None, Ok(Some(fields))) if fields.get(key).is_none() => {
                for (name, value) in fields.entries() {
                    item.insert(name, value.clone());
                }
            }
            (None, Err(closed)) => return Err(closed.into()),
            (None, Ok(_)) => {
                let message = format!(
                    "`map-to-list` would lose data: a value is no object, or has a `{key}` of its \
                     own"
                );
                return Err(
                    Error::refused(message).hint("Name a field for the values with `value`.")
                );
            }
        }
        items.push(item);
    }
    Ok(match secrecy {
        Some(form) => Json::secret(items.into(), form),
        None => items.into(),
    })
}

fn convert(value: &Json, to: JsonType) -> Result<Reshaped> {
    let from = value.json_type();
    if from == to
        || !matches!(
            from,
            JsonType::String | JsonType::Number | JsonType::Boolean
        )
    {
        return Ok(Reshaped::Kept);
    }
    if to == JsonType::String {
        return Ok(Reshaped::Value(value.compact().into()));
    }
    match value
        .as_str()
        .map(|text| Json::parse(text, Scope::default()))
    {
        Some(Ok(parsed)) if parsed.json_type() == to => Ok(Reshaped::Value(parsed)),
        _ => {
            let message = format!(
                "the {} does not spell {}",
                from.name(),
                with_article(to.name())
            );
            Err(Error::refused(message).hint(
                "Leave this resource out, or use `set`. For an empty string, add `empty: remove`.",
            ))
        }
    }
}
