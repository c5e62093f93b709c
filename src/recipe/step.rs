//! Steps, compiled from their YAML.

use regex::Regex;

use super::format::validate_step;
use super::params::Bindings;
use super::query::Query;
use super::regex_at;
use super::yaml::Node;
use crate::error::Result;
use crate::state::json::Json;
use crate::state::special::is_marker;
use crate::state::urn::parse_version;

#[derive(Debug)]
pub enum Step {
    Property(PropertyStep),
    Graph(GraphStep),
}

#[derive(Debug)]
pub struct PropertyStep {
    pub name: &'static str,
    pub paths: Vec<Query>,
    /// The JSON types to act on; all, if empty.
    pub only: Vec<&'static str>,
    pub action: Action,
}

/// What a property step does at each value that its paths select.
#[derive(Debug)]
pub enum Action {
    Remove,
    Set(Json),
    Copy { to: Query, remove: bool },
    Uppercase,
    Lowercase,
    Respell { like: Query },
    Replace(Substitution),
    Wrap { key: String },
    Unwrap,
    ListToMap { key: String, value: Option<String> },
    Split { on: String },
    Convert { to: String },
    Each(Vec<PropertyStep>),
    Json(Vec<PropertyStep>),
    MarkSecret,
}

pub struct Substitution {
    pattern: Regex,
    with: String,
    /// The replacement holds a secret parameter, so its result is secret too.
    pub secret: bool,
}

/// A new name or type: the same for each resource, or made from the old one.
#[derive(Debug)]
pub enum Renaming {
    To(String),
    By(Substitution),
}

#[derive(Debug)]
pub enum GraphStep {
    Rename(Renaming),
    Retype(Renaming),
    Reparent(String),
    Delete(Deletion),
    DeleteUsers {
        protected: bool,
    },
    UseProvider {
        target: String,
        only_lost: bool,
    },
    ProviderVersion(semver::Version),
    RenameStack {
        stack: Option<String>,
        project: Option<String>,
    },
    KeepCopy(usize),
    Mend(Vec<Part>),
    ClearPending,
    AdoptPending {
        id: String,
    },
    Deployment(Vec<PropertyStep>),
}

/// What `mend` can mend.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Duplicates,
    References,
    Order,
    Magic,
}

#[derive(Clone, Copy, Debug)]
pub struct Deletion {
    pub dependents: bool,
    pub protected: bool,
    pub detach: bool,
}

/// The fields that only graph steps may change, each with its step.
pub const IDENTITY_FIELDS: [(&str, &str); 4] = [
    ("urn", "rename"),
    ("type", "retype"),
    ("parent", "reparent"),
    ("provider", "use-provider"),
];

impl Substitution {
    fn compile(argument: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let (pattern, with) = (argument.require("pattern")?, argument.require("with")?);
        let pattern = regex_at(
            pattern,
            &bindings.public(pattern, pattern.text()?, regex::escape)?,
        )?;
        let is_group = |name: &str| {
            pattern.capture_names().flatten().any(|group| group == name)
                || name
                    .parse::<usize>()
                    .is_ok_and(|n| n < pattern.captures_len())
        };
        // Each value goes in behind an empty group, so that it cannot lengthen a `$1` before it.
        let escape = |value: &str| format!("${{{NO_GROUP}}}{}", value.replace('$', "$$"));
        let filled = bindings.fill(with, with.text()?, escape, |name| {
            is_group(name) && !bindings.declares(name)
        })?;
        // The regex crate reads an unknown group as empty, and `$1a` as the group `1a`.
        let template = with.text()?.replace("$$", "");
        let bare = template.split('$').skip(1).map(|rest| {
            match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                Some((name, _)) => {
                    if bindings.declares(name) {
                        ""
                    } else {
                        name
                    }
                }
                None => rest
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
                    .unwrap_or_default(),
            }
        });
        if let Some(unknown) = bare
            .into_iter()
            .find(|name| !name.is_empty() && !is_group(name))
        {
            return Err(with
                .error(format!("the pattern has no group `{unknown}`"))
                .hint("Write `${1}a` for group 1 before an `a`, and `$$` for a plain `$`."));
        }
        Ok(Self {
            with: filled.text,
            secret: filled.secret,
            pattern,
        })
    }

    pub fn apply(&self, text: &str) -> String {
        self.pattern.replace_all(text, &self.with).into_owned()
    }
}

