//! What a destroy would lose, and what it would leave in the cloud.

use schemars::JsonSchema;
use serde::Serialize;

use crate::facts::Facts;
use crate::facts::holdings::{Going, Harmless, Holdings, Loss};
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Object {
    pub urn: Urn,
    pub id: String,
    /// What it holds, or why it stays.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub remark: String,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Outcome {
    pub loses: Vec<Object>,
    /// Nothing is known of what their types hold.
    pub may_lose: Vec<Object>,
    pub leaves: Vec<Object>,
    /// How many other objects it deletes, which hold nothing that the program does not supply.
    pub others: usize,
}

/// Whether a provider would be asked to delete it.
pub fn is_deleted(resource: &Resource) -> bool {
    is_owned(resource) && !resource.retain
}

fn is_owned(resource: &Resource) -> bool {
    resource.custom
        && !resource.is_provider()
        && !resource.external
        && !resource.pending_replacement
}

/// Whether it would still be somewhere once the state has forgotten it.
pub fn is_in_cloud(resource: &Resource) -> bool {
    is_owned(resource) && !Facts::of_type(&resource.type_token).has_no_cloud()
}

impl Object {
    pub fn of(resource: &Resource, remark: impl Into<String>) -> Self {
        Self {
            urn: resource.urn.clone(),
            id: resource.id.clone(),
            remark: remark.into(),
        }
    }
}

impl Outcome {
    pub fn of(state: &State, holdings: &Holdings) -> Self {
        let mut outcome = Self::default();
        for resource in state.resources.iter().filter(|it| is_owned(it)) {
            let old = resource.open(&state.keys).unwrap_or_default();
            let going = Going {
                token: &resource.type_token,
                old: &old,
                replacement: None,
                stored: None,
                read_outputs: None,
            };
            let loss = holdings.loss_of(&going);
            match (going.retention(), loss) {
                (Some(option), _) if is_in_cloud(resource) => outcome
                    .leaves
                    .push(Object::of(resource, format!("by its `{option}`"))),
                (_, Loss::Data { holds, .. }) => outcome
                    .loses
                    .push(Object::of(resource, format!("holds {holds}"))),
                (_, Loss::None(Harmless::Supplied)) => outcome
                    .loses
                    .push(Object::of(resource, "holds what the program supplies")),
                (_, Loss::Unknown) => outcome.may_lose.push(Object::of(resource, "")),
                (_, Loss::None(_) | Loss::Guard) => outcome.others += 1,
            }
        }
        outcome
    }
}
