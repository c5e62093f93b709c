//! JSONPath over a tree. jsonpath-rust only selects; its results become paths of our own.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Mutex;

use jsonpath_rust::parser::model::{JpQuery, Segment as Hop, Selector};
use jsonpath_rust::query::JsonPathEvalContext;
use jsonpath_rust::query::queryable::Queryable;

use super::{needed, validate};
use crate::error::Result;
use crate::json::path::{PropertyPath, Segment};
use crate::json::{Json, SecretError};
use crate::recipe::budget;
use crate::recipe::params::Bindings;
use crate::recipe::yaml::Node;

/// A query that spells out more paths than this only selects what is there.
const MOST_FIXED: usize = 1024;

#[derive(Debug)]
pub struct Query {
    /// As the author wrote it.
    pub text: String,
    parsed: JpQuery,
    /// Keys without which a condition cannot hold.
    needed_keys: Vec<String>,
    /// Keeps the query's regular expressions compiled.
    context: Mutex<JsonPathEvalContext>,
}

impl Query {
    pub fn path(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let text = node.text()?.trim();
        if !text.starts_with('$') {
            return Err(node
                .error("a path starts with `$`, which is the resource")
                .hint(format!("Write `$.{text}`.")));
        }
        Self::compile(node, text, text, bindings)
    }

    /// A filter to try on one value with [`Query::holds`].
    pub fn condition(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let text = node.text()?.trim();
        let query = Self::compile(node, text, &format!("$[?{text}]"), bindings)?;
        match query.parsed.segments.as_slice() {
            [Hop::Selector(Selector::Filter(filter))] => Ok(Self {
                needed_keys: needed::keys(filter),
                ..query
            }),
            _ => Err(node
                .error("this is not one filter")
                .hint("Write one such as `@.inputs.size > 3`.")),
        }
    }

    fn compile(node: &Node, text: &str, whole: &str, bindings: &Bindings<'_>) -> Result<Self> {
        let parsed = validate::parse(node, whole, text != whole, bindings)?;
        Ok(Self {
            text: text.to_owned(),
            parsed,
            needed_keys: Vec::new(),
            context: Mutex::new(JsonPathEvalContext::with_regex_cache()),
        })
    }

    fn run<'j>(&self, query: &JpQuery, root: &'j Json) -> Vec<(&'j Json, String)> {
        if !budget::visit(1) {
            return Vec::new();
        }
        let mut context = self
            .context
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        let found = query
            .execute_with_context(root, &mut context)
            .unwrap_or_default();
        found
            .into_iter()
            .map(|found| (found.val, found.path))
            .collect()
    }

    /// Whether a condition is sure not to hold for the JSON in `text`, which has no secret.
    pub fn rules_out(&self, text: &str) -> bool {
        needed::lacks_one(text, &self.needed_keys)
    }

    /// Whether a condition holds for `value`, which is handed back with what was parsed or opened.
    pub fn holds(&self, value: &mut Json) -> bool {
        let mut list = Json::list_of(std::mem::take(value));
        let holds = !self.run(&self.parsed, &list).is_empty();
        *value = list.array_mut().and_then(Vec::pop).unwrap_or_default();
        holds
    }

    /// The paths that the query selects, each once. It is an error to pass through a secret that
    /// stays closed, except in a `..` search or a filter's own tests.
    pub fn select(&self, root: &Json) -> Result<Vec<PropertyPath>, (PropertyPath, SecretError)> {
        let hops = &self.parsed.segments;
        let before_search = hops
            .iter()
            .position(|hop| matches!(hop, Hop::Descendant(_)))
            .map_or(hops.len(), |at| at + 1);
        for length in 0..before_search {
            for (node, path) in self.run(
                &JpQuery {
                    segments: hops[..length].to_vec(),
                },
                root,
            ) {
                node.revealed()
                    .map_err(|closed| (own_path(&path), closed))?;
            }
        }
        let mut seen = HashSet::new();
        let found = self
            .run(&self.parsed, root)
            .into_iter()
            .filter(|(_, path)| seen.insert(path.clone()));
        Ok(found.map(|(_, path)| own_path(&path)).collect())
    }

    /// The paths that the query spells out, if it has no wildcard, filter or search.
    pub fn fixed_paths(&self) -> Option<Vec<PropertyPath>> {
        let mut paths = vec![PropertyPath::default()];
        for hop in &self.parsed.segments {
            let selectors = selectors(hop);
            if selectors.is_empty() || paths.len() * selectors.len() > MOST_FIXED {
                return None;
            }
            let mut longer = Vec::new();
            for path in &paths {
                for selector in selectors {
                    longer.push(match selector {
                        Selector::Name(key) => path.key(key),
                        Selector::Index(index) => path.index(usize::try_from(*index).ok()?),
                        _ => return None,
                    });
                }
            }
            paths = longer;
        }
        Some(paths)
    }

    /// Whether it has a `..`, and so takes whatever it comes across.
    pub fn is_search(&self) -> bool {
        self.parsed
            .segments
            .iter()
            .any(|hop| matches!(hop, Hop::Descendant(_)))
    }

    /// The keys that the query starts with, where it names them.
    pub fn first_keys(&self) -> Vec<&str> {
        let first = self
            .parsed
            .segments
            .first()
            .map_or(&[][..], selectors)
            .iter();
        first
            .filter_map(|selector| {
                if let Selector::Name(key) = selector {
                    Some(key.as_str())
                } else {
                    None
                }
            })
            .collect()
    }
}

