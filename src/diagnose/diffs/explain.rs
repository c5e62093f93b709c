//! A whole preview's findings, in order: its errors, its mapping, and the steps that remain.

use std::collections::HashSet;

use super::diagnosis::{Diagnosis, DiagnosisContext, noise};
use super::{kept, providers, verdicts};
use crate::check::codes;
use crate::check::finding::Finding;
use crate::diagnose::errors::{self, ErrorContext};
use crate::diagnose::mapping;
use crate::diagnose::mapping::Mapping;
use crate::diagnose::preview::{Preview, is_about_protect};
use crate::diagnose::step::{PreviewStep, StepOp};
use crate::diagnose::transcript::Diagnostic;
use crate::diagnose::transcript::Named;
use crate::grouping::grouped;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::at_most;
use crate::words::count;

/// The worst first: errors and failures, then deletes and replacements, then the rest in the preview's order.
pub fn diagnose(
    preview: &Preview,
    mapping: &Mapping,
    context: DiagnosisContext<'_>,
) -> Vec<Finding> {
    let diagnosis = Diagnosis::new(preview, context);
    let covered = explained_by(mapping);
    let mut found = providers::wrong_accounts(preview, context.state);
    let vanished: HashSet<String> = found
        .iter()
        .flat_map(|finding| finding.urns.clone())
        .collect();
    found.extend(explain_errors(preview, &covered, context));
    let doubted = doubt_warned_deletes(preview, &mut found);
    found.extend(mapping::findings(mapping));
    let is_told = |step: &PreviewStep| {
        let is_renamed_root = step.urn.type_token() == ROOT_TYPE && !mapping.pairs.is_empty();
        vanished.contains(step.urn.as_str())
            || doubted.contains(&step.urn)
            || (!step.is_refresh && (covered.contains(&step.urn) || is_renamed_root))
    };
    let steps: Vec<&PreviewStep> = preview.changes().filter(|step| !is_told(step)).collect();
    if let Some(state) = context.state {
        let deletes: Vec<&PreviewStep> = steps
            .iter()
            .copied()
            .filter(|step| step.op == StepOp::Delete && !step.is_refresh)
            .collect();
        found.extend(kept::twins(&deletes, state));
        found.extend(kept::behind_own_code(&deletes, &steps, state));
        if let Some(others) = context.other_stacks {
            found.extend(kept::by_other_stacks(&steps, state, others));
        }
    }
    let is_settled = |finding: &&Finding| {
        finding.is(&codes::DELETES_KEPT_OBJECT) || finding.is(&codes::IMPORT_BLOCKS_REPLACEMENT)
    };
    let settled: HashSet<String> = found
        .iter()
        .filter(is_settled)
        .flat_map(|finding| finding.urns.clone())
        .collect();
    let mut of_steps: Vec<(u8, Vec<Finding>)> = Vec::new();
    for step in steps {
        let mut of_step = diagnosis.step(step);
        if settled.contains(step.urn.as_str()) {
            of_step.retain(|finding| !finding.is(&codes::REAL_CHANGE));
        }
        of_steps.push((rank(step, &of_step), of_step));
    }
    of_steps.sort_by_key(|(rank, _)| *rank);
    found.extend(of_steps.into_iter().flat_map(|(_, findings)| findings));
    if preview.unshown > 0 {
        let fact = format!(
            "The summary counts {} that no step shows: a change to outputs alone, such as an `etag`.",
            count(preview.unshown, "update")
        );
        found.push(noise(Finding::new(&codes::NO_OPERATION, &fact)));
    }
    keep_protection(&mut found);
    let mut found = with_shared_causes_merged(found);
    found.sort_by_key(|finding| finding.severity);
    found
}

/// Among steps of one severity, the lowest comes first. What only follows comes after its cause.
fn rank(step: &PreviewStep, findings: &[Finding]) -> u8 {
    let follows =
        !findings.is_empty() && findings.iter().all(|finding| finding.is(&codes::KNOCK_ON));
    match step.op {
        _ if follows => 4,
        StepOp::Delete => 0,
        _ if findings.iter().any(|finding| finding.extra.is_unasked_loss) => 1,
        StepOp::Create => 3,
        _ => 2,
    }
}

/// A provider that cannot look may warn, and answer that the object is not there. Returns those resources.
fn doubt_warned_deletes<'p>(preview: &'p Preview, found: &mut [Finding]) -> HashSet<&'p Urn> {
    let warned: HashSet<&Urn> = preview
        .diagnostics
        .iter()
        .filter_map(|it| match &it.about {
            Named::Urn(urn) => Some(urn),
            _ => None,
        })
        .collect();
    let dropped = preview
        .changes()
        .filter(|step| step.is_refresh && step.op == StepOp::Delete);
    let dropped: HashSet<&Urn> = dropped
        .map(|step| &step.urn)
        .filter(|urn| warned.contains(urn))
        .collect();
    let mut doubted = HashSet::new();
    for finding in found
        .iter_mut()
        .filter(|it| !it.extra.quotation.is_empty() && !it.is(&codes::GONE))
    {
        let own: Vec<&Urn> = finding
            .urns
            .iter()
            .filter_map(|urn| dropped.get(&Urn::new(urn.as_str())).copied())
            .collect();
        if !own.is_empty() {
            finding.hint.insert_str(0, "Do not refresh as things are: that drops it from the state, although it may well exist. ");
            finding.extra.is_unasked_loss = true;
            doubted.extend(own);
        }
    }
    doubted
}

/// Where the replacement has a finding of its own, `protect` did its job.
fn keep_protection(found: &mut [Finding]) {
    let unasked: HashSet<String> = found
        .iter()
        .filter(|it| it.extra.is_unasked_loss)
        .flat_map(|finding| finding.urns.clone())
        .collect();
    for finding in found
        .iter_mut()
        .filter(|finding| finding.is(&codes::REPLACEMENT_STOPPED))
    {
        finding.hint = if finding.urns.iter().any(|urn| unasked.contains(urn)) {
            "Leave it protected: the program did not ask for this replacement."
        } else {
            "Read why it would be replaced. Only if you mean to lose the object, run `pulumi state unprotect`."
        }
        .to_owned();
    }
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
        ErrorContext {
            state: context.state,
            recipes: context.recipes,
            unknown: &codes::PREVIEW_FAILED,
        },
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

/// What a provider or another stack does to many resources alike is one finding.
fn with_shared_causes_merged(findings: Vec<Finding>) -> Vec<Finding> {
    let shared = [
        &codes::PROVIDER_UPGRADE,
        &codes::NEW_DEFAULT,
        &codes::STACK_REFERENCE,
    ];
    let mut merged = Vec::new();
    for alike in grouped(findings.into_iter().enumerate(), |(at, finding)| {
        let is_shared = shared.iter().any(|code| finding.is(code));
        (
            (!is_shared).then_some(*at),
            finding.extra.op.clone(),
            finding.path.clone(),
            finding.message.clone(),
        )
    }) {
        let urns: Vec<String> = alike
            .iter()
            .flat_map(|(_, finding)| finding.urns.clone())
            .collect();
        let more = alike.len() - 1;
        let Some((_, mut first)) = alike.into_iter().next() else {
            continue;
        };
        if more > 0 {
            let names = at_most(
                5,
                urns.iter()
                    .skip(1)
                    .map(|urn| Urn::new(urn.as_str()).name().to_owned()),
            );
            first.message += &format!(
                " It is the same in {}: {}.",
                count(more, "more resource"),
                names.join(", ")
            );
        }
        merged.push(Finding { urns, ..first });
    }
    merged
}
