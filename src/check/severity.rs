//! How much a finding matters.

use serde::Serialize;

/// How much a [`Finding`](crate::Finding) matters, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Import rejects it, or it loses data.
    Error,
    /// Import takes it, but it is wrong.
    Warning,
    /// A recipe applies, or advice.
    Note,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}
