//! How sure a verdict is, and what is at stake in it.

use serde::Serialize;

/// How far the evidence bears a [`Finding`](crate::Finding) out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Certainty {
    /// The evidence admits no other cause.
    Shown,
    /// It fits the evidence, and the finding names the command that would settle it.
    Likely,
    /// No cause was found, and the finding says what was looked at.
    Unknown,
}

/// A certainty as a rule must state it: nothing is likely without a way to settle it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Shown,
    Likely(Test),
    Unknown,
}

/// What would settle a likely cause. Only the last changes anything, and not in this stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    AskProviders,
    PreviewRefresh,
    Preview,
    ReadHistory,
    FindObject,
    ConfirmPairs,
    OtherStackOutputs,
    PackageVersions,
    ScratchStack,
}

/// What Pulumi would do as things are, the worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Danger {
    /// A refresh would drop entries whose objects may well exist.
    RefreshDrops,
    /// `up` would delete or replace an object, and the program gave no reason for that.
    UnaskedLoss,
    /// `up` would take away what the program declares.
    Undoes,
    /// `up` would delete or replace an object.
    Loss,
    /// `up` would shorten, empty or unguard what an object holds.
    RiskyUpdate,
    #[default]
    None,
}

impl Certainty {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Shown => "shown",
            Self::Likely => "likely",
            Self::Unknown => "unknown",
        }
    }
}

impl Support {
    pub fn certainty(self) -> Certainty {
        match self {
            Self::Shown => Certainty::Shown,
            Self::Likely(_) => Certainty::Likely,
            Self::Unknown => Certainty::Unknown,
        }
    }
}
