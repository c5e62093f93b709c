//! Trying on the provider the cures that the files suggested.

use super::consult::Consultation;
use super::findings::attitude;
use super::informant::{Informant, Stance};
use super::question::{entry_of, foresee};
use super::settle::cloud_has_stored;
use crate::check::cure::{Cure, Proof};
use crate::check::finding::Finding;
use crate::check::remedy::Remedy;
use crate::diagnose::advice::choice::Choice;
use crate::json::differences;
use crate::json::path::PropertyPath;
use crate::plan::engine::trial::trial;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::resource::Serial;

pub struct CureTrials<'a> {
    pub state: &'a State,
    pub registry: &'a Registry,
    /// The answer for a resource, and the provider that gave it.
    pub answer_for: &'a dyn Fn(Serial) -> Option<(&'a Consultation, &'a dyn Informant)>,
}

enum TrialOutcome {
    /// It needs a value from the user, or changes nothing that a provider was asked about.
    Untried,
    Passed,
    /// With a sentence that says why.
    Failed(String),
}

impl CureTrials<'_> {
    /// Drops the cures of `finding` that fail, and raises the proof of those that pass.
    pub fn sift(&self, finding: &mut Finding) {
        let mut kept = Vec::new();
        let mut failure = None;
        for cure in &finding.cures {
            match self.try_cure(cure, finding) {
                // Beside a cure that is proven, one that is not has nothing to add.
                TrialOutcome::Untried | TrialOutcome::Failed(_) if !finding.offers.is_empty() => {}
                TrialOutcome::Untried => kept.push(cure.clone()),
                TrialOutcome::Passed => kept.push(Cure {
                    proof: Proof::Provider,
                    ..cure.clone()
                }),
                TrialOutcome::Failed(why) => failure = failure.or(Some(why)),
            }
        }
        let Some(why) = failure else {
            finding.cures = kept;
            return;
        };
        if kept.is_empty() {
            finding.message +=
                &format!(" The edit that this suggests was tried, and is not offered. {why}");
            "Do not make that edit.".clone_into(&mut finding.hint);
            (finding.extra.risk, finding.extra.evidence) = (None, None);
        }
        *finding = finding.clone().cured_by(kept);
    }

    fn try_cure(&self, cure: &Cure, finding: &Finding) -> TrialOutcome {
        let Some(tried) = self.run(cure) else {
            return TrialOutcome::Untried;
        };
        let mut outcome = TrialOutcome::Untried;
        let mut is_whole = true;
        for resource in tried
            .after
            .resources
            .iter()
            .filter(|it| tried.edited.contains(&it.serial))
        {
            let Some(((consultation, informant), edited)) =
                (self.answer_for)(resource.serial).zip(entry_of(&tried.after, resource))
            else {
                is_whole = false;
                continue;
            };
            let stored = consultation.stored();
            let changes = differences(&stored.outputs, &edited.outputs);
            if changes.is_empty()
                && stored.inputs.same(&edited.inputs)
                && stored.token == edited.token
            {
                is_whole = false;
                continue;
            }
            let is_value = |path: &PropertyPath| {
                path.iter()
                    .all(|it| !it.key().is_some_and(|key| key.starts_with("__")))
            };
            if changes.iter().any(|it| {
                it.before != it.after
                    && is_value(&it.path)
                    && cloud_has_stored(consultation, &it.path)
            }) {
                return TrialOutcome::Failed("It changes a value that is the cloud's.".to_owned());
            }
            let foreseen = consultation
                .question
                .declared
                .as_ref()
                .and_then(|declared| foresee(informant, &edited, declared).ok().flatten());
            match foreseen.map_or_else(|| informant.diff(&edited, &edited.inputs), Ok) {
                Ok(Stance::Takes) => outcome = TrialOutcome::Passed,
                Ok(stance) if fails(&stance, consultation, finding) => {
                    return TrialOutcome::Failed(format!("After it: {}", attitude(&stance)));
                }
                _ => is_whole = false,
            }
        }
        if is_whole {
            outcome
        } else {
            TrialOutcome::Untried
        }
    }

    fn run(&self, cure: &Cure) -> Option<crate::plan::engine::trial::Trial> {
        let mut choice = Choice::of(cure, self.registry)
            .ok()
            .filter(|_| !matches!(cure.remedy, Remedy::Rules(_)))?;
        choice.leave_open();
        choice.targets = cure.targets.iter().map(ToString::to_string).collect();
        choice
            .needs
            .is_empty()
            .then(|| trial(self.state, &[choice.compile().ok()?], None))?
    }
}

/// Whether the entry is still unreadable, still has the diff of `finding`, or is newly replaced.
fn fails(after: &Stance, consultation: &Consultation, finding: &Finding) -> bool {
    let key = finding
        .path
        .as_deref()
        .filter(|_| finding.extra.op.is_some())
        .map(PropertyPath::parse);
    let has_the_diff =
        key.is_some_and(|key| after.paths().iter().any(|path| path.field() == key.field()));
    let was_replaced = consultation.stance.replaces()
        || consultation.foreseen.as_ref().is_some_and(Stance::replaces);
    after.rejects() || has_the_diff || (after.replaces() && !was_replaced)
}