/// A group that no pattern has, since a group's name cannot hold a space.
const NO_GROUP: &str = " ";

impl std::fmt::Debug for Substitution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.pattern.fmt(f)
    }
}

impl Renaming {
    pub fn apply(&self, old: &str) -> String {
        match self {
            Self::To(new) => new.clone(),
            Self::By(substitution) => substitution.apply(old),
        }
    }
}

impl Step {
    pub fn compile(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let (name, argument) = validate_step(node)?;
        let Some(step) = graph_step(name, argument, bindings)? else {
            let step = PropertyStep::compile(node, bindings)?;
            step.keep_off_identity(argument)?;
            return Ok(Self::Property(step));
        };
        match node.get("only") {
            Some(only) => Err(only
                .error(format!(
                    "`only` tests values, and `{name}` acts on resources"
                ))
                .hint("Narrow the rule's `match` instead.")),
            None => Ok(Self::Graph(step)),
        }
    }

    /// Whether the step acts on the state as a whole, and so needs no selection.
    pub fn is_stack_wide(&self) -> bool {
        use GraphStep::{AdoptPending, ClearPending, Deployment, Mend, RenameStack, UseProvider};
        matches!(
            self,
            Self::Graph(
                RenameStack { .. }
                    | Mend(_)
                    | ClearPending
                    | AdoptPending { .. }
                    | Deployment(_)
                    | UseProvider {
                        only_lost: true,
                        ..
                    }
            )
        )
    }
}

impl PropertyStep {
    fn compile(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let (name, argument) = validate_step(node)?;
        let query = |key: &str| Query::path(argument.require(key)?, bindings);
        let text = |key: &str| bindings.text(argument.require(key)?);
        let action = match name {
            "remove" => Action::Remove,
            "set" => Action::Set(storable(argument.require("value")?, bindings)?),
            "copy" | "move" => Action::Copy {
                to: query("to")?,
                remove: name == "move",
            },
            "uppercase" => Action::Uppercase,
            "lowercase" => Action::Lowercase,
            "respell" => Action::Respell {
                like: query("like")?,
            },
            "replace" => Action::Replace(Substitution::compile(argument, bindings)?),
            "wrap" => Action::Wrap { key: text("key")? },
            "unwrap" => Action::Unwrap,
            "list-to-map" => Action::ListToMap {
                key: text("key")?,
                value: argument
                    .get("value")
                    .map(|node| bindings.text(node))
                    .transpose()?,
            },
            "split" => Action::Split {
                on: filled(argument.require("on")?, bindings)?,
            },
            "convert" => Action::Convert { to: text("to")? },
            "each" => Action::Each(Self::compile_all(argument.require("steps")?, bindings)?),
            "json" => Action::Json(Self::compile_all(argument.require("steps")?, bindings)?),
            "mark-secret" => Action::MarkSecret,
            _ => {
                return Err(node
                    .error(format!(
                        "`{name}` acts on resources, and cannot stand inside another step"
                    ))
                    .hint("Move it out to the rule's own steps."));
            }
        };
        let paths = argument
            .get("path")
            .or(argument.get("from"))
            .unwrap_or(argument);
        let paths = paths
            .one_or_many()
            .iter()
            .map(|path| Query::path(path, bindings))
            .collect::<Result<_>>()?;
        let only = node.get("only").map_or(&[][..], Node::one_or_many).iter();
        let only = only
            .map(|kind| kind.one_of("type", super::format::JSON_TYPES.iter().copied()))
            .collect::<Result<_>>()?;
        Ok(Self {
            name,
            paths,
            only,
            action,
        })
    }

    fn compile_all(list: &Node, bindings: &Bindings<'_>) -> Result<Vec<Self>> {
        list.one_or_many()
            .iter()
            .map(|node| Self::compile(node, bindings))
            .collect()
    }

    /// Refuses at load what a path's first key already shows; the engine catches the rest.
    fn keep_off_identity(&self, argument: &Node) -> Result<()> {
        let written: Vec<&Query> = match &self.action {
            Action::Copy { to, remove: false } => vec![to],
            Action::Copy { to, .. } => self.paths.iter().chain([to]).collect(),
            _ => self.paths.iter().collect(),
        };
        for key in written.iter().flat_map(|query| query.first_keys()) {
            if let Some((field, step)) = IDENTITY_FIELDS
                .iter()
                .find(|(field, _)| field.eq_ignore_ascii_case(key))
            {
                return Err(argument
                    .error(format!("`{}` may not touch `{field}`", self.name))
                    .hint(identity_hint(step)));
            }
        }
        Ok(())
    }
}

