//! What `check` found, by where it came from: the state, a preview, a log and the providers.

use serde::Serialize;

use super::answers::AskTally;
use super::evidence::LastRunReport;
use super::screening::GateReport;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::diagnose::mapping::Mapping;
use crate::error::{Error, Result};
use crate::pulumi::failure::next_step;
use crate::secrets::keyring::Opener;
use crate::workflow::report::{Body, Overview};
use crate::workflow::warning::Warning;

#[derive(Default, Serialize)]
pub struct CheckReport {
    #[serde(skip)]
    pub overview: Option<Overview>,
    /// What the file is, if import cannot read it as it is.
    #[serde(skip)]
    pub foreign_form: Option<&'static str>,
    #[serde(skip)]
    pub of_state: Vec<Finding>,
    #[serde(skip)]
    pub preview: Option<PreviewReport>,
    /// The findings of `--log`.
    #[serde(skip)]
    pub of_log: Option<Vec<Finding>>,
    /// The findings of `--ask` that no symptom has taken over.
    #[serde(skip)]
    pub of_providers: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<AskTally>,
    /// The run that `--last` found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_run: Option<LastRunReport>,
    /// The log has a failed run, and a later one that got past that failure.
    #[serde(skip)]
    pub is_failure_over: bool,
    #[serde(skip)]
    pub is_live: bool,
    #[serde(skip)]
    pub older_cli: Option<Warning>,
    /// How many secrets could not be looked into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_secrets: Option<usize>,
    #[serde(skip)]
    pub opener: Opener,
    /// The commands that fix several findings at once.
    #[serde(rename = "cures", skip_serializing_if = "Vec::is_empty")]
    pub shared_offers: Vec<Offer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<GateReport>,
    /// Whether everything that was asked for was looked at.
    #[serde(skip)]
    pub is_complete: bool,
}

pub struct PreviewReport {
    /// How many steps change something; `None` if it failed before the first.
    pub changes: Option<usize>,
    pub findings: Vec<Finding>,
    /// What Pulumi reported as errors.
    pub errors: Vec<String>,
    pub mapping: Mapping,
}

impl Body for CheckReport {
    fn findings(&self) -> Vec<&Finding> {
        self.of_state
            .iter()
            .chain(self.of_log.iter().flatten())
            .chain(self.preview.iter().flat_map(|preview| &preview.findings))
            .chain(&self.of_providers)
            .collect()
    }

    fn warnings(&self) -> Vec<Warning> {
        let closed = self.closed_secrets.filter(|closed| *closed > 0);
        self.older_cli
            .iter()
            .chain(self.gate.iter().flat_map(|gate| &gate.warnings))
            .cloned()
            .chain(closed.map(|closed| Warning::UncheckedSecrets(closed, self.opener)))
            .collect()
    }
}

impl CheckReport {
    /// Whether a finding is as bad as `severity` or worse.
    pub fn has(&self, severity: Severity) -> bool {
        self.findings()
            .iter()
            .any(|finding| finding.severity <= severity)
    }

    /// A preview that was run and showed nothing must not pass for a clean one.
    pub fn refuse_void_preview(&self) -> Result<()> {
        match &self.preview {
            Some(preview) if preview.changes.is_none() => Err(Error::failed(
                "`pulumi preview` failed, so no diff was looked at",
            )
            .hint(next_step(&preview.errors))),
            _ => Ok(()),
        }
    }
}
