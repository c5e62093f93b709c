//! Running every family of checks.

use std::collections::HashMap;
use std::sync::Arc;

use super::families::{copies, deployment, fields, identity, links, providers, secrets, values};
use super::finding::Finding;
use super::verdict::{Verdict, Verdicts};
use super::wording::Wording;
use crate::check::severity::Severity;
use crate::parallel;
use crate::secrets::keyring::Keyring;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;

/// Every problem in `state`, worst first. With a passphrase, each secret is opened too.
pub fn check(state: &State) -> Vec<Finding> {
    let worded = |verdict| Finding::untried(verdict, &Wording::default());
    verdicts_on(state).iter().map(worded).collect()
}

pub fn verdicts_on(state: &State) -> Vec<Verdict> {
    let mut found = check_with(state, &state.keys);
    found.extend(with_all_urns(super::families::leaks::check(state), state));
    scrubbed(found, &[state])
}

pub fn scrubbed(verdicts: Vec<Verdict>, states: &[&State]) -> Vec<Verdict> {
    // No note quotes a value.
    if verdicts.iter().all(|it| it.severity == Severity::Note) {
        return verdicts;
    }
    let secrets = secret_texts(states);
    verdicts
        .into_iter()
        .map(|it| it.scrubbed(&secrets))
        .collect()
}

/// The verdicts as they are, with secrets unmasked.
pub fn check_with(state: &State, keys: &Arc<Keyring>) -> Vec<Verdict> {
    let graph = Graph::new(&state.resources);
    let check_headers = || {
        let mut found = Verdicts::default();
        deployment::check(state, &mut found);
        fields::check(state, &mut found);
        identity::check(state, &graph, &mut found);
        copies::check(&graph, keys, &mut found);
        found.finish()
    };
    let check_references_and_values = || {
        let mut found = Verdicts::default();
        let missing = links::check(&graph, &mut found);
        providers::check(state, &graph, &mut found);
        let census = values::check(state, keys, &graph, &missing, &mut found);
        secrets::check(keys, &census, &mut found);
        secrets::check_cloud_key(state, &mut found);
        found.finish()
    };
    let (mut found, more) = parallel::both(check_headers, check_references_and_values);
    found.extend(more);
    found.sort_by_key(|verdict| verdict.severity);
    with_all_urns(found, state)
}

fn with_all_urns(verdicts: Vec<Verdict>, state: &State) -> Vec<Verdict> {
    if verdicts.iter().all(|verdict| verdict.instances.len() < 2) {
        return verdicts;
    }
    let urns: HashMap<Serial, &Urn> = state
        .with_pending()
        .map(|resource| (resource.serial, &resource.urn))
        .collect();
    let with_own = |verdict: Verdict| {
        let serials = verdict.instances.iter().filter_map(|it| it.serial);
        let own: Vec<&Urn> = serials.filter_map(|it| urns.get(&it).copied()).collect();
        verdict.also_about(own)
    };
    verdicts.into_iter().map(with_own).collect()
}
