//! Which of a preview's steps stop the gate.

use std::collections::{HashMap, HashSet};

use super::gaps::Gaps;
use super::pass::Pass;
use super::stop::{Screening, Stop, StopReason};
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::diagnose::diffs::fates::{Fate, KEEP_OLD_COPY};
use crate::facts::holdings::{Harmless, Holdings, Label, Loss};
use crate::json::path::PropertyPath;
use crate::pairing::aliases::{Alias, Language};
use crate::pairing::{Mapping, Pair};
use crate::prose::Prose;
use crate::runs::preview::Preview;
use crate::runs::step::{PreviewStep, StepOp, source_position};
use crate::state::urn::Urn;
use crate::words::at_most;

/// A diagnosed preview.
pub struct Screener<'a> {
    pub preview: &'a Preview,
    /// The gate ran it, with the flags of the deployment.
    pub is_own_preview: bool,
    pub mapping: &'a Mapping,
    pub findings: &'a [Finding],
    pub fates: &'a [Fate],
    pub of_state: &'a [Finding],
    pub of_providers: &'a [Finding],
    pub holdings: &'a Holdings,
    /// That of Pulumi.yaml.
    pub language: Option<Language>,
}

/// What is known of each resource, by its URN in the state.
struct Lookups<'a> {
    findings: HashMap<&'a str, Vec<&'a Finding>>,
    steps: HashMap<&'a Urn, &'a PreviewStep>,
    pairs: HashMap<&'a Urn, &'a Pair>,
    likely: HashMap<&'a Urn, &'a [Urn]>,
    repointed: HashSet<&'a Urn>,
}

impl Lookups<'_> {
    fn about(&self, urn: &Urn) -> &[&Finding] {
        self.findings.get(urn.as_str()).map_or(&[], Vec::as_slice)
    }
}

enum Outcome {
    Stops(Box<Stop>),
    Passes(Pass),
}

