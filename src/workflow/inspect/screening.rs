//! `check --gate`: a diagnosed preview, screened with the project's own facts.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::diagnosis::Diagnosis;
use super::load::Loaded;
use super::project_facts::read_holdings;
use super::source::project_of;
use crate::check::severity::Severity;
use crate::diagnose::screening::screen::Screener;
use crate::diagnose::screening::stop::{Screening, StopReason};
use crate::error::Result;
use crate::facts::holdings::Holdings;
use crate::pairing::Mapping;
use crate::pairing::aliases::Language;
use crate::pulumi::deployment::DeploymentOptions;
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::State;
use crate::words::at_most;
use crate::workflow::warning::Warning;

/// What the command line says of the gate.
#[derive(Clone, Copy)]
pub struct GateRequest<'a> {
    pub allowed: &'a [String],
    /// The only `stackmend.yaml` that can exempt a type.
    pub reviewed: Option<&'a Path>,
    /// For a preview that the gate runs.
    pub options: &'a DeploymentOptions,
}

pub struct Gate<'a> {
    request: GateRequest<'a>,
    pub holdings: Holdings,
    facts_file: Option<PathBuf>,
    language: Option<Language>,
}

#[derive(Serialize, JsonSchema)]
pub struct GateReport {
    pub passed: bool,
    #[serde(flatten)]
    pub screening: Screening,
    /// What it was not given, and so says nothing of.
    pub not_seen: Vec<Unseen>,
    /// The project's `stackmend.yaml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts_file: Option<PathBuf>,
    /// `PROJECT/STACK`, where the preview tells.
    #[serde(skip)]
    pub stack: Option<String>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Unseen {
    State,
    UnchangedResources,
    Cloud,
    Program,
}

/// A preview, and what `check` has made of it.
pub struct DiagnosedPreview<'a> {
    pub preview: &'a Preview,
    pub is_own: bool,
    pub mapping: &'a Mapping,
    pub state: Option<&'a State>,
    pub diagnosis: &'a Diagnosis,
    pub was_asked: bool,
}

impl<'a> Gate<'a> {
    /// The project is looked for in `folders`.
    pub fn open(
        request: GateRequest<'a>,
        loaded: Option<&Loaded>,
        folders: &[&Path],
    ) -> Result<Self> {
        let project = project_of(loaded.map(|loaded| &loaded.source), folders);
        let around = if project.name.is_empty() {
            [folders, &[Path::new("")]].concat()
        } else {
            vec![project.folder.as_path()]
        };
        let (facts_file, holdings) = read_holdings(&around, request.reviewed)?;
        Ok(Self {
            request,
            holdings,
            facts_file,
            language: Language::of_runtime(&project.runtime),
        })
    }

    pub fn judge(&self, diagnosed: &DiagnosedPreview<'_>) -> GateReport {
        let DiagnosedPreview {
            preview, diagnosis, ..
        } = diagnosed;
        let mut screening = Screener {
            preview,
            is_own_preview: diagnosed.is_own,
            mapping: diagnosed.mapping,
            findings: &diagnosis.of_preview,
            fates: &diagnosis.fates,
            of_state: &diagnosis.of_state,
            of_providers: &diagnosis.of_providers,
            holdings: &self.holdings,
            language: self.language,
        }
        .screen();
        screening.allow(self.request.allowed);

        let unmatched = screening.unmatched.iter().cloned();
        let ambiguous = screening.ambiguous.iter().cloned();
        let mut warnings: Vec<Warning> = unmatched.map(Warning::AllowsNothing).collect();
        warnings.extend(ambiguous.map(Warning::AllowsAmbiguous));
        warnings.extend(self.of_rules(diagnosed, &screening));
        let grave = diagnosis
            .of_providers
            .iter()
            .filter(|it| it.severity != Severity::Note);
        let said = grave.map(|it| match &it.verdict().urn {
            Some(urn) => format!("{}: {}", urn.label(), it.message),
            None => it.message.clone(),
        });
        warnings.extend(at_most(5, said).into_iter().map(Warning::OfProviders));
        let named = preview
            .steps
            .iter()
            .find_map(|it| it.urn.stack_and_project());
        GateReport {
            passed: screening.is_passed(),
            screening,
            not_seen: diagnosed.not_seen(),
            facts_file: self.facts_file.clone(),
            stack: named.map(|(stack, project)| format!("{project}/{stack}")),
            warnings,
        }
    }

    /// A preview alone has few of the stack's types, so there a rule is suspect only beside a type that is not known.
    fn of_rules(&self, diagnosed: &DiagnosedPreview<'_>, screening: &Screening) -> Vec<Warning> {
        let stored = diagnosed.state.iter().flat_map(|state| &state.resources);
        let stepped = diagnosed.preview.steps.iter().map(|it| it.urn.type_token());
        let tokens: HashSet<&str> = stored
            .map(|it| it.type_token.as_str())
            .chain(stepped)
            .collect();
        let sees_all = diagnosed.state.is_some()
            || screening
                .standing()
                .any(|it| it.reason == StopReason::UnknownLoss);
        let rules = self.holdings.own.iter().filter(|_| sees_all);
        let idle = rules.filter(|rule| !tokens.iter().any(|token| rule.fits(token)));
        let mut warnings: Vec<Warning> = idle
            .map(|rule| Warning::RuleFitsNothing(rule.pattern.clone()))
            .collect();

        let mut told = HashSet::new();
        let stopped = screening.standing().filter_map(|stop| stop.urn.as_ref());
        let unreviewed =
            stopped.filter_map(|urn| self.holdings.unreviewed_exemption_of(urn.type_token()));
        let patterns = unreviewed
            .map(|rule| &rule.pattern)
            .filter(|it| told.insert(*it));
        warnings.extend(patterns.cloned().map(Warning::UnreviewedExemption));
        warnings
    }
}

impl DiagnosedPreview<'_> {
    fn not_seen(&self) -> Vec<Unseen> {
        let steps = &self.preview.steps;
        let has_sames = steps
            .iter()
            .any(|it| it.op == StepOp::Same && it.has_own_object());
        let is_refresh = self.preview.has_refresh() && steps.iter().all(|it| it.is_refresh);
        [
            (Unseen::State, self.state.is_none()),
            (
                Unseen::UnchangedResources,
                self.state.is_none() && !has_sames,
            ),
            (
                Unseen::Cloud,
                !self.was_asked && !self.preview.has_refresh(),
            ),
            (Unseen::Program, is_refresh),
        ]
        .into_iter()
        .filter_map(|(what, is_unseen)| is_unseen.then_some(what))
        .collect()
    }
}
