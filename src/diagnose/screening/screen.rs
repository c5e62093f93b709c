//! Which of a preview's steps stop the gate.

use std::collections::{HashMap, HashSet};

use super::stop::{Screening, Stop, StopReason};
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::facts::holdings::Holdings;
use crate::json::Json;
use crate::pairing::aliases::{Alias, Language};
use crate::pairing::{Mapping, Pair};
use crate::runs::preview::{Preview, PreviewEnding};
use crate::runs::step::{PreviewStep, StepOp, source_position};
use crate::state::State;
use crate::state::urn::Urn;
use crate::words::at_most;

/// A diagnosed preview.
pub struct Screener<'a> {
    pub preview: &'a Preview,
    pub mapping: &'a Mapping,
    pub findings: &'a [Finding],
    /// The state, if it could be read, and its own findings.
    pub state: Option<&'a State>,
    pub of_state: &'a [Finding],
    pub holdings: &'a Holdings,
    /// That of Pulumi.yaml.
    pub language: Option<Language>,
}

/// What is known of each resource, by its URN in the state.
struct Lookups<'a> {
    findings: HashMap<&'a str, Vec<&'a Finding>>,
    pairs: HashMap<&'a Urn, &'a Pair>,
    likely: HashMap<&'a Urn, &'a [Urn]>,
    repointed: HashSet<&'a Urn>,
}

