//! The entries of one state that may stand for one object, found without comparing every pair.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::identity::{Claim, Sameness, sameness};
use super::lookup::Facts;
use crate::secrets::keyring::Keyring;
use crate::state::graph::Graph;
use crate::state::resource::Resource;

/// Of the entries with one id, each is compared with this many, and with the first of its own type and provider.
const MOST_RIVALS: usize = 16;

/// Two entries of one state that may own one object, by their positions.
pub struct Rivals {
    /// A live one, where either is.
    pub first: usize,
    pub second: usize,
    pub sameness: Sameness,
}

/// Among the entries that `count`, each that stands, or may stand, for the object of an earlier one.
pub fn rivals(
    graph: &Graph<'_>,
    keys: &Arc<Keyring>,
    counts: fn(&Resource) -> bool,
) -> Vec<Rivals> {
    let all = graph.resources;
    let mut first_with_id: HashMap<Cow<'_, str>, usize> = HashMap::with_capacity(all.len());
    let mut sharing: HashMap<usize, Vec<usize>> = HashMap::new();
    for (at, resource) in all
        .iter()
        .enumerate()
        .filter(|(_, resource)| resource.custom)
    {
        let first = *first_with_id
            .entry(Facts::plain_id(&resource.id))
            .or_insert(at);
        if first != at {
            sharing.entry(first).or_insert_with(|| vec![first]).push(at);
        }
    }
    let mut found = Vec::new();
    for mut positions in sharing.into_values() {
        positions.retain(|at| counts(&all[*at]));
        positions.sort_by_key(|at| all[*at].delete);
        found.extend(rivals_among(graph, keys, &positions));
    }
    found.sort_by_key(|rivals| (rivals.second, rivals.first));
    found
}

fn rivals_among(graph: &Graph<'_>, keys: &Arc<Keyring>, positions: &[usize]) -> Vec<Rivals> {
    let claims: Vec<Claim<'_>> = positions
        .iter()
        .map(|at| Claim::at(graph, *at, keys))
        .collect();
    let mut first_alike = HashMap::new();
    let mut found = Vec::new();
    for (later, claim) in claims.iter().enumerate() {
        let provider = claim.provider.map(|provider| provider.serial);
        let alike = *first_alike
            .entry((&claim.resource.type_token, provider))
            .or_insert(later);
        let earlier = (0..later.min(MOST_RIVALS))
            .chain((MOST_RIVALS..later).contains(&alike).then_some(alike));
        for earlier in earlier.filter(|earlier| !claims[*earlier].resource.delete) {
            let sameness = sameness(&claims[earlier], claim);
            if sameness != Sameness::Different {
                found.push(Rivals {
                    first: positions[earlier],
                    second: positions[later],
                    sameness,
                });
            }
        }
    }
    found
}
