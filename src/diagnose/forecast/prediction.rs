//! What the upgrade has in store for one resource.

use super::rehearsal::{Impact, Proposal};
use crate::asking::provider::ResourceEntry;
use crate::check::cure::Proof;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::urn::Urn;

pub struct Prediction {
    pub stored: ResourceEntry,
    /// What a preview would do with it, were nothing changed but the version.
    pub effect: Impact,
    /// In the order in which they would be met, each after the first way past the one before.
    pub obstacles: Vec<Obstacle>,
    /// The resource after all of those, and what a preview would then do.
    pub last: Proposal,
    pub last_effect: Impact,
}

#[derive(Clone)]
pub struct Obstacle {
    pub effect: Impact,
    /// The best first. Each was tried on the other version.
    pub ways: Vec<Way>,
    pub origin: ObstacleOrigin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ObstacleOrigin {
    Upgrade,
    /// Today's version does the same.
    Standing,
    /// It comes of another's replacement: its provider's, or one whose outputs it takes.
    Following(Urn),
}

#[derive(Clone)]
pub struct Way {
    pub step: WayStep,
    pub proposal: Proposal,
    /// What a preview would do after it.
    pub effect: Impact,
}

#[derive(Clone, Debug)]
pub enum WayStep {
    /// The program uses this type.
    Retype(String),
    /// The program gives other inputs.
    Inputs(Vec<InputEdit>),
    /// The program has these keys in `ignoreChanges`.
    Ignore(Vec<String>),
    State(StateEdit, OldVersion),
}

#[derive(Clone, Debug)]
pub struct InputEdit {
    pub path: PropertyPath,
    /// None to leave it out.
    pub value: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StateEdit {
    Reread(Proof),
    Recipe(String),
}

/// What the state's own version makes of an edited entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OldVersion {
    Takes,
    /// It cannot read the entry, or would replace the resource.
    Cannot,
    /// It is not installed, or did not answer.
    NotAsked,
}

impl Obstacle {
    pub fn without_way(effect: Impact, origin: ObstacleOrigin) -> Self {
        Self {
            effect,
            ways: Vec::new(),
            origin,
        }
    }
}
