//! YAML as a tree of nodes that know their place, and errors that show it.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Location, Spanned};

use crate::error::{Error, Result};
use crate::json::{Json, Kind};
use crate::words::{did_you_mean, position};

/// The largest recipe file.
pub const MAX_RECIPE_BYTES: u64 = 1 << 20;
/// What the regular expressions of one run may take in memory, once they are compiled.
pub const MAX_PATTERN_BYTES: usize = 128 << 20;
/// The regex crate tells a pattern's size only by refusing it, so limits are tried from small to its own.
const PATTERN_SIZES: [usize; 6] = [16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20, 10 << 20];

/// A recipe's text, and what to call it in errors.
#[derive(Debug)]
struct Source {
    pub name: String,
    pub text: String,
    /// What each regular expression takes in memory, by its place.
    patterns: Mutex<HashMap<usize, usize>>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    source: Arc<Source>,
    place: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    /// A number as JSON spells it.
    Number(String),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// What serde hands over, before it is tied to its source.
enum Raw {
    Scalar(Value),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl Node {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let source = Arc::new(Source {
            name: name.to_owned(),
            text: text.to_owned(),
            patterns: Mutex::default(),
        });
        let options = serde_saphyr::options! {
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            allow_numeric_underscores: false,
            // A hash such as `5e123456` reads as an infinite number, and `tie` makes text of that.
            non_finite_float_policy: serde_saphyr::options::NonFiniteFloatPolicy::PassThrough,
            with_snippet: false,
        };
        match serde_saphyr::from_str_with_options::<Spanned<Raw>>(text, options) {
            Ok(raw) => Ok(Self::tie(raw, &source)),
            Err(error) => {
                let message = error
                    .without_snippet()
                    .render_with_formatter(&serde_saphyr::UserMessageFormatter);
                let cause = message
                    .rsplit_once(" at line ")
                    .map_or(message.as_str(), |(cause, _)| cause);
                let node = Self {
                    value: Value::Null,
                    place: error.location().map_or(0..0, |at| place_of_error(text, at)),
                    source,
                };
                Err(node.error(format!("it is not valid YAML: {cause}")).hint(
                    "Indent with spaces. Inside `{...}` or `[...]`, put quotes around a path that \
                     has brackets, braces or commas.",
                ))
            }
        }
    }

    fn tie(raw: Spanned<Raw>, source: &Arc<Source>) -> Self {
        let node = |value: Value, at: Location| Self {
            value,
            source: Arc::clone(source),
            place: place(at),
        };
        let written = source.text.get(place(raw.defined)).unwrap_or_default();
        let value = match raw.value {
            // Keep `1.10` and long integers as written. What JSON does not call a number is text.
            Raw::Scalar(Value::Number(_)) if !written.is_empty() => {
                match serde_json::from_str::<f64>(written) {
                    Ok(_) => Value::Number(written.to_owned()),
                    Err(_) => Value::Text(written.to_owned()),
                }
            }
            Raw::Scalar(value) => value,
            Raw::List(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| Self::tie(item, source))
                    .collect(),
            ),
            Raw::Map(pairs) => Value::Map(
                pairs
                    .into_iter()
                    .map(|(key, value)| {
                        (
                            node(Value::Text(key.value), key.defined),
                            Self::tie(value, source),
                        )
                    })
                    .collect(),
            ),
        };
        node(value, raw.defined)
    }

