//! The steps that act on whole resources. `graph_step` in `plan/runner.rs` hands each family to its file.

use std::collections::HashMap;

use semver::Version;

use super::definition::{Argument, Definition};
use super::mapping;
use super::property::PropertyStep;
use super::substitution::{PATTERN, Substitution, WITH};
use crate::check::remedy::Deletion;
use crate::check::remedy::MendPart;
use crate::error::{Error, Result};
use crate::recipe::keys::ValueKind::{self, Either, Flag, Keys, Steps, Text, Words};
use crate::recipe::keys::{Key, may, must};
use crate::recipe::params::ParamValue;
use crate::recipe::step::mapping::{Addition, Remapping};
use crate::recipe::yaml::Node;
use crate::state::urn::parse_version;

#[derive(Debug)]
pub enum GraphStep {
    Identity(IdentityStep),
    Forget(ForgetStep),
    Provider(ProviderStep),
    Pending(PendingStep),
    Mend(Vec<MendPart>),
    Deployment(Vec<PropertyStep>),
    Add(Vec<Addition>),
    ForgetSecrets,
    /// The copies of the state's own secrets, or else of this text.
    HideLeaks(Option<ParamValue>),
}

#[derive(Debug)]
pub enum IdentityStep {
    Rename(Renaming),
    Retype(Renaming),
    Reparent(String),
    Remap(Vec<Remapping>),
    RenameStack {
        stack: Option<String>,
        project: Option<String>,
    },
}

#[derive(Debug)]
pub enum ForgetStep {
    Delete(Deletion),
    DeleteUsers { protected: bool },
    KeepCopy(usize),
    RollBack,
}

#[derive(Debug)]
pub enum ProviderStep {
    Use(String),
    ReplaceLost(String),
    SetVersion(Version),
}

#[derive(Debug)]
pub enum PendingStep {
    Clear,
    Adopt { id: String },
}

/// A new name or type: the same for each resource, or made from the old one.
#[derive(Debug)]
pub enum Renaming {
    To(String),
    By(Substitution),
    /// What is not in the table stays as it is.
    Table(HashMap<String, String>),
}

const PROTECTED: Key = may("protected", Flag, "Also forget protected resources");
const LONGEST_NAME: usize = 8192;
const RENAMING: ValueKind = Either(
    &Text,
    &Keys(&[
        Key {
            required: false,
            ..PATTERN
        },
        Key {
            required: false,
            ..WITH
        },
        may(
            "table",
            ValueKind::MapOf(&Text),
            "In place of a pattern: each old one with its new one",
        ),
    ]),
);
const MEND_PARTS: &[&str] = &["duplicates", "references", "order", "magic"];

