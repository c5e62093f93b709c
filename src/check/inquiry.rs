//! What a finding would like to know of the stack's past.

use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::urn::Urn;

#[derive(Clone, Debug)]
pub enum Inquiry {
    /// When a stored value came to be, and what it was before.
    Value {
        urn: Urn,
        /// With its `inputs` or `outputs`.
        path: PropertyPath,
        /// What the program says.
        declared: Option<Json>,
    },
    /// Whether a resource that is being created was in the state once. The type is as Pulumi displays it.
    Lost {
        kind: String,
        name: String,
        urn: Option<Urn>,
    },
    /// Whether something other than Pulumi changed this resource, or any.
    Edits(Option<Urn>),
}