fn selectors(hop: &Hop) -> &[Selector] {
    match hop {
        Hop::Selector(selector) => std::slice::from_ref(selector),
        Hop::Selectors(selectors) => selectors,
        Hop::Descendant(_) => &[],
    }
}

/// Reads a normalized path, such as `$['a'][0]`.
fn own_path(normalized: &str) -> PropertyPath {
    let mut segments = Vec::new();
    let mut chars = normalized.chars();
    while chars.any(|c| c == '[') {
        if let Some(quoted) = chars.as_str().strip_prefix('\'') {
            chars = quoted.chars();
            segments.push(Segment::Key(quoted_key(&mut chars)));
        } else {
            let digits: String = chars.by_ref().take_while(|c| *c != ']').collect();
            segments.extend(digits.parse().map(Segment::Index));
        }
    }
    PropertyPath(segments)
}

/// Takes a key up to its closing quote.
fn quoted_key(chars: &mut std::str::Chars<'_>) -> String {
    let mut key = String::new();
    loop {
        match chars.next() {
            None | Some('\'') => return key,
            Some('\\') => key.extend(escaped(chars)),
            Some(c) => key.push(c),
        }
    }
}

/// Takes what follows a backslash.
fn escaped(chars: &mut std::str::Chars<'_>) -> Option<char> {
    match chars.next()? {
        'b' => Some('\u{8}'),
        'f' => Some('\u{c}'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'u' => char::from_u32(u32::from_str_radix(&chars.take(4).collect::<String>(), 16).ok()?),
        other => Some(other),
    }
}

impl Queryable for Json {
    fn get(&self, key: &str) -> Option<&Self> {
        Json::get(self, key).filter(|_| budget::visit(1))
    }

    fn as_array(&self) -> Option<&Vec<Self>> {
        Json::as_array(self).filter(|items| budget::visit(1 + items.len()))
    }

    fn as_object(&self) -> Option<Vec<(&str, &Self)>> {
        Json::as_object(self)
            .filter(|object| budget::visit(1 + object.len()))
            .map(|object| object.entries().collect())
    }

    fn as_str(&self) -> Option<&str> {
        Json::as_str(self)
    }

    fn as_i64(&self) -> Option<i64> {
        self.as_number()?.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.as_number()?.parse().ok()
    }

    fn as_bool(&self) -> Option<bool> {
        Json::as_bool(self)
    }

    fn null() -> Self {
        Self::default()
    }

    fn extension_custom(name: &str, args: Vec<Cow<'_, Self>>) -> Self {
        match (name, args.as_slice()) {
            (validate::EXPOSED, values) => values.iter().any(|value| is_exposed(value)),
            (validate::IS, [values @ .., wanted]) => {
                values.iter().any(|value| match Json::as_str(wanted) {
                    Some("secret") => value.as_secret().is_some(),
                    Some("closed") => value.revealed().is_err(),
                    wanted => wanted == Some(value.type_name()),
                })
            }
            _ => false,
        }
        .into()
    }
}

/// Whether any non-empty string in `value` stands outside every secret.
fn is_exposed(value: &Json) -> bool {
    value.as_secret().is_none()
        && (Json::as_str(value).is_some_and(|text| !text.is_empty())
            || value.items().iter().any(is_exposed)
            || value
                .members()
                .iter()
                .any(|member| is_exposed(&member.value)))
}
