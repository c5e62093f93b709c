//! A step that the gate lets through, with its reason.

use schemars::JsonSchema;
use serde::Serialize;

use crate::facts::holdings::Harmless;
use crate::runs::step::StepOp;
use crate::state::urn::Urn;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pass {
    pub reason: PassReason,
    pub urn: Urn,
    pub op: StepOp,
    /// What the object of an update holds.
    pub holds: Option<String>,
    /// A sentence.
    pub why: String,
    /// The `type` of the project's rule that exempts it.
    pub rule: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PassReason {
    Exempted,
    Retained,
    Rotation,
    ProgramSupplies,
    HoldsNothing,
    NoRiskSeen,
}

impl Pass {
    pub fn of(urn: &Urn, op: StepOp, harmless: &Harmless) -> Self {
        let (reason, why) = match harmless {
            Harmless::HoldsNothing => (
                PassReason::HoldsNothing,
                "Its type holds no data.".to_owned(),
            ),
            Harmless::Supplied => (
                PassReason::ProgramSupplies,
                "The program supplies all that its entry shows it to hold.".to_owned(),
            ),
            Harmless::Rotation => (
                PassReason::Rotation,
                "The program asks for a new value, by `keepers`.".to_owned(),
            ),
            Harmless::Retained(option) => (
                PassReason::Retained,
                format!("`{option}` keeps the object."),
            ),
            Harmless::Exempted(pattern) => (
                PassReason::Exempted,
                format!("The project says that `{pattern}` holds nothing."),
            ),
        };
        Self {
            reason,
            urn: urn.clone(),
            op,
            holds: None,
            why,
            rule: match harmless {
                Harmless::Exempted(pattern) => Some(pattern.clone()),
                _ => None,
            },
        }
    }

    /// An update of what holds data, or may.
    pub fn of_update(urn: &Urn, holds: Option<String>) -> Self {
        Self {
            reason: PassReason::NoRiskSeen,
            urn: urn.clone(),
            op: StepOp::Update,
            holds,
            why: "The object stays, and no value that the preview shows is known to shorten, empty or unguard it.".to_owned(),
            rule: None,
        }
    }
}
