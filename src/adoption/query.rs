//! The question about one resource's object, and its answer.

use super::forms::Surroundings;
use super::result::AdoptionResult;
use super::wanted::Wanted;
use crate::asking::provider::ResourceEntry;
use crate::json::Json;
use crate::state::resource::Resource;

/// All that the search for one object goes by.
pub struct ObjectQuery {
    pub wanted: Wanted,
    pub provider: Resource,
    pub given_id: Option<String>,
    pub rivals: Vec<Wanted>,
    /// Entries of its type and provider, each under the id by which it was found.
    pub examples: Vec<ResourceEntry>,
    pub earlier: Option<ResourceEntry>,
    /// What Pulumi said when its create failed.
    pub errors: Vec<String>,
    pub surroundings: Surroundings,
    /// The ids of the entries that it may take the place of.
    pub former_ids: Vec<String>,
    /// For a resource that only generates a value: the value to give it.
    pub value: Option<GeneratedValue>,
}

/// A generated value, as something in the cloud holds it.
#[derive(Clone)]
pub struct GeneratedValue {
    pub text: String,
    /// What its provider imports it by. It is as secret as the text.
    pub import_id: String,
}

pub struct SearchEnd {
    pub result: AdoptionResult,
    /// There is one if the result is an adoption.
    pub entry: Option<ResourceEntry>,
    /// The provider has no object under its name, or under the id that the history has.
    pub was_missed: bool,
    /// The outputs of its object, where only inputs that are not known yet keep that from being adopted.
    pub glimpse: Option<Json>,
}

impl From<AdoptionResult> for SearchEnd {
    fn from(result: AdoptionResult) -> Self {
        Self {
            result,
            entry: None,
            was_missed: false,
            glimpse: None,
        }
    }
}
