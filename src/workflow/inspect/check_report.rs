//! What `check` found, by where it came from: the state, a preview, a log and the providers.

use schemars::JsonSchema;
use serde::Serialize;

use super::answers::AskTally;
use super::diagnosis::Diagnosis;
use super::evidence::LastRunReport;
use super::screening::GateReport;
use super::source::StateSource;
use crate::check::certainty::Certainty;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::check::remedy::Operation;
use crate::check::severity::Severity;
use crate::check::verdict::{Verdict, Verdicts};
use crate::check::wording::Wording;
use crate::diagnose::handover::report::Handover;
use crate::error::{Error, Result};
use crate::facts::identity::Sameness;
use crate::facts::owners::OtherStacks;
use crate::pairing::Mapping;
use crate::prose::prose;
use crate::pulumi::failure::next_step;
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::workflow::report::{Body, Overview, Subject};
use crate::workflow::warning::Warning;

#[derive(Default, Serialize, JsonSchema)]
pub struct CheckReport {
    #[serde(skip)]
    pub overview: Option<Overview>,
    /// It is kept only to be held against other stacks.
    #[serde(skip)]
    pub state: Option<State>,
    /// What the file is, if import cannot read it as it is.
    #[serde(skip)]
    pub foreign_form: Option<&'static str>,
    #[serde(skip)]
    pub diagnosis: Diagnosis,
    /// The objects that another of the checked stacks owns too.
    #[serde(skip)]
    pub shared_objects: Vec<Finding>,
    #[serde(skip)]
    pub preview: Option<PreviewReport>,
    #[serde(skip)]
    pub has_log: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<AskTally>,
    /// The run that `--last` found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_run: Option<LastRunReport>,
    /// The log has a failed run, and a later one that got past that failure.
    #[serde(skip)]
    pub is_failure_over: bool,
    /// It has a later run that succeeded, and that does not show the failure to be over.
    #[serde(skip)]
    pub has_later_success: bool,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Handover>,
    /// Whether everything that was asked for was looked at.
    #[serde(skip)]
    pub is_complete: bool,
}

pub struct PreviewReport {
    /// How many steps change something; `None` if it failed before the first.
    pub changes: Option<usize>,
    /// What Pulumi reported as errors.
    pub errors: Vec<String>,
    pub mapping: Mapping,
}

impl Body for CheckReport {
    fn findings(&self) -> Vec<&Finding> {
        let of_state = self.diagnosis.of_state.iter().chain(&self.shared_objects);
        of_state.chain(self.diagnosis.symptoms()).collect()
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
    /// Nothing else can be said of a stack that has no state.
    pub fn of_lost_stack<'v>(
        &mut self,
        source: &StateSource,
        verdicts: impl Iterator<Item = &'v Verdict>,
    ) {
        let wording = Wording {
            arguments: &source.arguments(),
            is_live: true,
            ..Wording::default()
        };
        self.diagnosis.of_state = verdicts.map(|it| Finding::untried(it, &wording)).collect();
        (self.is_live, self.is_complete) = (true, true);
    }

    /// Whether a finding is as bad as `severity` or worse.
    pub fn has(&self, severity: Severity) -> bool {
        self.findings()
            .iter()
            .any(|finding| finding.severity <= severity)
    }

    /// Whether a run or a preview failed, for a cause that is not known.
    pub fn has_unexplained_failure(&self) -> bool {
        let mut symptoms = self.diagnosis.symptoms();
        symptoms.any(|it| it.certainty == Certainty::Unknown && it.extra.quotation.is_some())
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

/// Adds a finding for each object that two of the checked stacks own.
pub fn note_shared_objects<'r>(
    reports: impl IntoIterator<Item = (&'r Subject, &'r mut CheckReport)>,
) {
    let (mut all, mut findings) = (OtherStacks::default(), Vec::new());
    for (subject, report) in reports {
        if let Some(state) = report.state.take() {
            all.states.push((subject.name.clone(), state));
            findings.push((subject, &mut report.shared_objects));
        }
    }
    for (owners, (subject, findings)) in all.owners_among_them().into_iter().zip(findings) {
        let mut found = Verdicts::default();
        let forget = subject
            .command("apply")
            .flag("-t", "URN")
            .flag("-e", Operation::detach(true).inline());
        let hint = prose!(
            "Forget it in the stack whose program does not declare it. Here, that is {}.",
            forget
        );
        for it in owners.iter().filter(|it| it.sameness == Sameness::Same) {
            let fact = format!(
                "Its object is also that of {}, in {}.",
                it.owner.urn.label(),
                it.stack
            );
            found.merge(
                it.stack,
                Verdict::new(&codes::SHARED_ID, &fact)
                    .shown()
                    .hinted(&hint)
                    .on(it.of, "id"),
            );
        }
        findings.extend(
            found
                .finish()
                .iter()
                .map(|it| Finding::untried(it, &Wording::default())),
        );
    }
}
