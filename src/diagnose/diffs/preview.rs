//! A whole preview's verdicts: those of its errors, of its renames, and of the steps that remain.

use std::collections::{HashMap, HashSet};

use super::fates::{Fate, fates};
use super::index::Index;
use super::{accounts, kept, overlaps, renames, rules, step};
use crate::check::certainty::{Danger, Test};
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::directory::Directory;
use crate::diagnose::errors::{self, StepsBeside};
use crate::grouping::grouped;
use crate::pairing::Mapping;
use crate::runs::preview::{Preview, is_about_protect};
use crate::runs::step::{PreviewStep, StepOp};
use crate::runs::transcript::Diagnostic;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::{at_most, count};

pub fn explain<'a>(case: &'a Case<'a>, directory: &'a Directory<'a>) -> (Vec<Verdict>, Vec<Fate>) {
    let Some((preview, mapping)) = case.preview else {
        return Default::default();
    };
    let shown = case
        .state
        .is_none()
        .then(|| preview.shown_state())
        .flatten();
    let shown = case.opened.or(shown.as_ref()).map(Directory::of);
    let index = Index::new(
        case,
        preview,
        directory,
        shown.as_ref().unwrap_or(directory),
    );
    (verdicts(&index, mapping), fates(&index))
}

/// The worst first: errors and failures, then deletes and replacements, then the rest in the preview's order.
fn verdicts<'a>(index: &'a Index<'a>, mapping: &Mapping) -> Vec<Verdict> {
    let Index {
        case,
        preview,
        directory,
        ..
    } = *index;
    let moving = explained_by(mapping);
    let mut found = accounts::wrong_accounts(preview, case.state);
    let vanished: HashSet<&Urn> = found.iter().flat_map(|it| &it.urns).collect();
    let is_told = |step: &PreviewStep| {
        let is_renamed_root = step.urn.type_token() == ROOT_TYPE && !mapping.pairs.is_empty();
        vanished.contains(&step.urn)
            || (!step.is_refresh && (moving.contains(&step.urn) || is_renamed_root))
    };
    let steps: Vec<&PreviewStep> = preview.changes().filter(|step| !is_told(step)).collect();
    let secrets = secret_texts(case.state.as_slice());
    let of_options = preview
        .steps
        .iter()
        .filter(|it| it.op == StepOp::Same && it.diffs.is_empty());
    let mut of_steps: Vec<Vec<Verdict>> = steps
        .iter()
        .copied()
        .chain(of_options)
        .map(|it| step::explain(index, it, &secrets))
        .collect();
    of_steps.sort_by_key(|verdicts| rank(verdicts));
    let of_steps = of_steps.concat();

    found.extend(of_errors(case, directory, preview, &moving, &of_steps));
    found.extend(renames::verdicts(mapping));
    found.extend(kept::verdicts(case, &steps));
    let has_better = |code| -> HashSet<&Urn> {
        found
            .iter()
            .filter(|it| it.is(code))
            .flat_map(|it| &it.urns)
            .collect()
    };
    let settled =
        &has_better(&codes::DELETES_KEPT_OBJECT) | &has_better(&codes::IMPORT_BLOCKS_REPLACEMENT);
    let doubting = found.iter().filter(|it| it.danger == Danger::RefreshDrops);
    let doubted: HashSet<&Urn> = doubting.flat_map(|it| &it.urns).collect();
    let is_outranked = |it: &Verdict| {
        let is_in = |urns: &HashSet<&Urn>| it.urn.as_ref().is_some_and(|urn| urns.contains(urn));
        // The delete tells of both halves.
        let is_other_half = it.is(&codes::TYPE_CHANGED) && it.danger == Danger::None;
        is_other_half || is_in(&doubted) || (it.is(&codes::REAL_CHANGE) && is_in(&settled))
    };
    let mut overlaps = overlaps::verdicts(index, &steps);
    overlaps.retain(|it| it.urn.as_ref().is_none_or(|urn| !settled.contains(urn)));
    let remaining: Vec<Verdict> = with_overlaps(of_steps, overlaps)
        .filter(|it| !is_outranked(it))
        .collect();
    found.extend(with_shared_causes_merged(remaining));
    found.extend(unshown(preview));
    found.sort_by_key(|verdict| verdict.severity);
    found
}