pub fn identity_hint(step: &str) -> String {
    format!("Use the graph step `{step}`, which makes every reference follow.")
}

fn storable(node: &Node, bindings: &Bindings<'_>) -> Result<Json> {
    let value = bindings.value(node)?;
    if value.any(|part| part.as_str().is_some_and(is_marker)) {
        return Err(node
            .error("this is a preview's marker for a hidden or unknown value, and must not enter a state")
            .hint("Give the real value; for a secret, use --set-file."));
    }
    Ok(value)
}

/// A node's text, which must not be empty.
fn filled(node: &Node, bindings: &Bindings<'_>) -> Result<String> {
    Some(bindings.text(node)?)
        .filter(|text| !text.is_empty())
        .ok_or_else(|| node.error("this is empty").hint("Give a value."))
}

fn graph_step(name: &str, argument: &Node, bindings: &Bindings<'_>) -> Result<Option<GraphStep>> {
    let text = || filled(argument, bindings);
    let invalid = |what: &str, hint: &str| match text() {
        Ok(text) => argument.error(format!("`{text}` is not {what}")).hint(hint),
        Err(error) => error,
    };
    let renaming = || -> Result<Renaming> {
        if !argument.is_map() {
            return text().map(Renaming::To);
        }
        // A URN is no place for a secret.
        let substitution = Substitution::compile(argument, bindings)?;
        if substitution.secret {
            bindings.text(argument.require("with")?)?;
        }
        Ok(Renaming::By(substitution))
    };
    let optional = |key: &str| -> Result<Option<String>> {
        Ok(argument
            .get(key)
            .map(|node| bindings.text(node))
            .transpose()?
            .filter(|text| !text.is_empty()))
    };
    Ok(Some(match name {
        "rename" => GraphStep::Rename(renaming()?),
        "retype" => GraphStep::Retype(renaming()?),
        "reparent" => GraphStep::Reparent(text()?),
        "delete" => GraphStep::Delete(Deletion {
            dependents: argument.flag_at("dependents")?,
            protected: argument.flag_at("protected")?,
            detach: argument.flag_at("detach")?,
        }),
        "delete-users" => GraphStep::DeleteUsers {
            protected: argument.flag_at("protected")?,
        },
        "use-provider" | "replace-lost-provider" => GraphStep::UseProvider {
            target: text()?,
            only_lost: name != "use-provider",
        },
        "provider-version" => {
            let given = text()?;
            let stand_in = bindings.is_rehearsal() && argument.text()?.contains("${");
            let version = parse_version(&given)
                .filter(|_| given.split('.').count() >= 3)
                .or(stand_in.then(|| semver::Version::new(0, 0, 0)));
            GraphStep::ProviderVersion(
                version.ok_or_else(|| {
                    invalid("a version", "Write all three numbers, such as 8.2.0.")
                })?,
            )
        }
        "rename-stack" => match (optional("stack")?, optional("project")?) {
            (None, None) => {
                return Err(argument
                    .error("neither a stack nor a project is given")
                    .hint("Give at least one: `--set stack=NAME`, `--set project=NAME`."));
            }
            (stack, project) => GraphStep::RenameStack { stack, project },
        },
        "keep-copy" => GraphStep::KeepCopy(
            text()?
                .parse()
                .map_err(|_| invalid("a copy's number", "Count the live copies from 1."))?,
        ),
        "mend" => {
            let parts = [
                ("duplicates", Part::Duplicates),
                ("references", Part::References),
                ("order", Part::Order),
                ("magic", Part::Magic),
            ];
            let part = |node: &Node| {
                parts
                    .iter()
                    .find(|(name, _)| node.text().is_ok_and(|text| text == *name))
                    .map(|(_, part)| *part)
            };
            GraphStep::Mend(argument.one_or_many().iter().filter_map(part).collect())
        }
        "clear-pending" => GraphStep::ClearPending,
        "adopt-pending" => GraphStep::AdoptPending {
            id: filled(argument.require("id")?, bindings)?,
        },
        "deployment" => GraphStep::Deployment(PropertyStep::compile_all(argument, bindings)?),
        _ => return Ok(None),
    }))
}
