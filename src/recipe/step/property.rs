//! The steps that change values. `plan/property.rs` runs an `Action`, and `plan/reshape.rs` a `Reshape`.

use super::definition::{Argument, Definition, ONLY, name_and_argument};
use super::substitution::{PATTERN, Substitution, WITH};
use crate::error::Result;
use crate::json::special::is_marker;
use crate::json::{Json, JsonType};
use crate::recipe::keys::ValueKind::{Data, Flag, Keys, Steps, Text, Texts, Word};
use crate::recipe::keys::{JSON_TYPES, Key, may, must};
use crate::recipe::params::{Bindings, ParamValue};
use crate::recipe::query::Query;
use crate::recipe::yaml::Node;

#[derive(Debug)]
pub struct PropertyStep {
    pub name: &'static str,
    pub paths: Vec<Query>,
    /// The types to act on; all, if empty.
    pub only: Vec<JsonType>,
    pub action: Action,
}

/// What a property step does at each value that its paths select.
#[derive(Debug)]
pub enum Action {
    Remove,
    Set {
        value: Json,
        /// Also over a secret that cannot be opened.
        unopened: bool,
    },
    Join(Vec<JoinPart>),
    ReplaceText {
        from: ParamValue,
        to: ParamValue,
    },
    Copy {
        to: Query,
    },
    Move {
        to: Query,
    },
    Respell {
        like: Option<Query>,
        spellings: Json,
    },
    Reshape(Reshape),
    Each(Vec<PropertyStep>),
    InsideJson(Vec<PropertyStep>),
    MarkSecret,
}

/// A piece of the text that `join` makes.
#[derive(Debug)]
pub enum JoinPart {
    Text(ParamValue),
    At(Query),
}

/// What `convert` does with `""`, which spells no number or boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfEmpty {
    Refuse,
    Keep,
    Remove,
    Null,
}

/// An action that makes a new value from the old one alone.
#[derive(Debug)]
pub enum Reshape {
    Uppercase,
    Lowercase,
    Replace(Substitution),
    Wrap { key: Option<String> },
    Unwrap,
    ListToMap { key: String, value: Option<String> },
    Split { on: String },
    Convert { to: JsonType, if_empty: IfEmpty },
    MapToList { key: String, value: Option<String> },
}

const PATH: Key = must("path", Text, "A JSONPath, with $ as the resource");
const FROM_TO: &[Key] = &[
    must("from", Text, "The value to take"),
    must("to", Text, "Where to put it"),
];
const NESTED: &[Key] = &[PATH, must("steps", Steps, "The steps to run there")];

