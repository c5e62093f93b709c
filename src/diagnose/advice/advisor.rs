//! From verdicts to findings: each cure is tried, and gets its command.

use std::collections::HashSet;

use super::choice::{Arguments, Choice};
use super::planner::{Planned, Planner};
use super::setting::Setting;
use super::together;
use super::trials::CureTrials;
use crate::check::cure::{Cure, Offer};
use crate::check::finding::{Finding, Tried};
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::check::verdict::{Verdict, united};
use crate::check::wording::Wording;
use crate::recipe::registry::Registry;
use crate::state::urn::Urn;
use crate::words::count;

/// Each trial goes through the whole state. After this many resources in all, further findings have
/// only the command that they share.
const MOST_VISITS: usize = 400_000;
const FEWEST_TRIALS: usize = 12;

pub struct Advisor<'a> {
    pub setting: Option<Setting<'a>>,
    pub registry: &'a Registry,
    pub wording: Wording<'a>,
    /// Where the providers were asked.
    pub trials: Option<&'a CureTrials<'a>>,
}

pub struct Advice {
    /// One for each verdict, in their order.
    pub findings: Vec<Finding>,
    /// The commands that fix several at once.
    pub shared: Vec<Offer>,
}

impl<'a> Advisor<'a> {
    /// For the verdicts on one state, with nothing else known.
    pub fn of(setting: Setting<'a>, registry: &'a Registry) -> Self {
        Self {
            setting: Some(setting),
            registry,
            wording: setting.wording(),
            trials: None,
        }
    }

    pub fn advise(&self, verdicts: &[&Verdict]) -> Advice {
        let sifted = |it: &&'_ Verdict| {
            self.trials
                .map_or_else(|| Tried::not(it), |trials| trials.sift(it))
        };
        let mut all: Vec<(&Verdict, Tried)> = verdicts.iter().map(|it| (*it, sifted(it))).collect();
        let mut shared = Vec::new();
        if let Some(setting) = self.setting.filter(|_| !all.is_empty()) {
            let planner = Planner::new(setting, self.registry);
            for (verdict, tried) in &mut all {
                tried.reached = united(verdict.urns.clone(), &planner.struck_by(verdict));
                tried.is_ambiguous = verdict
                    .urn
                    .as_ref()
                    .is_some_and(|urn| planner.names().is_ambiguous(urn));
            }
            shared = shared_offers(&planner, &all);
            let trials = (MOST_VISITS / setting.state.resources.len().max(1)).max(FEWEST_TRIALS);
            shared.extend(give_offers(&planner, &mut all, trials));
        } else {
            for (_, tried) in &mut all {
                tried.offers = tried
                    .cures
                    .iter()
                    .filter_map(|cure| self.pattern(cure))
                    .collect();
            }
        }
        let worded = |(verdict, tried)| Finding::of(verdict, tried, &self.wording);
        Advice {
            findings: all.into_iter().map(worded).collect(),
            shared,
        }
    }

    /// What the command would look like, where there is no state to try it on.
    fn pattern(&self, cure: &Cure) -> Option<Offer> {
        let mut choice = Choice::of(cure, self.registry).ok()?;
        choice.targets = cure.targets.iter().map(Urn::to_string).collect();
        choice.leave_open();
        let Arguments { args, needs } = Arguments::of(&[choice]);
        let args = [vec!["apply".to_owned(), "STATE".to_owned()], args].concat();
        Some(Offer {
            summary: cure.label.clone(),
            args,
            needs,
            ..Offer::default()
        })
    }
}

fn shared_offers(planner: &Planner<'_>, all: &[(&Verdict, Tried)]) -> Vec<Offer> {
    let mut offers = Vec::new();
    let (errors, others): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|(it, _)| it.severity == Severity::Error);
    if errors.len() > 1 && planner.errors().count() > 1 {
        offers.extend(planner.all_errors(None).map(|planned| planned.offer));
    }
    for group in together::alike(others, |(_, tried)| tried.cures.first()) {
        let firsts: Vec<&Cure> = group
            .iter()
            .filter_map(|(_, it)| it.cures.first())
            .collect();
        let Some(cure) = together::merged(&firsts) else {
            continue;
        };
        let own: HashSet<&Urn> = cure.targets.iter().collect();
        let verdicts: Vec<&Verdict> = group.iter().map(|(verdict, _)| *verdict).collect();
        if group
            .iter()
            .all(|(_, tried)| tried.reached.len() < own.len())
            && let Some(Planned { mut offer, touched }) = planner.cure(&verdicts, &cure)
        {
            offer.side_effects = touched
                .into_iter()
                .filter(|urn| !own.contains(urn))
                .collect();
            offer.summary = format!("For {}: {}", count(own.len(), "resource"), offer.summary);
            offers.push(offer);
        }
    }
    offers
}

/// Returns the offer for the mapping, which several verdicts share and which is tried once.
fn give_offers(
    planner: &Planner<'_>,
    all: &mut [(&Verdict, Tried)],
    mut trials: usize,
) -> Option<Offer> {
    let is_mapping = |cure: &&Cure| matches!(cure.remedy, Remedy::Rules(_));
    let first = all
        .iter()
        .find_map(|(verdict, tried)| Some((*verdict, tried.cures.first().filter(is_mapping)?)));
    let mapping = first.and_then(|(verdict, cure)| planner.cure(&[verdict], cure));
    for (verdict, tried) in all {
        let mut planned = Vec::new();
        for cure in &tried.cures {
            if is_mapping(&cure) {
                planned.extend(mapping.clone());
                // Each verdict of a mapping stands for all of it.
                tried
                    .reached
                    .extend(mapping.iter().flat_map(|it| it.touched.clone()));
            } else if trials > 0 {
                trials -= 1;
                planned.extend(planner.cure(&[verdict], cure));
            }
        }
        let own: HashSet<&Urn> = tried.reached.iter().collect();
        for Planned { mut offer, touched } in planned {
            offer.side_effects = touched
                .into_iter()
                .filter(|urn| !own.contains(urn))
                .collect();
            // A long command costs as much as several trials.
            trials = trials.saturating_sub(offer.args.len() / 4);
            tried.offers.push(offer);
        }
    }
    mapping.map(|planned| planned.offer)
}
