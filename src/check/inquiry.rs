//! What a verdict would like to know of the stack's past.

use crate::json::path::PropertyPath;
use crate::state::urn::Urn;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inquiry {
    /// Whether a stored input once was what the program says, or was another at the last `up` too.
    Input {
        urn: Urn,
        property: PropertyPath,
        /// The program's value, as canonical text. `None` if the preview hides it.
        declared: Option<String>,
    },
    /// When a stored output came to be.
    Output { urn: Urn, property: PropertyPath },
    /// Whether a resource that is being created was in the state once. The type is as Pulumi displays it.
    Lost {
        kind: String,
        name: String,
        urn: Option<Urn>,
        /// Its create met an object of that name, so there is reason to look further back than the last `up`.
        is_met: bool,
    },
    /// Whether something other than Pulumi changed this resource, or any.
    Edits(Option<Urn>),
}