pub const GRAPH_STEPS: &[Definition<GraphStep>] = &[
    Definition {
        name: "rename",
        doc: "Give a new name, or rename many by pattern or table",
        takes: RENAMING,
        compile: |argument| {
            let name = Renaming::compile(argument)?;
            Ok(GraphStep::Identity(IdentityStep::Rename(name)))
        },
    },
    Definition {
        name: "retype",
        doc: "Give a new type token, or retype many by pattern or table",
        takes: RENAMING,
        compile: |argument| {
            let token = Renaming::compile(argument)?;
            Ok(GraphStep::Identity(IdentityStep::Retype(token)))
        },
    },
    Definition {
        name: "reparent",
        doc: "Put under another parent",
        takes: Text,
        compile: |argument| {
            let parent = argument.non_empty_text()?;
            Ok(GraphStep::Identity(IdentityStep::Reparent(parent)))
        },
    },
    Definition {
        name: "remap",
        doc: "Give many resources new URNs and parents at once, so that swaps and shifts work",
        takes: ValueKind::ListOf(&Keys(mapping::REMAPPING)),
        compile: |argument| {
            Ok(GraphStep::Identity(IdentityStep::Remap(
                Remapping::compile_all(argument)?,
            )))
        },
    },
    Definition {
        name: "add",
        doc: "Add components and explicit providers, which have no cloud object",
        takes: ValueKind::ListOf(&Keys(mapping::ADDITION)),
        compile: |argument| Addition::compile_all(argument).map(GraphStep::Add),
    },
    Definition {
        name: "forget-secrets",
        doc: "Remove every secret, and the secrets provider whose key is lost",
        takes: Keys(&[]),
        compile: |_| Ok(GraphStep::ForgetSecrets),
    },
    Definition {
        name: "hide-leaks",
        doc: "Make a secret of each value that holds a secret's plain copy",
        takes: Keys(&[may(
            "text",
            Text,
            "A secret to look for, in place of the state's own",
        )]),
        compile: |argument| {
            let given = argument.node.get("text").map(|node| {
                argument
                    .bindings
                    .fill(node, node.text()?, str::to_owned, |_| false)
            });
            Ok(GraphStep::HideLeaks(given.transpose()?))
        },
    },
    Definition {
        name: "delete",
        doc: "Forget resources; the cloud objects stay",
        takes: Keys(&[
            may("dependents", Flag, "Also forget what depends on them"),
            PROTECTED,
            may("detach", Flag, "Keep dependents, and drop their dependency"),
        ]),
        compile: |argument| {
            Ok(GraphStep::Forget(ForgetStep::Delete(Deletion {
                dependents: argument.flag("dependents")?,
                protected: argument.flag("protected")?,
                detach: argument.flag("detach")?,
            })))
        },
    },
    Definition {
        name: "delete-users",
        doc: "Forget everything that the selected providers manage",
        takes: Keys(&[PROTECTED]),
        compile: |argument| {
            let protected = argument.flag("protected")?;
            Ok(GraphStep::Forget(ForgetStep::DeleteUsers { protected }))
        },
    },
    Definition {
        name: "use-provider",
        doc: "Point resources at another provider",
        takes: Text,
        compile: |argument| {
            let provider = argument.non_empty_text()?;
            Ok(GraphStep::Provider(ProviderStep::Use(provider)))
        },
    },
    Definition {
        name: "replace-lost-provider",
        doc: "Like use-provider; with no selection, only where the provider is missing or dead",
        takes: Text,
        compile: |argument| {
            let provider = argument.non_empty_text()?;
            Ok(GraphStep::Provider(ProviderStep::ReplaceLost(provider)))
        },
    },
    Definition {
        name: "provider-version",
        doc: "Change the selected providers' version",
        takes: Text,
        compile: |argument| {
            let version = whole_version(argument)?;
            Ok(GraphStep::Provider(ProviderStep::SetVersion(version)))
        },
    },
    Definition {
        name: "rename-stack",
        doc: "Change every URN, and the root's name",
        takes: Keys(&[
            may("stack", Text, "The new stack name"),
            may("project", Text, "The new project name"),
        ]),
        compile: rename_stack,
    },
    Definition {
        name: "keep-copy",
        doc: "Of a URN's live copies, keep the one with this number",
        takes: Text,
        compile: |argument| {
            let number = copy_number(argument)?;
            Ok(GraphStep::Forget(ForgetStep::KeepCopy(number)))
        },
    },
    Definition {
        name: "roll-back",
        doc: "Of a half-finished replacement, make the old copy the live one, and forget the new one",
        takes: Keys(&[]),
        compile: |_| Ok(GraphStep::Forget(ForgetStep::RollBack)),
    },
    Definition {
        name: "mend",
        doc: "Drop exact duplicates, prune dangling references, sort, or fix the magic",
        takes: Words(MEND_PARTS),
        compile: |argument| {
            let parts = argument.node.one_or_many().iter().map(mend_part);
            Ok(GraphStep::Mend(parts.collect::<Result<_>>()?))
        },
    },
    Definition {
        name: "clear-pending",
        doc: "Drop pending operations",
        takes: Keys(&[]),
        compile: |_| Ok(GraphStep::Pending(PendingStep::Clear)),
    },
    Definition {
        name: "adopt-pending",
        doc: "Turn one pending create into a resource",
        takes: Keys(&[must("id", Text, "The object's cloud id")]),
        compile: |argument| {
            let id = argument.at("id")?.non_empty_text()?;
            Ok(GraphStep::Pending(PendingStep::Adopt { id }))
        },
    },
    Definition {
        name: "deployment",
        doc: "Run property steps with $ as the deployment, without its resources",
        takes: Steps,
        compile: |argument| PropertyStep::compile_all(argument).map(GraphStep::Deployment),
    },
];

