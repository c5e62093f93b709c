//! A mapping as the findings of a preview.

use std::collections::HashSet;

use super::model::{Ambiguity, Mapping, Pair};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::diagnose::step::StepOp;
use crate::plan::engine::change::raw_text;
use crate::state::urn::Urn;
use crate::words::{at_most, non_empty};

/// The one cure for the whole mapping stands with no more than this many of its findings.
const MOST_WITH_CURE: usize = 16;

/// One finding for each pair, and for each resource that changes its provider; the worst first.
pub fn findings(mapping: &Mapping) -> Vec<Finding> {
    let mut found: Vec<Finding> = mapping.pairs.iter().map(of_pair).collect();
    let paired: HashSet<&Urn> = mapping.pairs.iter().map(|pair| &pair.new).collect();
    for repointed in mapping
        .repointed
        .iter()
        .filter(|it| !paired.contains(&it.urn))
    {
        let fact = format!(
            "The program now gives it the provider `{}`.",
            repointed.provider.name()
        );
        let mut finding = about(
            Finding::new(&codes::PROVIDER_CHANGED, &fact),
            &repointed.urn,
            StepOp::Replace,
        );
        finding.hint = "If both providers reach the same account and region, make the state \
                        follow before any `up`. If not, restore the provider in the program."
            .to_owned();
        found.push(Finding {
            path: Some("provider".to_owned()),
            ..finding
        });
    }
    found.sort_by_key(|finding| finding.severity);

    let cure = Cure {
        remedy: Remedy::Rules(mapping.rules.clone()),
        ..Cure::default()
    }
    .labelled("Make the state follow the program");
    let with_cure = if mapping.rules.is_empty() {
        0
    } else {
        MOST_WITH_CURE
    };
    for finding in found.iter_mut().take(with_cure) {
        finding.cures = vec![cure.clone()];
        finding.also_about(
            mapping
                .added
                .iter()
                .chain(mapping.pairs.iter().map(|pair| &pair.new)),
        );
    }
    found.extend(mapping.ambiguous.iter().map(of_ambiguity));
    found
}

fn of_ambiguity(ambiguity: &Ambiguity) -> Finding {
    let names = at_most(
        5,
        ambiguity
            .candidates
            .iter()
            .map(|urn| format!("`{}`", urn.name())),
    )
    .join(", ");
    let mut finding = Finding::new(
        &codes::NO_KNOWN_CAUSE,
        &format!("It may have become {names}, and nothing settles that."),
    );
    finding.hint = "Run no `up` before you know. If it was renamed, `stackmend refactor` takes \
                    `--map OLD=NEW`."
        .to_owned();
    about(finding, &ambiguity.old, StepOp::Delete)
}

fn about(mut finding: Finding, urn: &Urn, op: StepOp) -> Finding {
    finding.extra.op = Some(op.name().to_owned());
    Finding {
        urn: Some(urn.to_string()),
        urns: vec![urn.to_string()],
        severity: finding.severity.min(Severity::Warning),
        ..finding
    }
}

fn of_pair(pair: &Pair) -> Finding {
    let (old, new) = (&pair.old, &pair.new);
    let mut how = Vec::new();
    if old.name() != new.name() {
        how.push(format!("renamed to `{}`", new.name()));
    }
    if old.type_token() != new.type_token() {
        how.push(format!("retyped to `{}`", new.type_token()));
    }
    if let (Some(old), Some(new)) = (old.parts(), new.parts()) {
        if old.ancestry() != new.ancestry() {
            how.push(
                non_empty(new.ancestry()).map_or("moved to the top".to_owned(), |types| {
                    format!(
                        "moved under `{}`",
                        types.rsplit('$').next().unwrap_or(types)
                    )
                }),
            );
        }
        if old.project != new.project {
            how.push(format!("in the project `{}`", new.project));
        }
    }
    let how = how.join(" and ");
    let finding = if pair.is_kept_object {
        Finding::new(
            &codes::DELETES_KEPT_OBJECT,
            &format!(
                "The program keeps this very object, {how}: both have {}.",
                pair.reason
            ),
        )
    } else {
        Finding::new(
            &codes::LIKELY_RENAME,
            &format!(
                "This and a create look like one resource, {how}. The evidence is {}.",
                pair.reason
            ),
        )
    };
    let mut finding = about(
        finding,
        old,
        if pair.is_taken {
            StepOp::Replace
        } else {
            StepOp::Delete
        },
    );
    if !pair.takes_alias && !pair.is_kept_object {
        "If it is one resource, make the state follow before any `up`. `stackmend refactor` does that; no alias can.".clone_into(&mut finding.hint);
    }
    finding.extra.old = raw_text(old.as_str());
    finding.extra.new = raw_text(new.as_str());
    finding
}
