//! The type that a value should have, and the conversions to it that lose nothing.

use std::collections::BTreeMap;

use crate::json::path::PropertyPath;
use crate::json::{Json, Kind, Scope};

/// A schema's types may hold themselves.
const DEEPEST: usize = 6;
/// Of one value, this many parts are converted without knowing their types.
const MOST_PARTS: usize = 40;

#[derive(Clone, Debug, Default)]
pub enum ValueShape {
    #[default]
    Any,
    Text,
    Number,
    Flag,
    List(Box<ValueShape>),
    Map(Box<ValueShape>),
    /// An object whose keys a schema names.
    Record(BTreeMap<String, ValueShape>),
    /// An object like one that was seen, whose keys may be anybody's.
    Like(BTreeMap<String, ValueShape>),
}

impl ValueShape {
    pub fn like(example: &Json) -> Self {
        match example.view() {
            Kind::Null | Kind::Secret(_) => Self::Any,
            Kind::Bool(_) => Self::Flag,
            Kind::Number(_) => Self::Number,
            Kind::String(_) => Self::Text,
            Kind::Array(items) => {
                Self::List(Box::new(items.first().map(Self::like).unwrap_or_default()))
            }
            Kind::Object(_) if example.signature().is_some() => Self::Any,
            Kind::Object(object) => Self::Like(
                object
                    .entries()
                    .map(|(key, value)| (key.to_owned(), Self::like(value)))
                    .collect(),
            ),
        }
    }

    /// The outputs of the type `token`, by a package's schema.
    pub fn of_outputs(schema: &Json, token: &str) -> Option<Self> {
        let resource = schema.get("resources")?.get(token)?;
        let mut shape = Self::of_properties(schema, resource, 0);
        // A schema leaves out the id, which many providers repeat among the outputs.
        if let Self::Record(members) = &mut shape {
            members.entry("id".to_owned()).or_insert(Self::Text);
        }
        Some(shape)
    }

    fn of_properties(schema: &Json, holder: &Json, depth: usize) -> Self {
        let properties = holder.get("properties").map_or(&[][..], Json::members);
        Self::Record(
            properties
                .iter()
                .map(|it| (it.key.clone(), Self::of_type(schema, &it.value, depth + 1)))
                .collect(),
        )
    }

    fn of_type(schema: &Json, spec: &Json, depth: usize) -> Self {
        if depth > DEEPEST || spec.get("oneOf").is_some() {
            return Self::Any;
        }
        if let Some(reference) = spec.get("$ref").and_then(Json::as_str) {
            let token = reference.trim_start_matches("#/types/").replace("%2F", "/");
            return match schema.get("types").and_then(|types| types.get(&token)) {
                Some(named) if named.get("properties").is_some() => {
                    Self::of_properties(schema, named, depth)
                }
                _ => Self::Any,
            };
        }
        let inner = |key: &str| {
            Box::new(
                spec.get(key)
                    .map(|it| Self::of_type(schema, it, depth + 1))
                    .unwrap_or_default(),
            )
        };
        match spec.text("type") {
            "string" => Self::Text,
            "number" | "integer" => Self::Number,
            "boolean" => Self::Flag,
            "array" => Self::List(inner("items")),
            "object" => Self::Map(inner("additionalProperties")),
            _ => Self::Any,
        }
    }

    pub fn member(&self, key: &str) -> &Self {
        match self {
            Self::Record(members) | Self::Like(members) => members.get(key).unwrap_or(&Self::Any),
            Self::Map(member) => member,
            _ => &Self::Any,
        }
    }

    /// `value` as near to this shape as it can come. A secret stays one.
    pub fn fit(&self, value: &Json) -> Json {
        let Ok(content) = value.revealed() else {
            return value.clone();
        };
        with_content(value, self.fit_content(content))
    }

    fn fit_content(&self, value: &Json) -> Json {
        let is_scalar = matches!(self, Self::Text | Self::Number | Self::Flag);
        match (self, value.kind()) {
            (Self::Any, _) | (_, Kind::Null) => value.clone(),
            _ if value.signature().is_some() => value.clone(),
            (Self::List(item), Kind::Array(items)) => match items.as_slice() {
                [only]
                    if only.as_array().is_some()
                        && !matches!(**item, Self::List(_) | Self::Any) =>
                {
                    self.fit(only)
                }
                _ => items
                    .iter()
                    .map(|it| item.fit(it))
                    .collect::<Vec<_>>()
                    .into(),
            },
            (_, Kind::Array(items)) if let [only] = items.as_slice() => self.fit(only),
            (_, Kind::String(text)) if !is_scalar && let Some(parsed) = container_in(text) => {
                self.fit(&parsed)
            }
            (Self::Text, Kind::String(_)) => value.clone(),
            _ if value.is_empty() && !self.is_of_kind(value) => Json::default(),
            (Self::List(item), _) => vec![item.fit(value)].into(),
            (_, Kind::Object(object))
                if is_scalar
                    && let [only] = &object[..]
                    && is_plain(&only.value) =>
            {
                self.fit(&only.value)
            }
            (Self::Text, _) if !value.holds_secret() => value.compact().into(),
            (Self::Number | Self::Flag, Kind::String(text)) => {
                let parsed = Json::parse(text.as_str(), Scope::default()).ok();
                parsed
                    .filter(|it| self.is_of_kind(it) && is_exact(it, text))
                    .unwrap_or_else(|| value.clone())
            }
            (Self::Map(_) | Self::Record(_) | Self::Like(_), Kind::Object(_)) => {
                self.fit_members(value)
            }
            _ => value.clone(),
        }
    }