/// A step's paths are its `path`, its `from`, or else its whole argument.
pub const PROPERTY_STEPS: &[Definition<Action>] = &[
    Definition {
        name: "remove",
        doc: "Delete keys or list items",
        takes: Texts,
        compile: |_| Ok(Action::Remove),
    },
    Definition {
        name: "set",
        doc: "Set a value; a path with no wildcard creates what is missing",
        takes: Keys(&[
            PATH,
            must("value", Data, "Any JSON value"),
            may(
                "unopened",
                Flag,
                "Also set over a secret that cannot be opened",
            ),
        ]),
        compile: |argument| {
            let value = storable(&argument.at("value")?)?;
            Ok(Action::Set {
                value,
                unopened: argument.flag("unopened")?,
            })
        },
    },
    Definition {
        name: "join",
        doc: "Set a string that is built from texts and other values",
        takes: Keys(&[
            PATH,
            must(
                "parts",
                Texts,
                "Texts; one that starts with `$.` or `$[` is a path",
            ),
        ]),
        compile: |argument| {
            let parts = argument
                .node
                .items_at("parts")
                .iter()
                .map(|node| JoinPart::compile(node, argument.bindings));
            Ok(Action::Join(parts.collect::<Result<_>>()?))
        },
    },
    Definition {
        name: "copy",
        doc: "Copy a value, if it is there",
        takes: Keys(FROM_TO),
        compile: |argument| {
            let to = argument.at("to")?.query()?;
            Ok(Action::Copy { to })
        },
    },
    Definition {
        name: "move",
        doc: "Move a value, if it is there",
        takes: Keys(FROM_TO),
        compile: |argument| {
            let to = argument.at("to")?.query()?;
            Ok(Action::Move { to })
        },
    },
    Definition {
        name: "uppercase",
        doc: "Upper-case strings",
        takes: Texts,
        compile: |_| Ok(Action::Reshape(Reshape::Uppercase)),
    },
    Definition {
        name: "lowercase",
        doc: "Lower-case strings",
        takes: Texts,
        compile: |_| Ok(Action::Reshape(Reshape::Lowercase)),
    },
    Definition {
        name: "respell",
        doc: "Take the spelling of a string that is equal but for case",
        takes: Keys(&[
            PATH,
            may("like", Text, "A path to the strings whose spelling to take"),
            may("as", Data, "Those strings themselves"),
        ]),
        compile: |argument| {
            if argument.node.get("as").is_some() {
                return Ok(Action::Respell {
                    like: None,
                    spellings: storable(&argument.at("as")?)?,
                });
            }
            Ok(Action::Respell {
                like: Some(argument.at("like")?.query()?),
                spellings: Json::default(),
            })
        },
    },
    Definition {
        name: "replace",
        doc: "Replace a regular expression in strings",
        takes: Keys(&[PATH, PATTERN, WITH]),
        compile: |argument| {
            let substitution = Substitution::compile(argument)?;
            Ok(Action::Reshape(Reshape::Replace(substitution)))
        },
    },
    Definition {
        name: "replace-text",
        doc: "Replace a literal text in every string and key at or below a path",
        takes: Keys(&[
            PATH,
            must("old", Text, "The text"),
            must("new", Text, "What takes its place"),
        ]),
        compile: |argument| {
            let given = |key: &str| {
                let node = argument.node.require(key)?;
                argument
                    .bindings
                    .fill(node, node.text()?, str::to_owned, |_| false)
            };
            let from = given("old")?;
            if from.text.is_empty() {
                return Err(argument
                    .node
                    .error("the text to replace is empty")
                    .hint("Give a text."));
            }
            Ok(Action::ReplaceText {
                from,
                to: given("new")?,
            })
        },
    },
    Definition {
        name: "wrap",
        doc: "Put a value into an object or a list, unless it is one",
        takes: Keys(&[
            PATH,
            may(
                "key",
                Text,
                "The new object's key; without one, the value goes into a list",
            ),
        ]),
        compile: |argument| {
            let key = argument.optional_text("key")?;
            Ok(Action::Reshape(Reshape::Wrap { key }))
        },
    },
    Definition {
        name: "unwrap",
        doc: "Turn a list of one into its item, and remove an empty list",
        takes: Texts,
        compile: |_| Ok(Action::Reshape(Reshape::Unwrap)),
    },
    Definition {
        name: "list-to-map",
        doc: "Turn a list of objects into a map",
        takes: Keys(&[
            PATH,
            must("key", Text, "The field that names each item"),
            may("value", Text, "The one field to keep"),
        ]),
        compile: |argument| {
            let key = argument.at("key")?.text()?;
            let value = argument.optional_text("value")?;
            Ok(Action::Reshape(Reshape::ListToMap { key, value }))
        },
    },
    Definition {
        name: "map-to-list",
        doc: "Turn a map into a list of objects",
        takes: Keys(&[
            PATH,
            must("key", Text, "The field that takes each key"),
            may(
                "value",
                Text,
                "The field that takes each value; without it, the values are objects",
            ),
        ]),
        compile: |argument| {
            let key = argument.at("key")?.text()?;
            let value = argument.optional_text("value")?;
            Ok(Action::Reshape(Reshape::MapToList { key, value }))
        },
    },
    Definition {
        name: "split",
        doc: "Turn a string into a list",
        takes: Keys(&[PATH, must("on", Text, "The separator")]),
        compile: |argument| {
            let on = argument.at("on")?.non_empty_text()?;
            Ok(Action::Reshape(Reshape::Split { on }))
        },
    },
    Definition {
        name: "convert",
        doc: "Convert between strings, numbers and booleans",
        takes: Keys(&[
            PATH,
            must("to", Word(&["string", "number", "boolean"]), "The new type"),
            may(
                "empty",
                Word(&["keep", "remove", "null"]),
                "What becomes of an empty string, which is otherwise an error",
            ),
        ]),
        compile: |argument| {
            let to = json_type(argument.node.require("to")?)?;
            let words = ["keep", "remove", "null"];
            let if_empty = match argument
                .node
                .get("empty")
                .map(|node| node.one_of("value", words))
                .transpose()?
            {
                None => IfEmpty::Refuse,
                Some("keep") => IfEmpty::Keep,
                Some("remove") => IfEmpty::Remove,
                Some(_) => IfEmpty::Null,
            };
            Ok(Action::Reshape(Reshape::Convert { to, if_empty }))
        },
    },
    Definition {
        name: "each",
        doc: "Run steps with $ bound to each match",
        takes: Keys(NESTED),
        compile: |argument| PropertyStep::compile_all(&argument.at("steps")?).map(Action::Each),
    },
    Definition {
        name: "json",
        doc: "Run steps inside a string that holds JSON",
        takes: Keys(NESTED),
        compile: |argument| {
            PropertyStep::compile_all(&argument.at("steps")?).map(Action::InsideJson)
        },
    },
    Definition {
        name: "mark-secret",
        doc: "Wrap leaked values as secrets",
        takes: Texts,
        compile: |_| Ok(Action::MarkSecret),
    },
];

