//! What came of the search for one resource's object.

use serde::Serialize;

use super::wanted::Wanted;
use crate::prose::Prose;
use crate::state::urn::Urn;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdoptionOutcome {
    Adopted,
    /// It is not in the cloud, and `up` creates it.
    Absent,
    /// It existed only in the state.
    Generated,
    /// An object was found, and must not be this resource's.
    Refused,
    CannotTell,
    /// Its inputs are known only once the others are in the state.
    NextLevel,
}

/// Where an id came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FoundBy {
    Map,
    Inputs,
    Lookup,
    History,
    Error,
    List,
    /// The form of another resource's id.
    Example,
    /// The form that the provider describes.
    Description,
    /// A refresh of its inputs.
    Refresh,
    /// An object that holds the generated value.
    Holder,
    /// The entry whose place it takes.
    Predecessor,
}

impl FoundBy {
    pub fn words(self) -> &'static str {
        match self {
            Self::Map => "given",
            Self::Inputs => "by its inputs",
            Self::Lookup => "by a lookup",
            Self::History => "from the history",
            Self::Error => "from the error",
            Self::List => "from the provider's list",
            Self::Example => "like another id of its type",
            Self::Description => "as the provider describes its ids",
            Self::Refresh => "by a refresh of its inputs",
            Self::Holder => "from an object that holds it",
            Self::Predecessor => "by the old entry's id",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct AdoptionResult {
    pub urn: Urn,
    pub outcome: AdoptionOutcome,
    pub was_pending: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found_by: Option<FoundBy>,
    #[serde(skip_serializing_if = "Prose::is_empty")]
    pub message: Prose,
    /// The inputs in which the object differs, and that `up` would update.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub updates: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub look_for: Vec<String>,
    /// The ids of objects that may be its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// The entry whose place it takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Urn>,
    /// Why an adopted object is not ready.
    #[serde(skip)]
    pub init_errors: Vec<String>,
}

impl AdoptionResult {
    pub fn new(wanted: &Wanted, outcome: AdoptionOutcome, message: impl Into<Prose>) -> Self {
        let is_open = matches!(
            outcome,
            AdoptionOutcome::CannotTell | AdoptionOutcome::Refused
        );
        Self {
            urn: wanted.urn.clone(),
            outcome,
            was_pending: wanted.pending.is_some(),
            id: None,
            found_by: None,
            message: message.into(),
            updates: Vec::new(),
            look_for: if is_open {
                wanted.marks_to_look_for()
            } else {
                Vec::new()
            },
            candidates: Vec::new(),
            replaces: None,
            init_errors: Vec::new(),
        }
    }

    pub fn cannot_tell(wanted: &Wanted, message: impl Into<Prose>) -> Self {
        Self::new(wanted, AdoptionOutcome::CannotTell, message)
    }

    pub fn refused(wanted: &Wanted, id: &str, message: impl Into<Prose>) -> Self {
        Self {
            id: Some(id.to_owned()),
            ..Self::new(wanted, AdoptionOutcome::Refused, message)
        }
    }

    /// Whether a pending create of it may go.
    pub fn is_settled(&self) -> bool {
        matches!(
            self.outcome,
            AdoptionOutcome::Adopted | AdoptionOutcome::Absent | AdoptionOutcome::Generated
        )
    }
}
