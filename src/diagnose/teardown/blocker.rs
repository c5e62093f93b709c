//! One thing that stops a destroy, with all the resources that it holds up, and the ways past it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::facts::holdings::blocks::Lift;
use crate::prose::Prose;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;

/// A choice is made for a whole kind, so that it fits any stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Pending,
    Stale,
    Unreachable,
    Protected,
    Guarded,
    NotEmpty,
    InUse,
    Undeletable,
    Failed,
    Referenced,
}

/// The one that loses the least comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    Renew,
    Forget,
    Lift,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Blocker {
    pub kind: Kind,
    /// Otherwise it stops the destroy only if the objects are not empty, which was not read.
    pub is_certain: bool,
    pub urns: Vec<Urn>,
    pub message: String,
    #[serde(skip_serializing_if = "Prose::is_empty")]
    pub hint: Prose,
    pub ways: Vec<Way>,
    #[serde(skip)]
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub struct Member {
    pub serial: Serial,
    /// The output to set, for a guard other than `protect`.
    pub lift: Option<Lift>,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Stale => "stale",
            Self::Unreachable => "unreachable",
            Self::Protected => "protected",
            Self::Guarded => "guarded",
            Self::NotEmpty => "not-empty",
            Self::InUse => "in-use",
            Self::Undeletable => "undeletable",
            Self::Failed => "failed",
            Self::Referenced => "referenced",
        }
    }

    /// Whether an object is kept for its own sake, so that what it needs, and what is in it, must stay too.
    pub fn keeps_surroundings(self) -> bool {
        matches!(
            self,
            Self::Protected | Self::Guarded | Self::NotEmpty | Self::InUse
        )
    }
}

impl Way {
    /// The flags of `unblock`.
    pub fn arguments(self, kind: Kind) -> Vec<String> {
        let words: &[&str] = match self {
            Self::Renew => &["--renew"],
            Self::Forget => &["--forget", kind.name()],
            Self::Lift => &["--lift", kind.name()],
        };
        words.iter().map(|word| (*word).to_owned()).collect()
    }

    pub fn description(self, kind: Kind) -> &'static str {
        match (self, kind) {
            (Self::Renew, _) => "Renew: take the settings and the code anew from the program",
            (Self::Forget, Kind::Unreachable) => {
                "Forget them, only if the server or cluster is gone for good. If it is not, they stay there, untracked"
            }
            (Self::Forget, _) if kind.keeps_surroundings() => {
                "Keep them in the cloud, with what they need and what is in them, and forget them"
            }
            (Self::Forget, _) => "Forget them. Whatever exists stays in the cloud, untracked",
            (Self::Lift, Kind::NotEmpty) => {
                "Lift the guard: the destroy deletes them WITH ALL THAT IS IN THEM, for good"
            }
            (Self::Lift, _) => "Lift the guard: the destroy deletes them, and THEIR DATA IS LOST",
        }
    }
}

impl Blocker {
    /// `None` without members.
    pub fn of(
        kind: Kind,
        members: Vec<(&Resource, Option<Lift>)>,
        message: impl Into<String>,
        ways: &[Way],
    ) -> Option<Self> {
        (!members.is_empty()).then(|| Self {
            kind,
            is_certain: true,
            urns: members.iter().map(|(it, _)| it.urn.clone()).collect(),
            message: message.into(),
            hint: Prose::default(),
            ways: ways.to_vec(),
            members: members
                .into_iter()
                .map(|(it, lift)| Member {
                    serial: it.serial,
                    lift,
                })
                .collect(),
        })
    }

    pub fn hinted(self, hint: &'static str) -> Self {
        Self {
            hint: hint.into(),
            ..self
        }
    }
}
