//! Running every family of checks.

use std::collections::HashMap;
use std::sync::Arc;

use super::finding::{Finding, Findings};
use super::{copies, deployment, fields, identity, links, providers, secrets, values};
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
    let mut found = check_with(state, &state.keys);
    let mut leaked = super::leaks::check(state);
    list_urns(&mut leaked, state);
    found.extend(leaked);
    scrub_all(&mut found, &[state]);
    found
}

pub fn scrub_all(findings: &mut [Finding], states: &[&State]) {
    // No note quotes a value.
    if findings
        .iter()
        .any(|finding| finding.severity != Severity::Note)
    {
        let secrets = secret_texts(states);
        for finding in findings {
            finding.scrub(&secrets);
        }
    }
}

/// The findings as they are, with secrets unmasked.
pub fn check_with(state: &State, keys: &Arc<Keyring>) -> Vec<Finding> {
    let graph = Graph::new(&state.resources);
    let check_headers = || {
        let mut found = Findings::default();
        deployment::check(state, &mut found);
        fields::check(state, &mut found);
        identity::check(state, &graph, &mut found);
        copies::check(&graph, keys, &mut found);
        found.finish()
    };
    let check_references_and_values = || {
        let mut found = Findings::default();
        let missing = links::check(&graph, &mut found);
        providers::check(state, &graph, &mut found);
        let census = values::check(state, keys, &graph, &missing, &mut found);
        secrets::check(keys, &census, &mut found);
        secrets::check_cloud_key(state, &mut found);
        found.finish()
    };
    let (mut found, more) = parallel::both(check_headers, check_references_and_values);
    found.extend(more);
    found.sort_by_key(|finding| finding.severity);
    list_urns(&mut found, state);
    found
}

fn list_urns(findings: &mut [Finding], state: &State) {
    if findings.iter().all(|finding| finding.instances.len() < 2) {
        return;
    }
    let urns: HashMap<Serial, &Urn> = state
        .with_pending()
        .map(|resource| (resource.serial, &resource.urn))
        .collect();
    for finding in findings {
        let serials = finding
            .instances
            .iter()
            .filter_map(|instance| instance.serial);
        let own: Vec<&Urn> = serials
            .filter_map(|serial| urns.get(&serial).copied())
            .collect();
        finding.also_about(own);
    }
}
