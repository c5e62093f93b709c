//! What defines a step, and the argument that its definition compiles.

use crate::error::Result;
use crate::recipe::keys::{JSON_TYPES, Key, ValueKind, may};
use crate::recipe::params::Bindings;
use crate::recipe::query::Query;
use crate::recipe::yaml::Node;

/// Stands beside a property step.
pub const ONLY: Key = may(
    "only",
    ValueKind::Words(JSON_TYPES),
    "Act only on values of these JSON types",
);

/// Everything that the format knows of one step.
pub struct Definition<Compiled> {
    pub name: &'static str,
    pub doc: &'static str,
    pub takes: ValueKind,
    /// It is called only with an argument that has the shape of `takes`.
    pub compile: fn(&Argument<'_>) -> Result<Compiled>,
}

impl<Compiled> Definition<Compiled> {
    pub fn key(&self) -> Key {
        may(self.name, self.takes, self.doc)
    }
}

/// What follows a step's name.
pub struct Argument<'a> {
    pub node: &'a Node,
    pub bindings: &'a Bindings<'a>,
}

impl Argument<'_> {
    /// The value of a key that must be there.
    pub fn at(&self, key: &str) -> Result<Self> {
        Ok(Self {
            node: self.node.require(key)?,
            bindings: self.bindings,
        })
    }

    pub fn optional_text(&self, key: &str) -> Result<Option<String>> {
        self.node
            .get(key)
            .map(|node| self.bindings.text(node))
            .transpose()
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        self.node.flag_at(key)
    }

    /// The text, with its parameters filled in.
    pub fn text(&self) -> Result<String> {
        self.bindings.text(self.node)
    }

    pub fn non_empty_text(&self) -> Result<String> {
        let text = self.text()?;
        if text.is_empty() {
            return Err(self.node.error("this is empty").hint("Give a value."));
        }
        Ok(text)
    }

    pub fn query(&self) -> Result<Query> {
        Query::path(self.node, self.bindings)
    }
}

pub fn name_and_argument(step: &Node) -> Result<(&str, &Node)> {
    for (name, argument) in step.pairs()? {
        if name.text()? != ONLY.name {
            return Ok((name.text()?, argument));
        }
    }
    Err(step
        .error("the step is empty")
        .hint("Write one such as `remove: $.inputs.name`."))
}