impl Screener<'_> {
    pub fn screen(&self) -> Screening {
        let mut screening = Screening::default();
        screening.stops.extend(self.incomplete());
        screening.stops.extend(self.state_errors());
        screening.stops.extend(self.refresh_losses());
        let lookups = self.lookups();
        let mut seen = HashSet::new();
        for step in self.preview.changes() {
            if !step.destroys() || !is_object(step) || !seen.insert(&step.urn) {
                continue;
            }
            match self.of_step(step, &lookups) {
                Some(stop) => screening.stops.push(stop),
                None if step.urn.is_provider() => {}
                None => screening.routine.push(step.urn.clone()),
            }
        }
        screening.stops.extend(self.leftovers(&seen));
        screening.stops.sort_by(|one, other| {
            let rank = |stop: &Stop| (stop.reason, stop.holds.is_none());
            (rank(one), &one.urn).cmp(&(rank(other), &other.urn))
        });
        screening.routine.sort();
        screening
    }

    fn lookups(&self) -> Lookups<'_> {
        let mut by_urn: HashMap<&str, Vec<&Finding>> = HashMap::new();
        for finding in self.findings {
            // A pair's finding lists the whole mapping, and a merged one all that it stands for.
            let others = finding.urns.iter().filter(|_| !is_of_mapping(finding));
            let urns: HashSet<&String> = finding.urn.iter().chain(others).collect();
            for urn in urns {
                by_urn.entry(urn).or_default().push(finding);
            }
        }
        let likely = self.mapping.ambiguous.iter().filter(|it| !it.is_guess);
        Lookups {
            findings: by_urn,
            pairs: self.mapping.pairs.iter().map(|it| (&it.old, it)).collect(),
            likely: likely.map(|it| (&it.old, &it.candidates[..])).collect(),
            repointed: self.mapping.repointed.iter().map(|it| &it.urn).collect(),
        }
    }

    fn incomplete(&self) -> Option<Stop> {
        let why = match self.preview.ending {
            _ if !self.preview.errors.is_empty() => {
                "The preview failed, so it may lack steps.".to_owned()
            }
            PreviewEnding::CutShort(how) => format!("The preview is cut short. {how}"),
            PreviewEnding::Whole | PreviewEnding::Unstated => return None,
        };
        let of_errors = self
            .findings
            .iter()
            .filter(|finding| finding.extra.op.is_none() && !finding.is(&codes::WRONG_ACCOUNT));
        Some(Stop {
            findings: of_errors
                .filter(|finding| finding.severity != Severity::Note)
                .cloned()
                .collect(),
            ..Stop::new(StopReason::PreviewIncomplete, why)
        })
    }

    fn state_errors(&self) -> impl Iterator<Item = Stop> {
        self.of_state
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .map(|finding| of_finding(StopReason::StateError, finding))
    }

    /// A refresh that drops one object which is gone loses nothing.
    fn refresh_losses(&self) -> Vec<Stop> {
        let missed = self.preview.missed_by_refresh();
        let dropped: HashSet<&str> = missed.iter().map(|urn| urn.as_str()).collect();
        let is_doubted = |finding: &&Finding| {
            finding.verdict().danger == Danger::RefreshDrops
                && finding
                    .urns
                    .iter()
                    .any(|urn| dropped.contains(urn.as_str()))
        };
        let stop = |finding| Stop {
            op: Some(StepOp::Refresh),
            ..of_finding(StopReason::RefreshLoses, finding)
        };
        self.findings.iter().filter(is_doubted).map(stop).collect()
    }

    fn of_step(&self, step: &PreviewStep, lookups: &Lookups<'_>) -> Option<Stop> {
        let about = lookups.findings.get(step.urn.as_str());
        let findings = forcing(step, about.map_or(&[], Vec::as_slice));
        let holds = self.holdings.of(step.urn.type_token());
        let is_delete = matches!(step.op, StepOp::Delete | StepOp::DeleteReplaced);
        let stays = has_flag(&step.old, "retainOnDelete");
        let pair = lookups.pairs.get(&step.urn);
        let likely = lookups.likely.get(&step.urn);
        let has = |code| findings.iter().any(|finding| finding.is(code));
        let mut stop = if step.urn.is_provider() && is_delete {
            return None;
        } else if let Some(pair) = pair {
            self.of_pair(pair)
        } else if let Some(candidates) = likely {
            of_ambiguity(candidates)
        } else if has(&codes::DELETES_KEPT_OBJECT) || has(&codes::TYPE_CHANGED) {
            Stop::new(StopReason::LikelyRename, messages(&findings))
        } else if findings
            .iter()
            .any(|it| it.verdict().danger == Danger::Undoes)
        {
            Stop::new(StopReason::UndoesAnother, messages(&findings))
        } else if !is_delete && is_unasked(step, &findings, lookups) {
            Stop::new(StopReason::UnaskedReplacement, messages(&findings))
        } else if holds.is_some() && !(is_delete && stays) {
            Stop::new(StopReason::HoldsData, messages(&findings))
        } else {
            return None;
        };
        if stays {
            stop.why +=
                " `retainOnDelete` keeps the old object, but the stack would go on with a new one.";
        }
        stop.source_position = (stop.source_position)
            .or_else(|| source_position(&step.new))
            .or_else(|| source_position(&step.old));
        Some(Stop {
            urn: Some(step.urn.clone()),
            op: Some(if is_delete {
                StepOp::Delete
            } else {
                StepOp::Replace
            }),
            holds: holds.map(str::to_owned),
            findings: findings.into_iter().cloned().collect(),
            ..stop
        })
    }

    fn of_pair(&self, pair: &Pair) -> Stop {
        let language = self
            .language
            .or_else(|| Language::of_source(pair.source_position.as_deref()?));
        let why = format!(
            "It seems to be `{}` now. The evidence is {}.",
            pair.new.name(),
            pair.reason
        );
        Stop {
            renamed_to: vec![pair.new.clone()],
            alias: language.and_then(|it| Some(Alias::of(pair, it)?.code)),
            is_alias_enough: pair.takes_alias,
            source_position: pair.source_position.clone(),
            ..Stop::new(StopReason::LikelyRename, why)
        }
    }

    /// The old copies that an earlier replacement left. `up` deletes them, and its preview does not show that.
    fn leftovers(&self, stepped: &HashSet<&Urn>) -> Vec<Stop> {
        let stored = self.state.iter().flat_map(|state| &state.resources);
        let doomed = stored.filter(|it| {
            it.delete && it.custom && !it.retain && !it.external && !stepped.contains(&it.urn)
        });
        let why = "An earlier replacement left its old object to be deleted, which a preview does not show.";
        doomed
            .filter_map(|it| {
                Some(Stop {
                    holds: Some(self.holdings.of(&it.type_token)?.to_owned()),
                    urn: Some(it.urn.clone()),
                    op: Some(StepOp::Delete),
                    ..Stop::new(StopReason::HoldsData, why)
                })
            })
            .collect()
    }
}