/// Each of `overlaps` goes ahead of its step's verdicts, unless those show a worse danger.
fn with_overlaps(of_steps: Vec<Verdict>, overlaps: Vec<Verdict>) -> impl Iterator<Item = Verdict> {
    let mut by_urn: HashMap<Option<Urn>, Verdict> = overlaps
        .into_iter()
        .map(|it| (it.urn.clone(), it))
        .collect();
    for worse in of_steps.iter().filter(|it| it.danger <= Danger::Undoes) {
        by_urn.remove(&worse.urn);
    }
    of_steps
        .into_iter()
        .flat_map(move |it| by_urn.remove(&it.urn).into_iter().chain([it]))
}

/// `verdicts` are one step's. What only follows comes after its cause.
fn rank(verdicts: &[Verdict]) -> (bool, Option<Danger>, bool, bool) {
    let is = |op: StepOp| verdicts.first().and_then(Verdict::op) == Some(op.name());
    let follows = verdicts.iter().all(|it| it.is(&codes::KNOCK_ON));
    let danger = verdicts.iter().map(|it| it.danger).min();
    (follows, danger, !is(StepOp::Delete), is(StepOp::Create))
}

fn unshown(preview: &Preview) -> Option<Verdict> {
    (preview.unshown > 0).then(|| {
        rules::no_operation_for(&format!(
            "The summary counts {} that no step shows. That may be noise in outputs, such as an `etag`, or drift that the JSON leaves out.",
            count(preview.unshown, "update")
        )).likely(Test::PreviewRefresh)
    })
}

/// `protect` refusing to delete a resource that is only `moving` is no fault of its own.
fn of_errors<'a>(
    case: &'a Case<'a>,
    directory: &'a Directory<'a>,
    preview: &Preview,
    moving: &HashSet<&Urn>,
    of_steps: &[Verdict],
) -> Vec<Verdict> {
    let is_of_mapping = |it: &Diagnostic| {
        is_about_protect(&it.message)
            && moving
                .iter()
                .any(|urn| it.message.contains(&format!("{urn}\"")))
    };
    let mut diagnostics = preview.diagnostics.clone();
    let is_stopped_by_mapping = diagnostics.iter().any(is_of_mapping);
    if is_stopped_by_mapping {
        diagnostics.retain(|it| !is_of_mapping(it) && it.message != "preview failed");
    }
    let unasked = of_steps
        .iter()
        .filter(|it| it.danger == Danger::UnaskedLoss);
    let dropped = preview
        .changes()
        .filter(|it| it.is_refresh && it.op == StepOp::Delete);
    let beside = StepsBeside {
        replaced_unasked: unasked.filter_map(|it| it.urn.clone()).collect(),
        dropped_by_refresh: dropped.map(|it| it.urn.clone()).collect(),
    };
    let mut found = errors::explain(case, directory, &diagnostics, Some(beside));
    found.extend(is_stopped_by_mapping.then(|| Verdict {
        message: "`protect` stopped the preview at a resource that only moves, so other changes may be missing from it.".to_owned(),
        ..Verdict::new(&codes::PREVIEW_FAILED, "").shown().hinted(
            "Leave it protected. `stackmend refactor --run-preview` previews an unprotected copy, which shows the whole change.",
        )
    }));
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

/// What a provider, a component or another stack does to many resources alike is one verdict. Each replacement keeps its own.
fn with_shared_causes_merged(verdicts: Vec<Verdict>) -> Vec<Verdict> {
    let shared = [
        &codes::PROVIDER_UPGRADE,
        &codes::NEW_DEFAULT,
        &codes::STACK_REFERENCE,
        &codes::NOT_RENDERED,
    ];
    let groups = grouped(verdicts.into_iter().enumerate(), |(at, it)| {
        let is_replacement = it.op() == Some(StepOp::Replace.name());
        let alone = (is_replacement || !it.is_any(&shared)).then_some(*at);
        let loss = it
            .holds
            .clone()
            .map(|held| (held, it.danger == Danger::None));
        (
            (alone, loss),
            it.op().map(str::to_owned),
            it.path.clone(),
            it.message.clone(),
        )
    });
    let merged = groups.into_iter().filter_map(|alike| {
        let mut alike = alike.into_iter().map(|(_, verdict)| verdict);
        let first = alike.next()?;
        let others: Vec<Urn> = alike.filter_map(|it| it.urn).collect();
        if others.is_empty() {
            return Some(first);
        }
        let names = at_most(5, others.iter().map(|urn| urn.name().to_owned())).join(", ");
        let sentence = format!(
            "It is the same in {}: {names}.",
            count(others.len(), "more resource")
        );
        Some(first.adding(&sentence).also_about(&others))
    });
    merged.collect()
}