    /// An error that shows this node's line.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        let Source { name, text, .. } = &*self.source;
        let start = text.floor_char_boundary(self.place.start);
        let line_end = text[start..]
            .find(['\r', '\n'])
            .map_or(text.len(), |length| start + length);
        let end = text
            .floor_char_boundary(self.place.end)
            .clamp(start, line_end);
        let snippet = Snippet::source(text).annotation(AnnotationKind::Primary.span(start..end));
        let drawn = Renderer::plain()
            .term_width(100)
            .render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::recipe(format!("{name}, {}: {message}", position(text, start)))
            .with_details(drawn.lines())
    }

    /// A scalar's text. Numbers and booleans count, so that `1.10` or `true` needs no quotes.
    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) | Value::Number(text) => Ok(text),
            Value::Bool(value) => Ok(if *value { "true" } else { "false" }),
            _ => Err(self
                .error("expected text here")
                .hint("Put it in quotes if it starts with `[` or `{`.")),
        }
    }

    pub fn flag(&self) -> Result<bool> {
        match self.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self
                .error("expected `true` or `false` here")
                .hint("`yes` and `no` are plain text.")),
        }
    }

    /// Compiles `pattern`, which this node spells.
    pub fn regex(&self, pattern: &str) -> Result<regex::Regex> {
        let mut cause = String::new();
        for size in PATTERN_SIZES {
            match regex::RegexBuilder::new(pattern).size_limit(size).build() {
                Ok(compiled) => {
                    self.patterns().insert(self.place.start, size);
                    refuse_heavy_patterns(self.pattern_bytes())
                        .map_err(|error| self.error(error.message()).hint(error.all_hints()))?;
                    return Ok(compiled);
                }
                Err(error) => cause = error.to_string(),
            }
        }
        let cause = cause
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        Err(self
            .error(format!("this is not a valid regular expression: {cause}"))
            .hint("Put a backslash before a character that is meant literally."))
    }

    fn patterns(&self) -> std::sync::MutexGuard<'_, HashMap<usize, usize>> {
        self.source
            .patterns
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// What the regular expressions of this node's file take in memory.
    pub fn pattern_bytes(&self) -> usize {
        self.patterns().values().sum()
    }

    pub fn count(&self) -> Result<usize> {
        self.text()?.parse().map_err(|_| {
            self.error("expected a whole number here")
                .hint("Write it in digits.")
        })
    }

    /// The items at `key`: none if it is missing, and one if it is no list.
    pub fn items_at(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::one_or_many)
    }

    pub fn texts_at(&self, key: &str) -> Result<Vec<&str>> {
        self.items_at(key).iter().map(Self::text).collect()
    }

    /// The pairs at `key`; none if it is missing.
    pub fn pairs_at(&self, key: &str) -> Result<&[(Self, Self)]> {
        self.get(key).map_or(Ok(&[]), Self::pairs)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// A list's items, or this node alone.
    pub fn one_or_many(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// A map's pairs. Null is the empty map.
    pub fn pairs(&self) -> Result<&[(Self, Self)]> {
        match &self.value {
            Value::Map(pairs) => Ok(pairs),
            Value::Null => Ok(&[]),
            _ => Err(self
                .error("expected `key: value` pairs here")
                .hint("Write a key, a colon and a space before each value, as in `rename: NAME`.")),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Map(pairs) = &self.value else {
            return None;
        };
        pairs
            .iter()
            .find(|(name, _)| matches!(&name.value, Value::Text(name) if name == key))
            .map(|(_, value)| value)
    }

    pub fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| {
            self.error(format!("`{key}` is missing"))
                .hint(format!("Add `{key}: ...`."))
        })
    }

    /// The text at `key`, or `""`.
    pub fn text_at(&self, key: &str) -> Result<String> {
        Ok(self
            .get(key)
            .map(Self::text)
            .transpose()?
            .unwrap_or_default()
            .trim()
            .to_owned())
    }

    /// The flag at `key`, or false.
    pub fn flag_at(&self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), Self::flag)
    }

    /// This node's text, which must be one of `words`. `what` names them in the error.
    pub fn one_of<'w>(
        &self,
        what: &str,
        words: impl IntoIterator<Item = &'w str>,
    ) -> Result<&'w str> {
        let text = if matches!(self.value, Value::Null) {
            "null"
        } else {
            self.text()?
        };
        let words: Vec<&str> = words.into_iter().collect();
        match words.iter().find(|word| **word == text) {
            Some(word) => Ok(word),
            None => Err(self.unknown(what, text, words)),
        }
    }

    /// The error for a `word` that is none of `known`.
    pub fn unknown(&self, what: &str, word: &str, known: Vec<&str>) -> Error {
        let expected = format!("Expected one of: {}.", known.join(", "));
        self.error(format!("unknown {what} `{word}`"))
            .hint_if(did_you_mean(word, known))
            .hint(expected)
    }

    /// The node as JSON, with each string given by `string`.
    pub fn to_json(&self, string: &impl Fn(&Self, &str) -> Result<Json>) -> Result<Json> {
        Ok(match &self.value {
            Value::Null => Json::default(),
            Value::Bool(value) => (*value).into(),
            Value::Number(spelling) => Kind::Number(spelling.clone()).into(),
            Value::Text(text) => string(self, text)?,
            Value::List(items) => items
                .iter()
                .map(|item| item.to_json(string))
                .collect::<Result<Vec<_>>>()?
                .into(),
            Value::Map(pairs) => {
                let member = |(key, value): &'_ (Self, Self)| {
                    Ok((key.text()?.to_owned(), value.to_json(string)?))
                };
                let members = pairs.iter().map(member).collect::<Result<Vec<_>>>()?;
                Json::object(
                    members
                        .iter()
                        .map(|(key, value)| (key.as_str(), value.clone())),
                )
            }
        })
    }

    /// The node as JSON, with its strings as they are.
    pub fn to_plain_json(&self) -> Result<Json> {
        self.to_json(&|_, text| Ok(text.into()))
    }

    /// The file's path, or whatever else errors call the text.
    pub fn origin(&self) -> &str {
        &self.source.name
    }

    /// The text of the whole file or argument that the node is from.
    pub fn source_text(&self) -> &str {
        &self.source.text
    }
}

fn place(location: Location) -> Range<usize> {
    let size = |bytes: Option<u64>| {
        bytes
            .and_then(|bytes| usize::try_from(bytes).ok())
            .unwrap_or_default()
    };
    let start = size(location.span().byte_offset());
    start..start + size(location.span().byte_len())
}

/// An error of syntax has its place only in characters.
fn place_of_error(text: &str, location: Location) -> Range<usize> {
    if location.span().byte_offset().is_some() {
        return place(location);
    }
    let characters = usize::try_from(location.span().offset()).unwrap_or_default();
    let start = text
        .char_indices()
        .nth(characters)
        .map_or(text.len(), |(at, _)| at);
    start..start + 1
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<Raw, E> {
        self.visit_unit()
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Bool(value)))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(number.to_string())))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(number.to_string())))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(number.to_string())))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Text(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::Map)
    }
}

pub fn refuse_heavy_patterns(bytes: usize) -> Result<()> {
    if bytes <= MAX_PATTERN_BYTES {
        return Ok(());
    }
    let message = format!(
        "the regular expressions take more than {} MiB together, which is the limit",
        MAX_PATTERN_BYTES >> 20
    );
    Err(Error::recipe(message)
        .hint(r"`\w` and `\d` stand for all of Unicode; `[a-z0-9_]` is far smaller."))
}