impl Screener<'_> {
    pub fn screen(&self) -> Screening {
        let gaps = Gaps::of(self.preview, self.findings, self.is_own_preview);
        let mut screening = Screening::default();
        screening.stops.extend(gaps.stops);
        screening.stops.extend(self.state_errors());
        screening.stops.extend(self.refresh_losses());
        let lookups = self.lookups();
        let fates = self
            .fates
            .iter()
            .filter(|it| !gaps.unjudged.contains(&it.urn));
        let others = self.preview.steps.iter().filter(|step| {
            let keeps_object = matches!(step.op, StepOp::Create | StepOp::Update | StepOp::Same);
            keeps_object && !step.is_refresh && !gaps.unjudged.contains(&step.urn)
        });
        let outcomes = (fates.filter_map(|fate| self.of_fate(fate, &lookups)))
            .chain(others.filter_map(|step| self.of_other_step(step, &lookups)));
        for outcome in outcomes {
            match outcome {
                Outcome::Stops(stop) => screening.stops.push(*stop),
                Outcome::Passes(pass) => screening.passes.push(pass),
            }
        }
        screening.stops.sort_by(|one, other| {
            let rank = |stop: &Stop| (stop.reason, stop.holds.is_none());
            (rank(one), &one.urn).cmp(&(rank(other), &other.urn))
        });
        screening
            .passes
            .sort_by(|one, other| (one.reason, &one.urn).cmp(&(other.reason, &other.urn)));
        let losing = screening
            .passes
            .iter()
            .filter(|it| matches!(it.op, StepOp::Delete | StepOp::Replace));
        screening.routine = losing.map(|it| it.urn.clone()).collect();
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
            steps: self
                .preview
                .changes()
                .filter(|it| it.destroys())
                .map(|it| (&it.urn, it))
                .collect(),
            pairs: self.mapping.pairs.iter().map(|it| (&it.old, it)).collect(),
            likely: likely.map(|it| (&it.old, &it.candidates[..])).collect(),
            repointed: self.mapping.repointed.iter().map(|it| &it.urn).collect(),
        }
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
        let of_providers = self
            .of_providers
            .iter()
            .filter(|it| it.verdict().danger == Danger::RefreshDrops);
        self.findings
            .iter()
            .filter(is_doubted)
            .chain(of_providers)
            .map(stop)
            .collect()
    }

    fn of_fate(&self, fate: &Fate, lookups: &Lookups<'_>) -> Option<Outcome> {
        let step = lookups
            .steps
            .get(&fate.urn)
            .filter(|_| fate.unseen.is_none());
        let findings = step
            .map(|step| forcing(step, lookups.about(&fate.urn)))
            .unwrap_or_default();
        let op = if fate.is_replaced {
            StepOp::Replace
        } else {
            StepOp::Delete
        };
        if fate.urn.is_provider() && !fate.is_replaced {
            return None;
        }
        let by_cause = step.and_then(|step| self.by_cause(step, &findings, lookups));
        let why = fate
            .unseen
            .as_ref()
            .map_or_else(|| messages(&findings), |it| it.why.clone());
        let mut stop = match (by_cause, &fate.loss) {
            (Some(stop), _) => stop,
            (None, Loss::None(_)) if fate.urn.is_provider() => return None,
            (None, Loss::None(harmless)) => {
                let pass = Outcome::Passes(Pass::of(&fate.urn, op, harmless));
                return step
                    .and_then(|step| self.of_other_step(step, lookups))
                    .or(Some(pass));
            }
            (None, Loss::Data { .. }) => Stop::new(StopReason::HoldsData, why),
            (None, Loss::Unknown) => Stop::new(StopReason::UnknownLoss, why),
            (None, Loss::Guard) => Stop::new(
                StopReason::RiskyUpdate,
                format!("It keeps another object's data safe. {why}"),
            ),
        };
        if let Loss::Data {
            remark: Some(remark),
            ..
        } = &fate.loss
        {
            stop.why = format!("{remark} {}", stop.why).trim().to_owned();
        }
        let is_old_copy = step.is_some_and(|it| it.op == StepOp::DeleteReplaced);
        let hint = match &fate.unseen {
            Some(unseen) => Some(unseen.hint),
            None => (is_old_copy && stop.reason == StopReason::HoldsData).then_some(KEEP_OLD_COPY),
        };
        Some(Outcome::Stops(Box::new(Stop {
            urn: Some(fate.urn.clone()),
            op: Some(op),
            holds: fate.loss.holds().map(str::to_owned),
            hint: hint.map(Prose::from),
            source_position: stop
                .source_position
                .or_else(|| fate.source_position.clone()),
            findings: findings.into_iter().cloned().collect(),
            ..stop
        })))
    }

    /// A delete or a replacement that nobody meant stops, whatever its object holds.
    fn by_cause(
        &self,
        step: &PreviewStep,
        findings: &[&Finding],
        lookups: &Lookups<'_>,
    ) -> Option<Stop> {
        if let Some(pair) = lookups.pairs.get(&step.urn) {
            return Some(self.of_pair(pair));
        }
        if let Some(candidates) = lookups.likely.get(&step.urn) {
            return Some(of_ambiguity(candidates));
        }
        let has = |code| findings.iter().any(|finding| finding.is(code));
        let reason = if has(&codes::TYPE_CHANGED) {
            StopReason::LikelyRename
        } else if has(&codes::DELETES_KEPT_OBJECT)
            || findings
                .iter()
                .any(|it| it.verdict().danger == Danger::Undoes)
        {
            StopReason::UndoesAnother
        } else if !step.new.is_null() && is_unasked(step, findings, lookups) {
            StopReason::UnaskedReplacement
        } else {
            return None;
        };
        Some(Stop::new(reason, messages(findings)))
    }

    /// The harm of a step, apart from the loss of its own object.
    fn of_other_step(&self, step: &PreviewStep, lookups: &Lookups<'_>) -> Option<Outcome> {
        let token = step.urn.type_token();
        let about = lookups.about(&step.urn);
        let with = |danger| {
            about
                .iter()
                .find(|it| it.verdict().danger == danger && it.extra.op.is_some())
        };
        let (reason, finding) = match (
            with(Danger::Undoes),
            with(Danger::RiskyUpdate),
            self.holdings.exemption_of(token),
        ) {
            (Some(finding), ..) => (StopReason::UndoesAnother, finding),
            (None, Some(finding), None) => (StopReason::RiskyUpdate, finding),
            (None, Some(_), Some(rule)) => {
                let exempted = Harmless::Exempted(rule.pattern.clone());
                return Some(Outcome::Passes(Pass::of(
                    &step.urn,
                    step.op.clone(),
                    &exempted,
                )));
            }
            (None, None, _) => return self.of_harmless_update(step).map(Outcome::Passes),
        };
        let top = |it: &Finding| Some(PropertyPath::parse(it.path.as_ref()?).field()?.to_owned());
        let diffs = about.iter().filter(|it| {
            it.extra.old.is_some() && it.code != finding.code && top(it) == top(finding)
        });
        Some(Outcome::Stops(Box::new(Stop {
            urn: Some(step.urn.clone()),
            op: Some(if step.op == StepOp::Same {
                StepOp::Update
            } else {
                step.op.clone()
            }),
            holds: self.holdings.of(token),
            source_position: source_position(&step.new),
            hint: Some(finding.next_step.clone()),
            findings: [finding]
                .into_iter()
                .chain(diffs)
                .map(|it| (*it).clone())
                .collect(),
            ..Stop::new(reason, &finding.message)
        })))
    }

    fn of_harmless_update(&self, step: &PreviewStep) -> Option<Pass> {
        if step.op != StepOp::Update || !step.has_own_object() || step.urn.is_provider() {
            return None;
        }
        let token = step.urn.type_token();
        Some(match self.holdings.label_of(token) {
            Some(Label::Nothing | Label::Relation) => {
                Pass::of(&step.urn, StepOp::Update, &Harmless::HoldsNothing)
            }
            _ => Pass::of_update(&step.urn, self.holdings.of(token)),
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
}

fn is_unasked_loss(finding: &Finding) -> bool {
    finding.verdict().danger == Danger::UnaskedLoss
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
        || has(&codes::COMPONENT_CHANGED)
        || step.old.has_flag("taint")
        || lookups.repointed.contains(&step.urn)
    {
        return true;
    }
    let has_reason = [
        &codes::REAL_CHANGE,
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