fn is_unasked_loss(finding: &Finding) -> bool {
    finding.verdict().danger == Danger::UnaskedLoss
}

fn has_flag(resource: &Json, flag: &str) -> bool {
    resource.get(flag).and_then(Json::as_bool) == Some(true)
}

/// A component has no object, and one that was only looked up is not the stack's to delete.
fn is_object(step: &PreviewStep) -> bool {
    let is_component = step.old.get("custom").and_then(Json::as_bool) == Some(false);
    !is_component && !has_flag(&step.old, "external")
}

fn is_of_mapping(finding: &Finding) -> bool {
    [
        &codes::LIKELY_RENAME,
        &codes::DELETES_KEPT_OBJECT,
        &codes::PROVIDER_CHANGED,
    ]
    .iter()
    .any(|code| finding.is(code))
}

/// Those of a step's findings that are the reason for its loss.
fn forcing<'f>(step: &PreviewStep, findings: &[&'f Finding]) -> Vec<&'f Finding> {
    let replacing: HashSet<String> = step
        .diffs
        .iter()
        .filter(|diff| diff.replaces)
        .map(|diff| diff.path.to_string())
        .collect();
    let forces = |finding: &&Finding| match finding.extra.op.as_deref() {
        None => finding.is(&codes::IMPORT_BLOCKS_REPLACEMENT),
        Some(op) if op == StepOp::Refresh.name() || op == StepOp::Import.name() => false,
        Some(_) => finding.path.as_ref().is_none_or(|path| {
            replacing.is_empty() || replacing.contains(path) || is_unasked_loss(finding)
        }),
    };
    findings.iter().copied().filter(forces).collect()
}

/// Whether there is evidence that the program gave no reason for the replacement.
fn is_unasked(step: &PreviewStep, findings: &[&Finding], lookups: &Lookups<'_>) -> bool {
    let has = |code| findings.iter().any(|finding| finding.is(code));
    if findings.iter().any(|finding| is_unasked_loss(finding))
        || has(&codes::IMPORT_BLOCKS_REPLACEMENT)
        || has_flag(&step.old, "taint")
        || lookups.repointed.contains(&step.urn)
    {
        return true;
    }
    let has_reason = [
        &codes::REAL_CHANGE,
        &codes::COMPONENT_CHANGED,
        &codes::FORCED_REPLACEMENT,
        &codes::KNOCK_ON,
        &codes::MASKED_BY_SECRET,
    ]
    .into_iter()
    .any(has);
    let inputs = step.old.get("inputs");
    !has_reason && inputs.is_some() && inputs == step.new.get("inputs") && !step.urn.is_provider()
}

fn of_ambiguity(candidates: &[Urn]) -> Stop {
    let names = candidates.iter().map(|urn| format!("`{}`", urn.name()));
    let why = format!(
        "It seems to be renamed, to one of {}.",
        at_most(5, names).join(", ")
    );
    Stop {
        renamed_to: candidates.to_vec(),
        ..Stop::new(StopReason::LikelyRename, why)
    }
}

fn of_finding(reason: StopReason, finding: &Finding) -> Stop {
    Stop {
        urn: finding.urn.as_deref().map(Urn::new),
        findings: vec![finding.clone()],
        ..Stop::new(reason, &finding.message)
    }
}

fn messages(findings: &[&Finding]) -> String {
    let said = findings.iter().map(|finding| match &finding.path {
        Some(path) => format!("At `{path}`: {}", finding.message),
        None => finding.message.clone(),
    });
    at_most(3, said).join(" ")
}
