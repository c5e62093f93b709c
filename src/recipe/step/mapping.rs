//! The arguments of `remap` and `add`. They name resources by the end of their URNs, which every stack of a project shares.

use super::definition::Argument;
use crate::error::Result;
use crate::json::Json;
use crate::recipe::keys::ValueKind::{Data, Text, Texts};
use crate::recipe::keys::{Key, may, must};
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts};

const PARENT: Key = may(
    "parent",
    Text,
    "Its parent afterwards, as TYPES::NAME, or `root`",
);

pub const REMAPPING: &[Key] = &[
    must(
        "from",
        Text,
        "A resource, as the TYPES::NAME that its URN ends in",
    ),
    must("to", Text, "Its new TYPES::NAME"),
    PARENT,
    may(
        "because",
        Data,
        "The inputs that it must have, by which it was recognised",
    ),
    may(
        "seen-in",
        Text,
        "The stack in which it was; in `because`, that name stands for any stack's own",
    ),
];

pub const ADDITION: &[Key] = &[
    must("urn", Text, "The TYPES::NAME that its URN ends in"),
    PARENT,
    may("inputs", Data, "A provider's settings"),
    may("like", Text, "Another provider, as TYPES::NAME"),
    may("copy", Texts, "The settings that are taken from that one"),
];

/// A URN without its stack and project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocalUrn {
    Root,
    Other { chain: String, name: String },
}

#[derive(Debug)]
pub struct Remapping {
    pub from: LocalUrn,
    pub to: LocalUrn,
    pub parent: Option<LocalUrn>,
    pub because: Json,
    pub seen_in: String,
}

#[derive(Debug)]
pub struct Addition {
    pub urn: LocalUrn,
    pub parent: LocalUrn,
    pub inputs: Json,
    pub like: Option<LocalUrn>,
    pub copied: Vec<String>,
}

impl LocalUrn {
    /// How a step spells `urn`.
    pub fn spelling(urn: &Urn) -> String {
        match urn.parts() {
            Some(parts) if parts.chain != ROOT_TYPE => format!("{}::{}", parts.chain, parts.name),
            _ => "root".to_owned(),
        }
    }

    pub fn in_stack(&self, stack: &str, project: &str) -> Urn {
        match self {
            Self::Root => Urn::root(stack, project),
            Self::Other { chain, name } => UrnParts {
                stack,
                project,
                chain,
                name,
            }
            .join(),
        }
    }

    fn compile(argument: &Argument<'_>) -> Result<Self> {
        let text = argument.text()?;
        match text.split_once("::") {
            None if text == "root" || argument.bindings.is_placeholder_pass() => Ok(Self::Root),
            Some((chain, name))
                if !chain.is_empty() && !name.is_empty() && !chain.starts_with("urn:") =>
            {
                Ok(Self::Other {
                    chain: chain.to_owned(),
                    name: name.to_owned(),
                })
            }
            _ => Err(argument.node.error("this is not the end of a URN").hint(
                "Leave out `urn:pulumi:STACK::PROJECT::`, as in \
                 `my:app:Site$aws:s3/bucket:Bucket::logs`.",
            )),
        }
    }

    fn optional(entry: &Argument<'_>, key: &str) -> Result<Option<Self>> {
        entry
            .node
            .get(key)
            .map(|_| Self::compile(&entry.at(key)?))
            .transpose()
    }
}

fn entries<'a>(list: &Argument<'a>) -> impl Iterator<Item = Argument<'a>> + use<'a> {
    let bindings = list.bindings;
    list.node
        .one_or_many()
        .iter()
        .map(move |node| Argument { node, bindings })
}

impl Remapping {
    pub fn compile_all(list: &Argument<'_>) -> Result<Vec<Self>> {
        let compile = |entry: Argument<'_>| {
            let because = entry
                .node
                .get("because")
                .map(|node| entry.bindings.value(node))
                .transpose()?;
            Ok(Self {
                because: because.unwrap_or_default(),
                seen_in: entry.node.text_at("seen-in")?,
                from: LocalUrn::compile(&entry.at("from")?)?,
                to: LocalUrn::compile(&entry.at("to")?)?,
                parent: LocalUrn::optional(&entry, "parent")?,
            })
        };
        entries(list).map(compile).collect()
    }
}

impl Addition {
    pub fn compile_all(list: &Argument<'_>) -> Result<Vec<Self>> {
        let compile = |entry: Argument<'_>| {
            let inputs = entry
                .node
                .get("inputs")
                .map(|node| entry.bindings.value(node))
                .transpose()?;
            Ok(Self {
                urn: LocalUrn::compile(&entry.at("urn")?)?,
                parent: LocalUrn::optional(&entry, "parent")?.unwrap_or(LocalUrn::Root),
                inputs: inputs.unwrap_or_else(|| Json::object([])),
                like: LocalUrn::optional(&entry, "like")?,
                copied: entry
                    .node
                    .texts_at("copy")?
                    .into_iter()
                    .map(str::to_owned)
                    .collect(),
            })
        };
        entries(list).map(compile).collect()
    }
}
