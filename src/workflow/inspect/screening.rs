//! `check --gate`: a diagnosed preview, screened with the project's own facts.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::load::Loaded;
use super::project_facts::read_holdings;
use super::source::project_of;
use crate::check::finding::Finding;
use crate::diagnose::screening::screen::Screener;
use crate::diagnose::screening::stop::Screening;
use crate::error::Result;
use crate::pairing::Mapping;
use crate::pairing::aliases::Language;
use crate::runs::preview::{Preview, PreviewEnding};
use crate::workflow::warning::Warning;

#[derive(Serialize)]
pub struct GateReport {
    pub passed: bool,
    #[serde(flatten)]
    pub screening: Screening,
    /// The project's `stackmend.yaml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts_file: Option<PathBuf>,
    /// `PROJECT/STACK`, where the preview tells.
    #[serde(skip)]
    pub stack: Option<String>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// A preview, and what `check` has made of it.
pub struct DiagnosedPreview<'a> {
    pub preview: &'a Preview,
    pub mapping: &'a Mapping,
    pub findings: &'a [Finding],
    pub of_state: &'a [Finding],
}

impl GateReport {
    /// The project is looked for in `folders`.
    pub fn of(
        diagnosed: &DiagnosedPreview<'_>,
        loaded: Option<&Loaded>,
        folders: &[&Path],
        allowed: &[String],
    ) -> Result<Self> {
        let preview = diagnosed.preview;
        let project = project_of(loaded.map(|loaded| &loaded.source), folders);
        let around = if project.name.is_empty() {
            [folders, &[Path::new("")]].concat()
        } else {
            vec![project.folder.as_path()]
        };
        let (facts_file, holdings) = read_holdings(&around)?;
        let mut screening = Screener {
            preview,
            mapping: diagnosed.mapping,
            findings: diagnosed.findings,
            state: loaded.map(|loaded| &loaded.state),
            of_state: diagnosed.of_state,
            holdings: &holdings,
            language: Language::of_runtime(&project.runtime),
        }
        .screen();
        screening.allow(allowed);

        let unmatched = screening.unmatched.iter().cloned();
        let ambiguous = screening.ambiguous.iter().cloned();
        let mut warnings: Vec<Warning> = unmatched.map(Warning::AllowsNothing).collect();
        warnings.extend(ambiguous.map(Warning::AllowsAmbiguous));
        if preview.ending == PreviewEnding::Unstated && preview.errors.is_empty() {
            warnings.push(Warning::PreviewWithoutSummary);
        }
        let named = preview
            .steps
            .iter()
            .find_map(|it| it.urn.stack_and_project());
        Ok(Self {
            passed: screening.passes(),
            screening,
            facts_file,
            stack: named.map(|(stack, project)| format!("{project}/{stack}")),
            warnings,
        })
    }
}
