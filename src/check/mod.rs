//! Findings: what `pulumi stack import` would reject, and what it would wrongly let through.

pub(crate) mod codes;
mod copies;
mod deployment;
mod fields;
pub(crate) mod finding;
pub(crate) mod gate;
mod identity;
mod links;
mod providers;
mod secrets;
mod values;

use std::sync::Arc;

use self::finding::{Finding, Findings};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::keyring::Keyring;

/// Every problem in `state`, worst first. With a passphrase, each secret is opened too.
pub fn check(state: &State) -> Vec<Finding> {
    check_with(state, &state.keys)
}

fn check_with(state: &State, keys: &Arc<Keyring>) -> Vec<Finding> {
    let graph = Graph::new(&state.resources);
    let who = || {
        let mut found = Findings::default();
        deployment::check(state, &mut found);
        fields::check(state, &mut found);
        identity::check(state, &graph, &mut found);
        copies::check(&graph, &mut found);
        found.finish()
    };
    let what = || {
        let mut found = Findings::default();
        let missing = links::check(&graph, &mut found);
        providers::check(state, &graph, &mut found);
        let census = values::check(state, keys, &graph, &missing, &mut found);
        secrets::check(keys, &census, &mut found);
        found.finish()
    };
    let (mut found, more) = crate::parallel::both(who, what);
    found.extend(more);
    found.sort_by_key(|finding| finding.severity);
    found
}
