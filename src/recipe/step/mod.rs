//! Steps. Each has one definition, which holds its keys, its documentation and its compilation.
//!
//! `property` and `graph` list the definitions; `mapping` and `substitution` read the larger
//! arguments.

pub(crate) mod definition;
pub(crate) mod graph;
pub(crate) mod mapping;
pub(crate) mod property;
pub(crate) mod substitution;

use self::definition::{Argument, Definition, ONLY, name_and_argument};
use self::graph::{GRAPH_STEPS, GraphStep};
use self::property::{PROPERTY_STEPS, PropertyStep};
use crate::error::Result;
use crate::recipe::keys::Key;
use crate::recipe::params::Bindings;
use crate::recipe::yaml::Node;

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a recipe has few steps")]
pub enum Step {
    Property(PropertyStep),
    Graph(GraphStep),
}

/// The name, argument and documentation of every step.
pub fn keys() -> Vec<Key> {
    let property_steps = PROPERTY_STEPS.iter().map(Definition::key);
    property_steps
        .chain(GRAPH_STEPS.iter().map(Definition::key))
        .collect()
}

impl Step {
    /// `step` must have been validated.
    pub fn compile(step: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let (name, node) = name_and_argument(step)?;
        let Some(definition) = GRAPH_STEPS.iter().find(|step| step.name == name) else {
            let compiled = PropertyStep::compile(step, bindings)?;
            compiled.keep_off_identity(node)?;
            return Ok(Self::Property(compiled));
        };
        let compiled = (definition.compile)(&Argument { node, bindings })?;
        if let Some(only) = step.get(ONLY.name) {
            return Err(only
                .error(format!(
                    "`only` tests values, and `{name}` acts on resources"
                ))
                .hint("Narrow the rule's `match` instead."));
        }
        Ok(Self::Graph(compiled))
    }

    pub fn is_stack_wide(&self) -> bool {
        matches!(self, Self::Graph(step) if step.is_stack_wide())
    }
}