    fn is_of_kind(&self, value: &Json) -> bool {
        matches!(
            (self, value.kind()),
            (Self::Number, Kind::Number(_))
                | (Self::Flag, Kind::Bool(_))
                | (
                    Self::Map(_) | Self::Record(_) | Self::Like(_),
                    Kind::Object(_)
                )
        )
    }

    fn fit_members(&self, object: &Json) -> Json {
        let mut fitted = Json::object([]);
        for member in object.members() {
            let key = self
                .proper_key(object, &member.key)
                .filter(|key| fitted.get(key).is_none())
                .unwrap_or(&member.key);
            fitted.insert(key, self.member(key).fit(&member.value));
        }
        fitted
    }

    /// The one key of a record that `object` lacks and that `key`, which the record does not know, may be a spelling of.
    fn proper_key(&self, object: &Json, key: &str) -> Option<&str> {
        let Self::Record(members) = self else {
            return None;
        };
        if members.contains_key(key) || key.starts_with("__") {
            return None;
        }
        let lacking = || {
            members
                .keys()
                .map(String::as_str)
                .filter(|known| object.get(known).is_none())
        };
        let mut within =
            lacking().filter(|known| known.len() > 3 && folded(key).contains(&folded(known)));
        lacking()
            .find(|known| is_respelling(key, known))
            .or_else(|| within.next().filter(|_| within.next().is_none()))
    }
}

/// `content` in the place of `value`, which keeps its text if nothing differs, and stays a secret if it is one.
pub fn with_content(value: &Json, content: Json) -> Json {
    let mut changed = value.clone();
    if !value.revealed().is_ok_and(|old| old.same(&content)) {
        changed.replace_content(content);
    }
    changed
}

fn is_plain(value: &Json) -> bool {
    matches!(
        value.view(),
        Kind::Bool(_) | Kind::Number(_) | Kind::String(_)
    )
}

/// A number reaches the provider as a float, which would round a long one.
fn is_exact(parsed: &Json, text: &str) -> bool {
    parsed.as_bool().is_some()
        || text
            .parse::<f64>()
            .is_ok_and(|number| number.to_string() == text)
}

fn container_in(text: &str) -> Option<Json> {
    text.starts_with(['{', '['])
        .then(|| Json::parse(text, Scope::default()).ok())?
}

fn folded(key: &str) -> String {
    key.to_lowercase().replace(['_', '-'], "")
}

/// Whether two keys differ only in case, in separators or in number.
pub fn is_respelling(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(folded);
    one.trim_end_matches('s') == other.trim_end_matches('s')
}

/// Each value that differs from `value` by one conversion of one of its parts, the outermost first.
pub fn conversions(value: &Json) -> Vec<Json> {
    let mut places = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |path, part| {
        if places.last() != Some(path) {
            places.push(path.clone());
        }
        part.signature().is_none()
    });
    places.sort_by_key(|path| path.len());
    let shapes = [
        ValueShape::Map(Box::default()),
        ValueShape::Number,
        ValueShape::Flag,
        ValueShape::Text,
        ValueShape::List(Box::default()),
    ];
    let mut found: Vec<Json> = Vec::new();
    for path in places.iter().take(MOST_PARTS) {
        let Some(part) = value.at(path) else { continue };
        let unwrapped = match part.items() {
            [only] => Some(with_content(part, only.clone())),
            _ => None,
        };
        for converted in unwrapped
            .into_iter()
            .chain(shapes.iter().map(|shape| shape.fit(part)))
        {
            let mut whole = value.clone();
            if let Some(place) = whole.at_mut(path) {
                *place = converted;
            }
            if whole != *value && !found.contains(&whole) {
                found.push(whole);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Form;

    fn parsed(text: &str) -> Json {
        Json::parse(text, Scope::default()).unwrap()
    }

    #[test]
    fn a_value_is_converted_only_where_nothing_is_lost() {
        for (example, value, fitted) in [
            ("1", r#""7""#, "7"),
            ("1", r#""007""#, r#""007""#),
            (
                "1",
                r#""12345678901234567890123""#,
                r#""12345678901234567890123""#,
            ),
            ("1", r#"["7"]"#, "7"),
            ("1", "[7,8]", "[7,8]"),
            ("true", r#""false""#, "false"),
            ("true", r#""no""#, r#""no""#),
            (r#""a""#, "7", r#""7""#),
            (r#""a""#, r#"{"value":"b"}"#, r#""b""#),
            (r#""a""#, r#"{"k":[1]}"#, r#""{\"k\":[1]}""#),
            ("[1]", r#""7""#, "[7]"),
            ("[1]", "[[7,8]]", "[7,8]"),
            (r#"{"a":1}"#, r#""{\"a\":\"2\"}""#, r#"{"a":2}"#),
            (r#"{"Name":"a"}"#, r#"{"name":"a"}"#, r#"{"name":"a"}"#),
        ] {
            assert_eq!(
                ValueShape::like(&parsed(example))
                    .fit(&parsed(value))
                    .compact(),
                fitted,
                "{value}"
            );
        }
    }

    #[test]
    fn no_conversion_of_a_secret_is_plain() {
        let secret = Json::secret("7".into(), Form::Best);
        for value in [
            secret.clone(),
            vec![secret.clone()].into(),
            Json::object([("a", secret.clone()), ("b", secret)]),
        ] {
            let converted = conversions(&value);
            assert!(!converted.is_empty() && converted.iter().all(Json::holds_secret));
        }
    }
}
