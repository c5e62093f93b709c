//! The keys of a recipe file. Those of each step are in its definition, under `step/`.

use super::keys::ValueKind::{
    Count, Data, Either, Flag, Keys, ListOf, MapOf, Steps, Text, Texts, Word, Words,
};
use super::keys::{Key, may, must};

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
        "newest-provider",
        Flag,
        "Only resources on the latest major version that the state has of their provider",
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

const ERROR: &[Key] = &[
    must(
        "pattern",
        Text,
        "A regular expression; a named group fills the parameter of that name",
    ),
    must(
        "sample",
        Text,
        "A message that it must match, which is its test",
    ),
    may(
        "unless",
        Text,
        "A regular expression that the message must not match",
    ),
    may(
        "provider",
        Texts,
        "Globs for the package of the failing resource",
    ),
    may("with", MapOf(&Text), "Values for parameters"),
    may(
        "match",
        Keys(MATCH),
        "Narrows the resources that the cure is for",
    ),
    may(
        "on",
        Word(&["resource", "provider", "all"]),
        "What the cure is for: the failing resource, its provider, or all that the recipe would \
         change",
    ),
];

const SYMPTOM: &[Key] = &[
    may(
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
    may(
        "take",
        MapOf(&Text),
        "Parameters that take, as JSON, what the program now gives an input",
    ),
    may(
        "error",
        ListOf(&Keys(ERROR)),
        "The error messages that it explains",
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
    may(
        "evidence",
        Word(&["inferred", "source", "provider"]),
        "How the cure is known: from a report, from the provider's source, or from a test on the \
         real provider",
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
        "The preview diff, or the errors, that it explains",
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
    may(
        "expect-creates",
        Flag,
        "A proof expects the next `up` to create what the recipe forgets",
    ),
    must("rules", ListOf(&Keys(RULE)), "Run in order"),
    may(
        "tests",
        ListOf(&Keys(TEST)),
        "Cases for `stackmend recipes test`",
    ),
];
