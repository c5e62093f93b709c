//! The verdicts on the resources that a preview only renames, or gives another provider.

use std::collections::HashSet;

use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::check::verdict::{StepPlace, Verdict};
use crate::pairing::{Ambiguity, Mapping, Pair};
use crate::plan::engine::change::raw_text;
use crate::runs::step::StepOp;
use crate::state::urn::Urn;
use crate::words::{at_most, non_empty};

/// The one cure for the whole mapping stands with no more than this many of its verdicts.
const MOST_WITH_CURE: usize = 16;
const OTHER_KIND: &str = "A resource would get another kind of type, and files cannot show that to be one object. If you \
    mean to keep it, run `stackmend refactor STATE --ask` with this preview: it has the provider read the object under the new type.";

/// One for each pair, and for each resource that changes its provider; the worst first.
pub fn verdicts(mapping: &Mapping) -> Vec<Verdict> {
    let mut found: Vec<Verdict> = mapping.pairs.iter().map(of_pair).collect();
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
        let verdict = Verdict::new(&codes::PROVIDER_CHANGED, &fact).at(&"provider").hinted(
            "If both providers reach the same account and region, make the state follow before any `up`. If not, restore the provider in the program.",
        );
        found.push(about(verdict, &repointed.urn, StepOp::Replace));
    }
    found.sort_by_key(|verdict| verdict.severity);

    let cure = Cure {
        remedy: Remedy::Rules(mapping.rules.clone()),
        ..Cure::default()
    }
    .labelled("Make the state follow the program");
    let changes_kind = mapping.pairs.iter().any(|pair| pair.changes_kind);
    let with_cure = |(at, verdict): (usize, Verdict)| {
        if changes_kind {
            return verdict.hinted(OTHER_KIND);
        }
        if mapping.rules.is_empty() || at >= MOST_WITH_CURE {
            return verdict;
        }
        let new = mapping.pairs.iter().map(|pair| &pair.new);
        verdict
            .cured_by([cure.clone()])
            .also_about(mapping.added.iter().chain(new))
    };
    let settled = found.into_iter().enumerate().map(with_cure);
    settled
        .chain(mapping.ambiguous.iter().map(of_ambiguity))
        .collect()
}

fn of_ambiguity(ambiguity: &Ambiguity) -> Verdict {
    let names = ambiguity
        .candidates
        .iter()
        .map(|urn| format!("`{}`", urn.name()));
    let fact = format!(
        "It may have become {}, and nothing settles that.",
        at_most(5, names).join(", ")
    );
    let verdict = Verdict::new(&codes::NO_KNOWN_CAUSE, &fact)
        .hinted("Run no `up` before you know. If it was renamed, `stackmend refactor` takes `--map OLD=NEW`.");
    about(verdict, &ambiguity.old, StepOp::Delete)
}

fn about(verdict: Verdict, urn: &Urn, op: StepOp) -> Verdict {
    Verdict {
        severity: verdict.severity.min(Severity::Warning),
        danger: verdict.danger.min(Danger::Loss),
        ..verdict.about(urn).of_step(op.name())
    }
}

fn of_pair(pair: &Pair) -> Verdict {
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
    let verdict = if pair.is_kept_object {
        let fact = format!(
            "The program keeps this very object, {how}: both have {}.",
            pair.reason
        );
        Verdict::new(&codes::DELETES_KEPT_OBJECT, &fact).unasked()
    } else {
        let fact = format!(
            "This and a create look like one resource, {how}. The evidence is {}.",
            pair.reason
        );
        let verdict = Verdict::new(&codes::LIKELY_RENAME, &fact);
        if pair.takes_alias {
            verdict
        } else {
            verdict.hinted("If it is one resource, make the state follow before any `up`. `stackmend refactor` does that; no alias can.")
        }
    };
    let op = if pair.is_taken {
        StepOp::Replace
    } else {
        StepOp::Delete
    };
    Verdict {
        step: Some(StepPlace {
            op: op.name().to_owned(),
            old: raw_text(old.as_str()),
            new: raw_text(new.as_str()),
            forces_replacement: false,
        }),
        ..about(verdict, old, op)
    }
}
