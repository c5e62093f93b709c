//! One reason for the gate to fail, and all of them for one preview.

use schemars::JsonSchema;
use serde::Serialize;

use super::pass::Pass;
use crate::check::finding::Finding;
use crate::prose::Prose;
use crate::runs::step::StepOp;
use crate::state::urn::Urn;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Screening {
    /// The worst first.
    pub stops: Vec<Stop>,
    /// Each delete, replacement and update that passes by itself.
    pub passes: Vec<Pass>,
    /// The deletes and replacements among those.
    pub routine: Vec<Urn>,
    /// What `--allow` named in vain.
    pub unmatched: Vec<String>,
    /// The names that `--allow` gave, and that several stops have.
    pub ambiguous: Vec<String>,
}

/// The order is that of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StopReason {
    PreviewIncomplete,
    StateError,
    RefreshLoses,
    LikelyRename,
    UnaskedReplacement,
    UndoesAnother,
    HoldsData,
    UnknownLoss,
    RiskyUpdate,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stop {
    pub reason: StopReason,
    pub urn: Option<Urn>,
    pub op: Option<StepOp>,
    /// What is lost with its object.
    pub holds: Option<String>,
    /// Sentences.
    pub why: String,
    pub source_position: Option<String>,
    /// What the program seems to call it now. Several if that is not settled.
    pub renamed_to: Vec<Urn>,
    /// The option that keeps the object, for the resource that it was renamed to.
    pub alias: Option<String>,
    /// An alias would keep it, whether or not the program's language is known.
    #[serde(skip)]
    pub is_alias_enough: bool,
    pub is_allowed: bool,
    /// What avoids it, where its findings do not say.
    #[serde(skip)]
    pub hint: Option<Prose>,
    /// Those that explain it, with their cures.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

impl Stop {
    pub fn new(reason: StopReason, why: impl Into<String>) -> Self {
        Self {
            reason,
            urn: None,
            op: None,
            holds: None,
            why: why.into(),
            source_position: None,
            renamed_to: Vec::new(),
            alias: None,
            is_alias_enough: false,
            is_allowed: false,
            hint: None,
            findings: Vec::new(),
        }
    }

    /// A reviewer can accept a loss, but not that nobody knows what would happen.
    pub fn can_be_allowed(&self) -> bool {
        !matches!(
            self.reason,
            StopReason::PreviewIncomplete | StopReason::StateError
        )
    }
}

impl Screening {
    /// Those that nobody has allowed.
    pub fn standing(&self) -> impl Iterator<Item = &Stop> {
        self.stops.iter().filter(|stop| !stop.is_allowed)
    }

    pub fn is_passed(&self) -> bool {
        self.standing().next().is_none()
    }
}
