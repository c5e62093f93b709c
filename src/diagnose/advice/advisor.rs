//! Making findings ready for the user: hints that name the state, and commands for their cures.

use std::collections::HashSet;

use super::choice::{Arguments, Choice};
use super::planner::{Planned, Planner};
use super::setting::Setting;
use super::together;
use crate::check::cure::{Cure, Offer};
use crate::check::finding::Finding;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::command::substitute_state;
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
}

impl Advisor<'_> {
    /// Gives each finding its commands, and returns those that fix several at once.
    pub fn advise(&self, findings: &mut [Finding]) -> Vec<Offer> {
        let Some(setting) = self.setting else {
            for finding in findings {
                finding.offers = finding
                    .cures
                    .iter()
                    .filter_map(|cure| self.pattern(cure))
                    .collect();
            }
            return Vec::new();
        };
        if findings.is_empty() {
            return Vec::new();
        }
        let planner = Planner::new(setting, self.registry);
        for finding in findings.iter_mut() {
            for text in finding.extra.history.iter_mut().chain([&mut finding.hint]) {
                *text = substitute_state(text, setting.arguments);
            }
            finding.also_about(&planner.struck_by(finding));
            let urn = finding.urn.as_deref().map(Urn::new);
            finding.is_ambiguous = urn.is_some_and(|urn| planner.names().is_ambiguous(&urn));
        }

        let mut shared = shared_offers(&planner, findings);
        let trials = (MOST_VISITS / setting.state.resources.len().max(1)).max(FEWEST_TRIALS);
        shared.extend(give_offers(&planner, findings, trials));

        shared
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

fn shared_offers(planner: &Planner<'_>, findings: &[Finding]) -> Vec<Offer> {
    let mut offers = Vec::new();
    if findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .count()
        > 1
        && planner.errors().count() > 1
    {
        offers.extend(planner.all_errors(None).map(|planned| planned.offer));
    }
    let others: Vec<&Finding> = findings
        .iter()
        .filter(|finding| finding.severity != Severity::Error)
        .collect();
    for group in together::alike(&others) {
        let Some(cure) = together::merged(&group) else {
            continue;
        };
        let resources = cure.targets.iter().collect::<HashSet<_>>().len();
        if group.iter().all(|finding| finding.urns.len() < resources)
            && let Some(Planned { mut offer, touched }) = planner.cure(&group, &cure)
        {
            let own: HashSet<&Urn> = cure.targets.iter().collect();
            offer.side_effects = touched
                .into_iter()
                .filter(|urn| !own.contains(urn))
                .collect();
            offer.summary = format!("For {}: {}", count(resources, "resource"), offer.summary);
            offers.push(offer);
        }
    }
    offers
}

/// Returns the offer for the mapping, which several findings share and which is tried once.
fn give_offers(
    planner: &Planner<'_>,
    findings: &mut [Finding],
    mut trials: usize,
) -> Option<Offer> {
    let is_mapping = |cure: &Cure| matches!(cure.remedy, Remedy::Rules(_));
    let first = findings.iter().find_map(|finding| {
        Some((
            finding,
            finding.cures.first().filter(|cure| is_mapping(cure))?,
        ))
    });
    let mapping = first.and_then(|(finding, cure)| planner.cure(&[finding], cure));
    for finding in findings {
        let (mut offers, mut moved) = (Vec::new(), Vec::new());
        for cure in &finding.cures {
            if is_mapping(cure) {
                offers.extend(mapping.clone());
                // Each finding of a mapping stands for all of it.
                moved.extend(mapping.iter().flat_map(|planned| planned.touched.clone()));
            } else if trials > 0 {
                trials -= 1;
                offers.extend(planner.cure(&[finding], cure));
            }
        }
        finding.also_about(&moved);
        let own: HashSet<&str> = finding.urns.iter().map(String::as_str).collect();
        for Planned { offer, touched } in &mut offers {
            offer.side_effects = touched
                .iter()
                .filter(|urn| !own.contains(urn.as_str()))
                .cloned()
                .collect();
        }
        for Planned { offer, .. } in offers {
            // A long command costs as much as several trials.
            trials = trials.saturating_sub(offer.args.len() / 4);
            finding.offers.push(offer);
        }
    }
    mapping.map(|planned| planned.offer)
}
