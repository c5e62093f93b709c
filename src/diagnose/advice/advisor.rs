//! Making findings ready for the user: hints that name the state, and commands for their cures.

use std::collections::HashSet;

use super::choice::{Arguments, Choice};
use super::planner::{Planned, Planner, Setting};
use super::together;
use crate::check::cure::{Cure, Offer};
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::command::substitute_state;
use crate::recipe::registry::Registry;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::words::count;

/// Each trial goes through the whole state. After this many resources in all, further findings have
/// only the command that they share.
const MOST_VISITS: usize = 400_000;
const FEWEST_TRIALS: usize = 12;
/// A command that mends several findings stands with no more than this many of them.
const MOST_REPEATED: usize = 16;

pub struct Advisor<'a> {
    pub setting: Option<Setting<'a>>,
    pub registry: &'a Registry,
}

impl Advisor<'_> {
    /// Gives each finding its commands, and returns those that mend several at once.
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
            finding.hint = substitute_state(&finding.hint, setting.arguments);
            let urn = finding.urn.as_deref().map(Urn::new);
            finding.is_ambiguous = urn.is_some_and(|urn| planner.names().is_ambiguous(&urn));
        }

        let renames: Vec<&Finding> = findings
            .iter()
            .filter(|finding| together::is_rename(finding))
            .collect();
        let mapping = if renames.len() > 1 {
            planner.renames(&renames)
        } else {
            None
        };
        let mut shared = shared_offers(&planner, findings);
        shared.extend(mapping.iter().map(|planned| planned.offer.clone()));
        let trials = (MOST_VISITS / setting.state.resources.len().max(1)).max(FEWEST_TRIALS);
        give_offers(&planner, findings, mapping.as_ref(), trials);

        // An id that tells two copies apart may repeat a secret.
        let mut offers: Vec<&mut Offer> = findings
            .iter_mut()
            .flat_map(|finding| &mut finding.offers)
            .collect();
        offers.retain(|offer| offer.summary.contains('`'));
        if !offers.is_empty() {
            let secrets = secret_texts(&[setting.state]);
            for offer in offers {
                offer.summary = secrets.scrub(&offer.summary);
            }
        }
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
            is_planned: false,
            shows_summary: false,
        })
    }
}

fn shared_offers(planner: &Planner<'_>, findings: &[Finding]) -> Vec<Offer> {
    let (errors, others): (Vec<&Finding>, Vec<&Finding>) = findings
        .iter()
        .partition(|finding| finding.severity == Severity::Error);
    let mut offers = Vec::new();
    if errors.len() > 1 {
        offers.extend(planner.all_errors(None).map(|planned| planned.offer));
    }
    let others: Vec<&Finding> = others
        .into_iter()
        .filter(|finding| !together::is_rename(finding))
        .collect();
    for group in together::alike(&others) {
        let Some(cure) = together::merged(&group) else {
            continue;
        };
        let resources = cure.targets.iter().collect::<HashSet<_>>().len();
        if group.iter().all(|finding| finding.urns.len() < resources)
            && let Some(Planned { mut offer, .. }) = planner.cure(&group, &cure)
        {
            offer.summary = format!("For {}: {}", count(resources, "resource"), offer.summary);
            offers.push(offer);
        }
    }
    offers
}

fn give_offers(
    planner: &Planner<'_>,
    findings: &mut [Finding],
    mapping: Option<&Planned>,
    mut trials: usize,
) {
    let mut repeated = 0;
    for finding in findings {
        let mut offers = Vec::new();
        for cure in &finding.cures {
            if trials == 0 {
                break;
            }
            trials -= 1;
            offers.extend(planner.cure(&[finding], cure));
        }
        if offers.is_empty()
            && together::is_rename(finding)
            && repeated < MOST_REPEATED
            && let Some(mapping) = mapping
        {
            repeated += 1;
            let offer = Offer {
                shows_summary: true,
                ..mapping.offer.clone()
            };
            offers.push(Planned {
                offer,
                touched: mapping.touched.clone(),
            });
        }
        for Planned { offer, touched } in offers {
            // A long command costs as much as several trials.
            trials = trials.saturating_sub(offer.args.len() / 4);
            finding.also_about(&touched);
            finding.offers.push(offer);
        }
    }
}