/// The fields that only graph steps may change, each with its step.
pub const IDENTITY_FIELDS: [(&str, &str); 4] = [
    ("urn", "rename"),
    ("type", "retype"),
    ("parent", "reparent"),
    ("provider", "use-provider"),
];

impl PropertyStep {
    pub(super) fn compile(step: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let (name, node) = name_and_argument(step)?;
        let Some(definition) = PROPERTY_STEPS.iter().find(|step| step.name == name) else {
            return Err(step
                .error(format!(
                    "`{name}` acts on resources, and cannot stand inside another step"
                ))
                .hint("Move it out to the rule's own steps."));
        };
        let action = (definition.compile)(&Argument { node, bindings })?;
        let paths = node
            .get("path")
            .or(node.get("from"))
            .unwrap_or(node)
            .one_or_many();
        let paths = paths.iter().map(|path| Query::path(path, bindings));
        let only = step.items_at(ONLY.name).iter().map(json_type);
        Ok(Self {
            name: definition.name,
            paths: paths.collect::<Result<_>>()?,
            only: only.collect::<Result<_>>()?,
            action,
        })
    }

    pub(super) fn compile_all(list: &Argument<'_>) -> Result<Vec<Self>> {
        let steps = list.node.one_or_many().iter();
        steps
            .map(|step| Self::compile(step, list.bindings))
            .collect()
    }

    /// Whether it must look at a value that it selects, and so open it if it is a secret.
    pub fn reads_values(&self) -> bool {
        match self.action {
            Action::Respell { .. }
            | Action::Reshape(_)
            | Action::Each(_)
            | Action::InsideJson(_) => true,
            Action::Remove
            | Action::Set { .. }
            | Action::Join(_)
            | Action::ReplaceText { .. }
            | Action::Copy { .. }
            | Action::Move { .. }
            | Action::MarkSecret => !self.only.is_empty(),
        }
    }

    /// Refuses at load what a path's first key already shows; planning catches the rest.
    pub(super) fn keep_off_identity(&self, argument: &Node) -> Result<()> {
        let written: Vec<&Query> = match &self.action {
            Action::Copy { to } => vec![to],
            Action::Move { to } => self.paths.iter().chain([to]).collect(),
            _ => self.paths.iter().collect(),
        };
        for key in written.iter().flat_map(|query| query.first_keys()) {
            for (field, step) in IDENTITY_FIELDS {
                if field.eq_ignore_ascii_case(key) {
                    return Err(argument
                        .error(format!("`{}` may not touch `{field}`", self.name))
                        .hint(identity_hint(step)));
                }
            }
        }
        Ok(())
    }
}

pub fn identity_hint(step: &str) -> String {
    format!("Use the graph step `{step}`, which makes every reference follow.")
}

fn json_type(node: &Node) -> Result<JsonType> {
    let name = node.one_of("type", JSON_TYPES.iter().copied())?;
    JsonType::named(name).ok_or_else(|| node.unknown("type", name, JSON_TYPES.to_vec()))
}

fn storable(argument: &Argument<'_>) -> Result<Json> {
    let value = argument.bindings.value(argument.node)?;
    if value.any(|part| part.as_str().is_some_and(is_marker)) {
        let message =
            "this is a preview's marker for a hidden or unknown value, and must not enter a state";
        return Err(argument
            .node
            .error(message)
            .hint("Give the real value; for a secret, use --set-file."));
    }
    Ok(value)
}

impl JoinPart {
    fn compile(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let text = node.text()?;
        if text.starts_with("$.") || text.starts_with("$[") {
            return Query::path(node, bindings).map(Self::At);
        }
        bindings
            .fill(node, text, str::to_owned, |_| false)
            .map(Self::Text)
    }
}
