//! The verdicts on a case. Deciding reads nothing else, and nothing changes its result.

use std::collections::HashSet;

use super::case::Case;
use super::diffs::fates::Fate;
use super::directory::Directory;
use super::{diffs, errors};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::inquiry::Inquiry;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Serial;
use crate::state::urn::Urn;

/// By where their evidence came from. Each cause is in one part only.
pub struct Decision {
    of_state: Vec<Verdict>,
    of_run: Vec<Verdict>,
    of_preview: Vec<Verdict>,
    of_providers: Vec<Verdict>,
    /// The objects that `up` would delete.
    pub fates: Vec<Fate>,
}

pub fn decide(case: &Case<'_>) -> Decision {
    let has_symptom = case.preview.is_some() || case.run.is_some();
    let state = case.state.filter(|_| has_symptom);
    let directory = state.map(Directory::of).unwrap_or_default();
    let (of_preview, fates) = diffs::explain(case, &directory);
    let mut of_run = errors::explain_run(case, &directory);
    let quoting: Vec<&Verdict> = of_preview.iter().filter(|it| it.said.is_some()).collect();
    of_run.retain(|own| !quoting.iter().any(|other| is_same_error(own, other)));
    let symptoms = || of_run.iter().chain(&of_preview);
    Decision {
        of_state: unexplained(case.of_state, symptoms()),
        of_providers: (case.asked.map(|asked| asked.untold(symptoms()))).unwrap_or_default(),
        of_run,
        of_preview,
        fates,
    }
}

impl Decision {
    /// Those of the state, the run, the preview and the providers.
    pub fn parts(&self) -> [&[Verdict]; 4] {
        [
            &self.of_state,
            &self.of_run,
            &self.of_preview,
            &self.of_providers,
        ]
    }

    fn symptoms(&self) -> impl Iterator<Item = &Verdict> {
        self.of_run.iter().chain(&self.of_preview)
    }

    /// What the history could add.
    pub fn inquiries(&self) -> Vec<Inquiry> {
        let mut seen = HashSet::new();
        let all = self.symptoms().flat_map(|it| &it.inquiries);
        all.filter(|it| seen.insert(*it)).cloned().collect()
    }

    /// What the providers could add: the resources of the symptoms, and those that a changing value is made from.
    pub fn resources_at_issue(&self, state: &State) -> HashSet<Serial> {
        let mut urns: HashSet<&Urn> = self.symptoms().flat_map(|it| &it.urns).collect();
        let of_steps = self.symptoms().filter(|it| it.step.is_some());
        let changing: HashSet<&Urn> = of_steps.filter_map(|it| it.urn.as_ref()).collect();
        for resource in state
            .resources
            .iter()
            .filter(|it| changing.contains(&it.urn))
        {
            let sources = resource
                .links
                .iter()
                .filter(|it| it.link == Link::PropertyDependency);
            urns.extend(sources.map(|it| &it.urn));
        }
        let named = state.resources.iter().filter(|it| urns.contains(&it.urn));
        let managed = named.filter(|it| it.custom && !it.is_provider());
        managed.map(|it| it.serial).collect()
    }
}

/// A mere suggestion is left out where a symptom has the same cure for each of its resources.
fn unexplained<'v>(
    of_state: &[Verdict],
    symptoms: impl Iterator<Item = &'v Verdict>,
) -> Vec<Verdict> {
    let mut explained: HashSet<(&Remedy, &Urn)> = HashSet::new();
    for cure in symptoms.flat_map(|verdict| &verdict.cures) {
        explained.extend(cure.targets.iter().map(|urn| (&cure.remedy, urn)));
    }
    let is_explained = |cure: &Cure| {
        let mut targets = cure.targets.iter();
        targets.all(|urn| explained.contains(&(&cure.remedy, urn)))
    };
    let is_told = |verdict: &Verdict| {
        let is_suggestion = verdict.is(&codes::RECIPE_APPLIES)
            || (verdict.is(&codes::STUCK_DELETE) && verdict.severity == Severity::Note);
        is_suggestion && verdict.cures.first().is_some_and(is_explained)
    };
    of_state.iter().filter(|it| !is_told(it)).cloned().collect()
}

fn is_same_error(of_run: &Verdict, of_preview: &Verdict) -> bool {
    let is_known = of_run.code == of_preview.code && !of_run.is(&codes::NOT_THE_STATE);
    of_run.urns.iter().all(|urn| of_preview.urns.contains(urn))
        && (is_known || of_run.said == of_preview.said)
}
