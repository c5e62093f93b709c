//! What happens to a provider's resources all at once: a refresh finds them gone, or their provider is replaced.

use crate::diagnose::account::{Account, Seen, Sighting};
use crate::facts::marks::has_random_id;
use crate::json::special::is_marker;
use std::collections::{HashMap, HashSet};

use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::diagnose::preview::Preview;
use crate::diagnose::step::{Diff, PreviewStep, StepOp};
use crate::facts::Facts;
use crate::facts::pointing::{Pointing, pointing};
use crate::grouping::grouped;
use crate::json::Json;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::urn::{ProviderRef, Urn};
use crate::words::{at_most, count};

fn provider_of(step: &PreviewStep) -> Urn {
    ProviderRef::parse(step.old.text("provider")).urn
}

/// One finding for each provider that a refresh shows not to look, or perhaps not to look, in the stack's account.
pub fn wrong_accounts(preview: &Preview, state: Option<&State>) -> Vec<Finding> {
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
        let mut finding = Finding {
            urn: Some(provider.to_string()),
            ..Finding::new(code, &fact)
        };
        finding.also_about(gone);
        finding.extra.is_unasked_loss = true;
        found.push(finding);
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

/// How many resources each provider's replacement takes with it.
pub fn replaced_with_providers(preview: &Preview) -> HashMap<Urn, usize> {
    let mut seen = HashSet::new();
    let mut counts = HashMap::new();
    for step in preview
        .changes()
        .filter(|step| step.op == StepOp::Replace && seen.insert(&step.urn))
    {
        *counts.entry(provider_of(step)).or_default() += 1;
    }
    counts
}

/// A setting that forces the replacement of a provider, and so of `users` resources.
pub fn replacing_setting(step: &PreviewStep, diff: &Diff, users: usize) -> Option<Finding> {
    let key = diff.path.field().filter(|_| diff.replaces && users > 0)?;
    let (old, new) = (step.old.get("inputs")?, step.new.get("inputs")?);
    let facts = Facts::of_type(step.urn.type_token());
    let takes = format!(
        "Pulumi would replace its {} with it",
        count(users, "resource")
    );
    if old.get(key) == new.get(key) && !new.get(key).is_some_and(is_hidden) {
        let fact = format!(
            "The provider's `{key}` is the stored one, and it reports a change all the same. {takes}."
        );
        let mut finding = Finding::new(&codes::EQUAL_VALUES, &fact).hinted(
            "Compare the provider's stored `outputs` with its `inputs`: it diffs against the outputs, and they should be alike.",
        );
        finding.extra.is_unasked_loss = true;
        return Some(finding);
    }
    let store = Cure::recipe("set-provider-config")
        .with("key", key)
        .on(&step.urn);
    let (fact, cure) = match pointing(facts, old, new) {
        Pointing::Elsewhere(setting) => {
            let fact =
                format!("By its `{setting}`, the provider now reaches another place. {takes}.");
            let hint =
                "If that is not meant, restore the setting in the program or its configuration.";
            return Some(Finding::new(&codes::PROVIDER_CHANGED, &fact).hinted(hint));
        }
        Pointing::Alike => (
            format!("Its `{key}` changes, and still reaches the same place. {takes} all the same."),
            store.labelled(format!("Store the new `{key}`")),
        ),
        Pointing::Unstated(_) | Pointing::Unclear(_) => (
            format!("Its `{key}` changes, and nothing here shows where that leads. {takes}."),
            Cure {
                is_last_resort: true,
                ..store.labelled(format!(
                    "Only if it reaches the same place, store the new `{key}`"
                ))
            },
        ),
    };
    let mut hint = "Once the state has the program's new setting, nothing is replaced.".to_owned();
    if let Some(setting) = facts.settling_setting() {
        hint += &format!(
            " Without an edit: give the provider a `{setting}`, run `up` with the old `{key}`, and change it then."
        );
    }
    let has_new_value = new.get(key).is_some_and(|value| !Json::is_empty(value));
    let mut finding = Finding::new(&codes::PROVIDER_CHANGED, &fact)
        .hinted(hint)
        .cured_by(has_new_value.then_some(cure));
    finding.extra.is_unasked_loss = true;
    Some(finding)
}

fn is_hidden(value: &Json) -> bool {
    value.any(|part| part.as_str().is_some_and(is_marker))
}

/// A setting that takes no resource with it.
pub fn changed_setting(step: &PreviewStep) -> Finding {
    let finding = Finding::new(
        &codes::PROVIDER_CHANGED,
        "A setting of this provider changes.",
    );
    if step.op != StepOp::Update {
        return finding;
    }
    finding.hinted("The provider is updated in place, which replaces nothing. Do not edit the state; see that it still reaches the same account.")
}
