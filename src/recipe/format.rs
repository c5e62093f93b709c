//! The keys of a recipe file. These tables check a file at load and give its JSON Schema.

use serde_json::{Value, json};

use super::yaml::Node;
use crate::error::Result;

/// What a key takes.
#[derive(Clone, Copy)]
pub enum Takes {
    Text,
    /// One text or a list of them.
    Texts,
    Flag,
    Count,
    Data,
    Word(&'static [&'static str]),
    Words(&'static [&'static str]),
    Keys(&'static [Key]),
    ListOf(&'static Takes),
    MapOf(&'static Takes),
    /// The first for a scalar or list, the second for a map.
    Either(&'static Takes, &'static Takes),
    Steps,
}

pub struct Key {
    pub name: &'static str,
    pub takes: Takes,
    required: bool,
    pub doc: &'static str,
}

const fn must(name: &'static str, takes: Takes, doc: &'static str) -> Key {
    Key {
        name,
        takes,
        required: true,
        doc,
    }
}

const fn may(name: &'static str, takes: Takes, doc: &'static str) -> Key {
    Key {
        name,
        takes,
        required: false,
        doc,
    }
}

use Takes::{Count, Data, Either, Flag, Keys, ListOf, MapOf, Steps, Text, Texts, Word, Words};

pub const JSON_TYPES: &[&str] = &["string", "number", "boolean", "list", "object", "null"];
/// The general causes that a symptom can ask for; each is also a finding's code.
const CAUSES: &[&str] = &[
    "case-only",
    "case-and-spaces",
    "order-only",
    "whitespace-only",
    "equivalent-json",
    "self-link",
    "null-or-empty",
    "number-or-string",
    "server-added",
    "output-lost",
    "computed-value",
    "real-change",
];

const PATH: Key = must("path", Text, "A JSONPath, with $ as the resource");
const FROM_TO: &[Key] = &[
    must("from", Text, "The value to take"),
    must("to", Text, "Where to put it"),
];
const NESTED: &[Key] = &[PATH, must("steps", Steps, "The steps to run there")];
const PATTERN: Key = must("pattern", Text, "A regular expression");
const WITH: Key = must("with", Text, "The replacement; $1 is the first group");
const PROTECTED: Key = may("protected", Flag, "Also forget protected resources");

#[rustfmt::skip]
pub const STEPS: &[Key] = &[
    may("remove", Texts, "Delete keys or list items"),
    may("set", Keys(&[PATH, must("value", Data, "Any JSON value")]), "Set a value; a path with no wildcard creates what is missing"),
    may("copy", Keys(FROM_TO), "Copy a value, if it is there"),
    may("move", Keys(FROM_TO), "Move a value, if it is there"),
    may("uppercase", Texts, "Upper-case strings"),
    may("lowercase", Texts, "Lower-case strings"),
    may("respell", Keys(&[PATH, must("like", Text, "The strings whose spelling to take")]), "Take the spelling of a string that is equal but for case"),
    may("replace", Keys(&[PATH, PATTERN, WITH]), "Replace a regular expression in strings"),
    may("wrap", Keys(&[PATH, must("key", Text, "The new object's key")]), "Put a value into an object; objects are left alone"),
    may("unwrap", Texts, "Turn a list of one into its item, and remove an empty list"),
    may("list-to-map", Keys(&[PATH, must("key", Text, "The field that names each item"), may("value", Text, "The one field to keep")]), "Turn a list of objects into a map"),
    may("split", Keys(&[PATH, must("on", Text, "The separator")]), "Turn a string into a list"),
    may("convert", Keys(&[PATH, must("to", Word(&["string", "number", "boolean"]), "The new type")]), "Convert between strings, numbers and booleans"),
    may("each", Keys(NESTED), "Run steps with $ bound to each match"),
    may("json", Keys(NESTED), "Run steps inside a string that holds JSON"),
    may("mark-secret", Texts, "Wrap leaked values as secrets"),
    may("rename", Either(&Text, &Keys(&[PATTERN, WITH])), "Give a new name, or rename many by pattern"),
    may("retype", Either(&Text, &Keys(&[PATTERN, WITH])), "Give a new type token, or retype many by pattern"),
    may("reparent", Text, "Put under another parent"),
    may("delete", Keys(&[may("dependents", Flag, "Also forget what depends on them"), PROTECTED, may("detach", Flag, "Keep dependents, and drop their dependency")]), "Forget resources; the cloud objects stay"),
    may("delete-users", Keys(&[PROTECTED]), "Forget everything that the selected providers manage"),
    may("use-provider", Text, "Point resources at another provider"),
    may("replace-lost-provider", Text, "Like use-provider; with no selection, only where the provider is missing or dead"),
    may("provider-version", Text, "Change the selected providers' version"),
    may("rename-stack", Keys(&[may("stack", Text, "The new stack name"), may("project", Text, "The new project name")]), "Change every URN, and the root's name"),
    may("keep-copy", Text, "Of a URN's live copies, keep the one with this number"),
    may("mend", Words(&["duplicates", "references", "order", "magic"]), "Drop exact duplicates, prune dangling references, sort, or mend the magic"),
    may("clear-pending", Keys(&[]), "Drop pending operations"),
    may("adopt-pending", Keys(&[must("id", Text, "The object's cloud id")]), "Turn one pending create into a resource"),
    may("deployment", Steps, "Run property steps with $ as the deployment, without its resources"),
];

/// Stands beside a step.
pub const ONLY: Key = may(
    "only",
    Words(JSON_TYPES),
    "Act only on values of these JSON types",
);

const MATCH: &[Key] = &[
    may(
        "type",
        Texts,
        "Globs for the type token, or the type as Pulumi displays it",
    ),
    may("name", Texts, "Globs for the name"),
    may("urn", Texts, "Globs for the URN"),
    may("id", Texts, "Globs for the cloud id"),
    may(
        "provider-version",
        Text,
        "A range such as \">=1.2.0, <2.0.0\"; an unknown version passes",
    ),
    may(
        "cli-version",
        Text,
        "A range for the CLI that last wrote the state",
    ),
    may("where", Text, "A JSONPath filter, with @ as the resource"),
];

pub const RULE: &[Key] = &[
    may("match", Keys(MATCH), "Which resources; all keys must hold"),
    may(
        "targets",
        Texts,
        "URNs, URN globs or names, like -t; each must exist",
    ),
    may(
        "expect",
        Count,
        "Refuse unless exactly this many resources match",
    ),
    may("steps", Steps, "What to do, in order"),
    may(
        "use",
        Data,
        "In place of steps: a built-in's name, or a whole recipe",
    ),
    may("with", MapOf(&Text), "Parameters for `use`"),
];

const PARAM: &[Key] = &[
    may("description", Text, "What to give"),
    may("default", Text, "Makes the parameter optional"),
    may(
        "type",
        Word(&["string", "number", "boolean", "json"]),
        "Its JSON type where it is a whole value",
    ),
    may(
        "pattern",
        Text,
        "A regular expression that the whole value must match",
    ),
    may(
        "secret",
        Flag,
        "Store it as a secret, and ask for it without echo",
    ),
    may(
        "hidden",
        Flag,
        "Ask for it without echo and never repeat it, but store it as it is",
    ),
];

const SYMPTOM: &[Key] = &[
    must(
        "path",
        Texts,
        "Globs for the diff's property path; a path below one also counts",
    ),
    may(
        "kind",
        Words(&["add", "delete", "update"]),
        "The kind of diff",
    ),
    may(
        "cause",
        Words(CAUSES),
        "The general cause that the values must show",
    ),
    may(
        "ignore-changes",
        Flag,
        "Whether ignoreChanges is the lasting fix",
    ),
];

const TEST: &[Key] = &[
    must("name", Text, "What the case shows"),
    must("before", Data, "A resource, or a list of them"),
    may(
        "after",
        Data,
        "The fields that change; leave it out if none may",
    ),
    may(
        "error",
        Text,
        "Words of the refusal that is expected instead",
    ),
    may("set", MapOf(&Text), "Parameter values"),
    may("target", Texts, "As with -t"),
    may(
        "provider-version",
        Text,
        "The version of the provider that is made up for the case",
    ),
    may(
        "deployment",
        Data,
        "Further fields of the deployment, such as pending_operations",
    ),
    may(
        "deployment-after",
        Data,
        "The fields of the deployment that change",
    ),
];

pub const RECIPE: &[Key] = &[
    must("version", Count, "The format's version: 1"),
    must("name", Text, "What reports and the journal call it"),
    may("summary", Text, "One line"),
    may(
        "safety",
        Word(&["safe", "review", "advice"]),
        "How check and repair present it; advice has no steps",
    ),
    may("description", Text, "The symptom and its cause"),
    may("risk", Text, "What can go wrong"),
    may("advice", Text, "The lasting fix, shown after the edit"),
    may("references", Texts, "Links to threads and source"),
    may(
        "params",
        Either(&Texts, &MapOf(&Either(&Text, &Keys(PARAM)))),
        "Values that --set gives, used as ${name}",
    ),
    may(
        "symptom",
        Keys(SYMPTOM),
        "The preview diff that it explains",
    ),
    may(
        "suggest",
        Either(&Flag, &Keys(MATCH)),
        "Whether check offers it from the state alone; a match narrows that",
    ),
    may(
        "fixed-in",
        Text,
        "The provider version from which it is no longer offered",
    ),
    may(
        "needs-target",
        Flag,
        "Refuse to run without -t, --type or --id",
    ),
    must("rules", ListOf(&Keys(RULE)), "Run in order"),
    may(
        "tests",
        ListOf(&Keys(TEST)),
        "Cases for `stackmend recipes test`",
    ),
];

/// Checks the shape of `node`, and that it has no unknown key.
pub fn validate(node: &Node, takes: Takes) -> Result<()> {
    let each = |takes: Takes| {
        node.one_or_many()
            .iter()
            .try_for_each(|item| validate(item, takes))
    };
    match takes {
        Data => Ok(()),
        Text => node.text().map(|_| ()),
        Flag => node.flag().map(|_| ()),
        Count => count(node).map(|_| ()),
        Texts if node.one_or_many().is_empty() => Err(node
            .error("expected text or a list of texts here")
            .hint("Give at least one.")),
        Texts => each(Text),
        Word(words) => node.one_of("value", words.iter().copied()).map(|_| ()),
        Words(words) => each(Word(words)),
        ListOf(item) => each(*item),
        MapOf(item) => node
            .pairs()?
            .iter()
            .filter(|(_, value)| !value.one_or_many().is_empty())
            .try_for_each(|(_, value)| validate(value, *item)),
        Either(plain, map) => validate(node, if node.is_map() { *map } else { *plain }),
        Steps => node
            .one_or_many()
            .iter()
            .try_for_each(|step| validate_step(step).map(|_| ())),
        Keys(keys) => {
            for (name, value) in node.pairs()? {
                let name = name.one_of("key", keys.iter().map(|key| key.name))?;
                keys.iter()
                    .filter(|key| key.name == name)
                    .try_for_each(|key| validate(value, key.takes))?;
            }
            keys.iter()
                .filter(|key| key.required)
                .try_for_each(|key| node.require(key.name).map(|_| ()))
        }
    }
}

/// Checks one step, and returns its name and its argument.
pub fn validate_step(step: &Node) -> Result<(&'static str, &Node)> {
    let mut found = None;
    for (key, argument) in step.pairs()? {
        if key.text()? == ONLY.name {
            validate(argument, ONLY.takes)?;
            continue;
        }
        let name = key.one_of("step", STEPS.iter().map(|step| step.name))?;
        if found.replace((name, argument)).is_some() {
            return Err(key
                .error("two steps share one list item")
                .hint("Start each step with its own `- `, or give each its own -e."));
        }
        STEPS
            .iter()
            .filter(|step| step.name == name)
            .try_for_each(|step| validate(argument, step.takes))?;
    }
    found.ok_or_else(|| {
        step.error("the step is empty")
            .hint("Write one such as `remove: $.inputs.name`.")
    })
}

pub fn count(node: &Node) -> Result<usize> {
    node.text()?.parse().map_err(|_| {
        node.error("expected a whole number here")
            .hint("Write it in digits.")
    })
}

/// JSON Schema for a recipe file.
pub fn schema() -> Value {
    let mut step = object_schema(STEPS.iter().chain([&ONLY]));
    step["oneOf"] = STEPS
        .iter()
        .map(|step| json!({"required": [step.name]}))
        .collect();
    let mut recipe = object_schema(RECIPE.iter());
    recipe["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    recipe["title"] = json!("stackmend recipe");
    recipe["properties"]["version"] = json!({"const": 1});
    recipe["$defs"] = json!({"step": step});
    recipe
}

fn object_schema<'k>(keys: impl Iterator<Item = &'k Key> + Clone) -> Value {
    let property = |key: &Key| {
        let mut schema = schema_of(key.takes);
        schema["description"] = json!(key.doc);
        (key.name.to_owned(), schema)
    };
    let required: Vec<&str> = keys
        .clone()
        .filter(|key| key.required)
        .map(|key| key.name)
        .collect();
    let kind = if required.is_empty() {
        json!(["object", "null"])
    } else {
        json!("object")
    };
    let properties: serde_json::Map<String, Value> = keys.map(property).collect();
    json!({"type": kind, "properties": properties, "required": required, "additionalProperties": false})
}

fn schema_of(takes: Takes) -> Value {
    let one_or_many = |one: Value| json!({"anyOf": [one, {"type": "array", "items": one}]});
    match takes {
        Text => json!({"type": ["string", "number", "boolean"]}),
        Texts => one_or_many(schema_of(Text)),
        Flag => json!({"type": "boolean"}),
        Count => json!({"type": "integer", "minimum": 0}),
        Data => json!({}),
        Word(words) => json!({"enum": words}),
        Words(words) => one_or_many(json!({"enum": words})),
        Keys(keys) => object_schema(keys.iter()),
        ListOf(item) => json!({"type": "array", "items": schema_of(*item)}),
        MapOf(item) => json!({"type": "object", "additionalProperties": schema_of(*item)}),
        Either(plain, map) => json!({"anyOf": [schema_of(*plain), schema_of(*map)]}),
        Steps => json!({"type": "array", "items": {"$ref": "#/$defs/step"}}),
    }
}