impl GraphStep {
    /// Whether the step acts on the state as a whole, and so needs no selection.
    pub fn is_stack_wide(&self) -> bool {
        match self {
            Self::Identity(step) => matches!(
                step,
                IdentityStep::RenameStack { .. } | IdentityStep::Remap(_)
            ),
            Self::Provider(step) => matches!(step, ProviderStep::ReplaceLost(_)),
            Self::Forget(_) => false,
            Self::Pending(_)
            | Self::Mend(_)
            | Self::Deployment(_)
            | Self::Add(_)
            | Self::HideLeaks(_)
            | Self::ForgetSecrets => true,
        }
    }
}

impl Renaming {
    fn compile(argument: &Argument<'_>) -> Result<Self> {
        if !argument.node.is_map() {
            return argument.non_empty_text().map(Self::To);
        }
        if let Some(table) = argument.node.get("table") {
            let pair = |(old, new): &(Node, Node)| {
                Ok((argument.bindings.text(old)?, argument.bindings.text(new)?))
            };
            return table
                .pairs()?
                .iter()
                .map(pair)
                .collect::<Result<_>>()
                .map(Self::Table);
        }
        let substitution = Substitution::compile(argument)?;
        if substitution.secret {
            // A URN is no place for a secret, and reading the replacement as public text says so.
            argument.at("with")?.text()?;
        }
        Ok(Self::By(substitution))
    }

    pub fn apply(&self, old: &str) -> Result<String> {
        let new = match self {
            Self::To(new) => new.clone(),
            Self::By(substitution) => substitution.apply(old)?,
            Self::Table(table) => table.get(old).map_or(old, String::as_str).to_owned(),
        };
        // Every reference repeats it.
        if new.len() > old.len().max(LONGEST_NAME) {
            let message = format!(
                "the new name or type has more than {LONGEST_NAME} bytes, which is the limit"
            );
            return Err(Error::refused(message).hint("Correct the step."));
        }
        Ok(new)
    }
}

fn rename_stack(argument: &Argument<'_>) -> Result<GraphStep> {
    let stack = argument
        .optional_text("stack")?
        .filter(|name| !name.is_empty());
    let project = argument
        .optional_text("project")?
        .filter(|name| !name.is_empty());
    if stack.is_none() && project.is_none() {
        return Err(argument
            .node
            .error("neither a stack nor a project is given")
            .hint("Give at least one: `--set stack=NAME`, `--set project=NAME`."));
    }
    Ok(GraphStep::Identity(IdentityStep::RenameStack {
        stack,
        project,
    }))
}

fn whole_version(argument: &Argument<'_>) -> Result<Version> {
    let text = argument.non_empty_text()?;
    if text.split('.').count() >= 3
        && let Some(version) = parse_version(&text)
    {
        return Ok(version);
    }
    if argument.bindings.is_placeholder_pass() && argument.node.text()?.contains("${") {
        return Ok(Version::new(0, 0, 0));
    }
    Err(argument
        .node
        .error(format!("`{text}` is not a version"))
        .hint("Write all three numbers, such as 8.2.0."))
}

fn copy_number(argument: &Argument<'_>) -> Result<usize> {
    let text = argument.non_empty_text()?;
    text.parse().map_err(|_| {
        argument
            .node
            .error(format!("`{text}` is not a copy's number"))
            .hint("Count the live copies from 1.")
    })
}

fn mend_part(node: &Node) -> Result<MendPart> {
    match node.text()? {
        "duplicates" => Ok(MendPart::Duplicates),
        "references" => Ok(MendPart::References),
        "order" => Ok(MendPart::Order),
        "magic" => Ok(MendPart::Magic),
        other => Err(node.unknown("value", other, MEND_PARTS.to_vec())),
    }
}
