//! What a list of resources comes to: its types, its providers, and its largest members.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::grouping::grouped;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::urn::Urn;

const LARGEST: usize = 5;

#[derive(Serialize)]
pub struct Inventory {
    /// The commonest first.
    pub types: Vec<TypeCount>,
    pub providers: Vec<ProviderUse>,
    pub largest: Vec<Weight>,
}

#[derive(Serialize)]
pub struct TypeCount {
    #[serde(rename = "type")]
    pub type_token: String,
    pub resources: usize,
}

#[derive(Serialize)]
pub struct ProviderUse {
    pub urn: Urn,
    pub version: Option<String>,
    /// How many of the listed resources it manages.
    pub resources: usize,
}

#[derive(Serialize)]
pub struct Weight {
    pub urn: Urn,
    pub bytes: usize,
}

impl Inventory {
    /// `listed` are positions in `graph`.
    pub fn of(state: &State, graph: &Graph<'_>, listed: &[usize]) -> Self {
        let all = graph.resources;
        let by_type = grouped(listed.iter().map(|at| &all[*at]), |&resource| {
            &resource.type_token
        });
        let mut types: Vec<TypeCount> = by_type
            .iter()
            .map(|alike| TypeCount {
                type_token: alike[0].type_token.clone(),
                resources: alike.len(),
            })
            .collect();
        types.sort_by_key(|kind| Reverse(kind.resources));

        let mut users: BTreeMap<usize, usize> = BTreeMap::new();
        for at in listed.iter().copied() {
            if all[at].is_provider() {
                users.entry(at).or_default();
            }
            if let Some(provider) = graph.target(at, Link::Provider) {
                *users.entry(provider).or_default() += 1;
            }
        }
        let providers = users.into_iter().map(|(at, resources)| ProviderUse {
            urn: all[at].urn.clone(),
            version: all[at]
                .own_version(&state.keys)
                .map(|version| version.to_string()),
            resources,
        });

        let mut by_size = listed.to_vec();
        by_size.sort_by_key(|at| Reverse(all[*at].text.len()));
        let largest = by_size.into_iter().take(LARGEST).map(|at| Weight {
            urn: all[at].urn.clone(),
            bytes: all[at].text.len(),
        });
        Self {
            types,
            providers: providers.collect(),
            largest: largest.collect(),
        }
    }
}
