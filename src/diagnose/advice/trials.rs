//! Trying on the provider the cures that the files suggested.

use std::collections::HashMap;

use crate::asking::consult::Consultation;
use crate::asking::provider::{DiffResult, Provider};
use crate::asking::question::{entry_of, foresee};
use crate::check::cure::{Cure, Proof};
use crate::check::finding::Tried;
use crate::check::remedy::Remedy;
use crate::check::verdict::Verdict;
use crate::diagnose::advice::choice::Choice;
use crate::diagnose::answers::sentences::of_diff;
use crate::diagnose::answers::weigh::cloud_has_stored;
use crate::json::differences;
use crate::json::path::PropertyPath;
use crate::plan::engine::trial::trial;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::resource::Serial;

pub struct CureTrials<'a> {
    pub state: &'a State,
    pub registry: &'a Registry,
    /// The answer for each resource, and the provider that gave it.
    pub answers: HashMap<Serial, (&'a Consultation, &'a dyn Provider)>,
}

enum TrialOutcome {
    /// It needs a value from the user, or changes nothing that a provider was asked about.
    Untried,
    /// A provider that takes the entry with and without the edit shows nothing of the cause.
    Passed { had_symptom: bool },
    /// With a sentence that says why.
    Failed(String),
}

impl CureTrials<'_> {
    /// The cures of `verdict` that do not fail, with a better proof for those that pass.
    pub fn sift(&self, verdict: &Verdict) -> Tried {
        let mut tried = Tried {
            offers: verdict.offers.clone(),
            ..Tried::default()
        };
        let mut failure = None;
        for cure in &verdict.cures {
            match self.try_cure(cure, verdict) {
                // Beside a cure that is proven, one that is not has nothing to add.
                TrialOutcome::Untried | TrialOutcome::Failed(_)
                    if verdict.offers.iter().any(|it| it.proof >= Proof::Provider) => {}
                TrialOutcome::Untried => tried.cures.push(cure.clone()),
                TrialOutcome::Passed { had_symptom } => {
                    tried.is_confirmed |= had_symptom && tried.cures.is_empty();
                    tried.cures.push(Cure {
                        proof: Proof::Provider,
                        ..cure.clone()
                    });
                }
                TrialOutcome::Failed(why) => failure = failure.or(Some(why)),
            }
        }
        tried.refutation = failure.filter(|_| tried.cures.is_empty());
        tried
    }

    fn try_cure(&self, cure: &Cure, verdict: &Verdict) -> TrialOutcome {
        let Some(tried) = self.run(cure) else {
            return TrialOutcome::Untried;
        };
        let (mut is_taken, mut had_symptom, mut is_whole) = (false, false, true);
        for resource in tried
            .after
            .resources
            .iter()
            .filter(|it| tried.edited.contains(&it.serial))
        {
            let Some(((consultation, plugin), edited)) = self
                .answers
                .get(&resource.serial)
                .copied()
                .zip(entry_of(&tried.after, resource))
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
                .and_then(|declared| foresee(plugin, &edited, declared).ok().flatten());
            match foreseen.map_or_else(|| plugin.diff(&edited, &edited.inputs), Ok) {
                Ok(DiffResult::Takes) => {
                    is_taken = true;
                    had_symptom |= has_symptom(consultation, verdict);
                }
                Ok(diff) if fails(&diff, consultation, verdict) => {
                    return TrialOutcome::Failed(format!("After it: {}", of_diff(&diff)));
                }
                _ => is_whole = false,
            }
        }
        if is_whole && is_taken {
            TrialOutcome::Passed { had_symptom }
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

/// Whether the provider objects to the entry as it is stored, in the way that `verdict` explains.
fn has_symptom(consultation: &Consultation, verdict: &Verdict) -> bool {
    let of_stored = consultation
        .foreseen
        .as_ref()
        .filter(|_| consultation.anew.is_none());
    let before = of_stored.unwrap_or(&consultation.diff);
    let is_of_state_alone = verdict.step.is_none() && verdict.said.is_none();
    fails(before, consultation, verdict) || (is_of_state_alone && *before != DiffResult::Takes)
}

/// Whether the entry is still unreadable, still has the diff of `finding`, or is newly replaced.
fn fails(after: &DiffResult, consultation: &Consultation, verdict: &Verdict) -> bool {
    let key = verdict
        .path
        .as_deref()
        .filter(|_| verdict.step.is_some())
        .map(PropertyPath::parse);
    let has_the_diff =
        key.is_some_and(|key| after.paths().iter().any(|path| path.field() == key.field()));
    let was_replaced = consultation.diff.replaces()
        || consultation
            .foreseen
            .as_ref()
            .is_some_and(DiffResult::replaces);
    after.rejects() || has_the_diff || (after.replaces() && !was_replaced)
}
