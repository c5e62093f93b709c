//! A whole preview's findings, in order: its errors, its mapping, and the steps that remain.

use std::collections::HashSet;

use super::diagnosis::{Diagnosis, DiagnosisContext, noise};
use super::verdicts;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::diagnose::errors;
use crate::diagnose::mapping;
use crate::diagnose::mapping::Mapping;
use crate::diagnose::preview::{Preview, is_about_protect};
use crate::diagnose::step::{PreviewStep, StepOp};
use crate::diagnose::transcript::Diagnostic;
use crate::grouping::grouped;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::count;

/// Errors first, then failures, replacements and deletes, then the rest in the preview's order.
pub fn diagnose(
    preview: &Preview,
    mapping: &Mapping,
    context: DiagnosisContext<'_>,
) -> Vec<Finding> {
    let diagnosis = Diagnosis::new(preview, context);
    let covered = explained_by(mapping);
    let mut found = explain_errors(preview, &covered, context);
    found.extend(mapping::findings(mapping));
    let is_renamed_root =
        |step: &PreviewStep| step.urn.type_token() == ROOT_TYPE && !mapping.pairs.is_empty();
    let steps: Vec<&PreviewStep> = preview
        .changes()
        .filter(|step| step.is_refresh || !(covered.contains(&step.urn) || is_renamed_root(step)))
        .collect();
    if let Some(state) = context.state {
        let deletes: Vec<&PreviewStep> = steps
            .iter()
            .copied()
            .filter(|step| step.op == StepOp::Delete && !step.is_refresh)
            .collect();
        found.extend(mapping::kept_twins(&deletes, state));
    }

    let is_settled = |finding: &&Finding| {
        finding.is(&codes::DELETES_KEPT_OBJECT) || finding.is(&codes::IMPORT_BLOCKS_REPLACEMENT)
    };
    let settled: HashSet<String> = found
        .iter()
        .filter(is_settled)
        .flat_map(|finding| finding.urns.clone())
        .collect();
    for step in steps {
        let mut of_step = diagnosis.step(step);
        if settled.contains(step.urn.as_str()) {
            of_step.retain(|finding| !finding.is(&codes::REAL_CHANGE));
        }
        found.extend(of_step);
    }
    if preview.unshown > 0 {
        let fact = format!(
            "The summary counts {} that no step shows: a change to outputs alone, such as an \
             `etag`.",
            count(preview.unshown, "update")
        );
        found.push(noise(Finding::new(&codes::NO_OPERATION, &fact)));
    }
    let mut found = with_upgrades_merged(found);
    found.sort_by_key(|finding| finding.severity);
    found
}

/// `covered` are the resources that only move. `protect` refusing to delete one is no fault of its own.
fn explain_errors(
    preview: &Preview,
    covered: &HashSet<&Urn>,
    context: DiagnosisContext<'_>,
) -> Vec<Finding> {
    let is_of_mapping = |it: &Diagnostic| {
        is_about_protect(&it.message)
            && covered
                .iter()
                .any(|urn| it.message.contains(&format!("{urn}\"")))
    };
    let mut diagnostics = preview.diagnostics.clone();
    let is_stopped_by_mapping = diagnostics.iter().any(is_of_mapping);
    if is_stopped_by_mapping {
        diagnostics.retain(|it| !is_of_mapping(it) && it.message != "preview failed");
    }
    let mut found = errors::explain(
        &diagnostics,
        context.state,
        context.recipes,
        &codes::PREVIEW_FAILED,
    );
    if is_stopped_by_mapping {
        found.push(verdicts::stopped_by_protect());
    }
    found
}

/// The resources whose steps the mapping accounts for.
fn explained_by(mapping: &Mapping) -> HashSet<&Urn> {
    let mut covered: HashSet<&Urn> = mapping
        .pairs
        .iter()
        .flat_map(|pair| [&pair.old, &pair.new])
        .collect();
    covered.extend(mapping.added.iter().chain(&mapping.forgotten));
    covered.extend(mapping.repointed.iter().map(|it| &it.urn));
    for ambiguity in &mapping.ambiguous {
        covered.insert(&ambiguity.old);
        covered.extend(&ambiguity.candidates);
    }
    for urn in mapping.creates.iter().chain(&mapping.deletes) {
        covered.remove(urn);
    }
    covered
}

/// A property that an upgrade adds is one finding, however many resources get it.
fn with_upgrades_merged(findings: Vec<Finding>) -> Vec<Finding> {
    let (added, mut all): (Vec<Finding>, Vec<Finding>) = findings
        .into_iter()
        .partition(|finding| finding.is(&codes::PROVIDER_UPGRADE));
    for alike in grouped(added, |finding| {
        (finding.path.clone(), finding.message.clone())
    }) {
        let urns: Vec<String> = alike
            .iter()
            .flat_map(|finding| finding.urns.clone())
            .collect();
        let Some(mut first) = alike.into_iter().next() else {
            continue;
        };
        if urns.len() > 1 {
            first.message += &format!(
                " It is the same in {}.",
                count(urns.len() - 1, "more resource")
            );
        }
        all.push(Finding { urns, ..first });
    }
    all
}
