//! A refresh that misses a provider's resources, as one does with another account's credentials.

use std::collections::HashSet;

use crate::asking::account::{Account, Seen, Sighting};
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::facts::Facts;
use crate::facts::marks::has_random_id;
use crate::grouping::grouped;
use crate::runs::preview::Preview;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::urn::{ProviderRef, Urn};
use crate::words::{at_most, count};

fn provider_of(step: &PreviewStep) -> Urn {
    ProviderRef::parse(step.old.text("provider")).urn
}

/// One verdict for each provider that a refresh shows not to look, or perhaps not to look, in the stack's account.
pub fn wrong_accounts(preview: &Preview, state: Option<&State>) -> Vec<Verdict> {
    let missed = preview.missed_by_refresh();
    let creates = preview
        .steps
        .iter()
        .filter(|step| step.op == StepOp::Create);
    let created: HashSet<&Urn> = creates.map(|step| &step.urn).collect();
    let refreshed = preview.steps.iter().filter(|step| {
        step.is_refresh
            && !step.old.text("provider").is_empty()
            && !Facts::of_type(step.urn.type_token()).reads_nothing_back()
    });
    let mut found = Vec::new();
    for steps in grouped(refreshed, |&step| provider_of(step)) {
        let provider = provider_of(steps[0]);
        let urns = steps.iter().map(|step| &step.urn);
        let gone: Vec<&Urn> = urns.filter(|urn| missed.contains(urn)).collect();
        if gone.is_empty() {
            continue;
        }
        let sightings = sightings(&steps, &missed, state);
        let (code, doubt) = match Account::of(&sightings) {
            Account::Another => (&codes::WRONG_ACCOUNT, ""),
            Account::InDoubt if gone.iter().any(|urn| created.contains(urn)) => (
                &codes::CANNOT_TELL,
                " `up` would create that again, and nothing shows that the credentials are for the stack's own account.",
            ),
            _ => continue,
        };
        let share = if gone.len() == sightings.len() {
            "any".to_owned()
        } else {
            gone.len().to_string()
        };
        let names = at_most(5, gone.iter().map(|urn| urn.name().to_owned())).join(", ");
        let fact = format!(
            "The refresh does not find {share} of this provider's {}: {names}.{doubt}",
            count(sightings.len(), "resource")
        );
        let verdict = Verdict {
            urn: Some(provider),
            ..Verdict::new(code, &fact)
        };
        found.push(verdict.also_about(gone).endangering(Danger::RefreshDrops));
    }
    found
}

/// `steps` are one provider's. A preview shows no mark that was read, and may leave out what is unchanged.
fn sightings(
    steps: &[&PreviewStep],
    missed: &HashSet<&Urn>,
    state: Option<&State>,
) -> Vec<Sighting> {
    let of_step = |step: &&PreviewStep| {
        let token = step.urn.type_token();
        let seen = if missed.contains(&step.urn) {
            Seen::Missing
        } else if has_random_id(&step.old) {
            Seen::Itself
        } else {
            Seen::ByName
        };
        let is_regional = Facts::of_type(token).is_regional(token);
        Sighting { seen, is_regional }
    };
    let mut sightings: Vec<Sighting> = steps.iter().map(of_step).collect();
    let provider = provider_of(steps[0]);
    let stored = state.iter().flat_map(|state| &state.resources);
    let managed = stored.filter(|it| {
        it.link(Link::Provider)
            .is_some_and(|link| link.urn == provider)
    });
    let unshown = Sighting {
        seen: Seen::ByName,
        is_regional: true,
    };
    sightings.resize(managed.count().max(steps.len()), unshown);
    sightings
}
