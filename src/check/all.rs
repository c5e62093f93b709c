//! Running every family of checks.

use std::sync::Arc;

use super::finding::{Finding, Findings};
use super::{copies, deployment, fields, identity, links, providers, secrets, values};
use crate::parallel;
use crate::secrets::keyring::Keyring;
use crate::state::State;
use crate::state::graph::Graph;

/// Every problem in `state`, worst first. With a passphrase, each secret is opened too.
pub fn check(state: &State) -> Vec<Finding> {
    check_with(state, &state.keys)
}

pub fn check_with(state: &State, keys: &Arc<Keyring>) -> Vec<Finding> {
    let graph = Graph::new(&state.resources);
    let check_headers = || {
        let mut found = Findings::default();
        deployment::check(state, &mut found);
        fields::check(state, &mut found);
        identity::check(state, &graph, &mut found);
        copies::check(&graph, &mut found);
        found.finish()
    };
    let check_references_and_values = || {
        let mut found = Findings::default();
        let missing = links::check(&graph, &mut found);
        providers::check(state, &graph, &mut found);
        let census = values::check(state, keys, &graph, &missing, &mut found);
        secrets::check(keys, &census, &mut found);
        found.finish()
    };
    let (mut found, more) = parallel::both(check_headers, check_references_and_values);
    found.extend(more);
    found.sort_by_key(|finding| finding.severity);
    found
}
