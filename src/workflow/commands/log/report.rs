//! What `log` reports.

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::cure::Offer;
use crate::plan::engine::change::Change;
use crate::pulumi::updates::Update;
use crate::secrets::keyring::Opener;
use crate::state::urn::Urn;
use crate::workflow::report::Body;
use crate::workflow::warning::Warning;

#[derive(Default, Serialize, JsonSchema)]
pub struct LogReport {
    /// The newest first. With a selection or a path, only those that changed it.
    pub updates: Vec<UpdateReport>,
    /// How many updates were looked at, and how many before them were not.
    pub searched: usize,
    pub older: usize,
    #[serde(skip)]
    pub not_comparable: usize,
    #[serde(skip)]
    pub opener: Opener,
    #[serde(skip)]
    pub unreadable: Vec<Warning>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct UpdateReport {
    /// `None` for what has changed since the last update, as by an import.
    #[serde(flatten)]
    pub update: Option<Update>,
    pub changes: Vec<Change>,
    /// What `restore --from` takes for the state before it.
    pub before: Option<String>,
    /// Whether resources of `changes` left the state here, and are not back.
    #[serde(skip)]
    pub has_losses: bool,
    /// The resources that left the state here, and that another stack has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<Moved>,
    /// The objects whose entries were lost before this update, which then made them a second time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub displaced: Vec<Displaced>,
    /// The `restore` that was found to bring those back, or the value that was asked about.
    pub cures: Vec<Offer>,
    /// Why none does.
    #[serde(skip)]
    pub obstacle: Option<String>,
    /// How many resources left the state here, selected or not.
    #[serde(skip)]
    pub removed: usize,
    /// How many of those are not selected, and not back.
    #[serde(skip)]
    pub others_lost: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Moved {
    pub urn: Urn,
    pub stack: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Displaced {
    pub urn: Urn,
    pub id: String,
}

impl Body for LogReport {
    fn warnings(&self) -> Vec<Warning> {
        let closed = (self.not_comparable > 0).then_some(Warning::SecretsNotComparable(
            self.not_comparable,
            self.opener,
        ));
        self.unreadable.iter().cloned().chain(closed).collect()
    }
}
