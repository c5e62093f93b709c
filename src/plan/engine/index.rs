//! Finding a few resources without going through all, so that a thousand rules cost no more than
//! one pass each over what they name.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::parallel;
use crate::state::graph::references::Link;
use crate::state::graph::{Graph, order};
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;
use crate::state::{State, select};

/// Up to this many resources are looked up one by one; for more, a pass over all is no slower.
pub const FEW: usize = 64;

fn key(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}

/// Positions in [`State::with_pending`].
pub struct Index {
    by_serial: HashMap<Serial, usize>,
    /// By the hash of a name that they have, or once had.
    by_name: OnceCell<HashMap<u64, Vec<usize>>>,
}

impl Index {
    pub fn of(state: &State) -> Self {
        let by_serial = state
            .with_pending()
            .enumerate()
            .map(|(at, resource)| (resource.serial, at))
            .collect();
        Self {
            by_serial,
            by_name: OnceCell::new(),
        }
    }

    pub fn position(&self, serial: Serial) -> Option<usize> {
        self.by_serial.get(&serial).copied()
    }

    pub fn add_name(&mut self, at: usize, resource: &Resource) {
        let Some(by_name) = self.by_name.get_mut() else {
            return;
        };
        let namesakes = by_name.entry(key(resource.urn.name())).or_default();
        if !namesakes.contains(&at) {
            namesakes.push(at);
        }
    }

    pub fn named<'s>(&self, state: &'s State, name: &str) -> Vec<&'s Resource> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<u64, Vec<usize>> = HashMap::new();
            for (at, resource) in state.with_pending().enumerate() {
                by_name
                    .entry(key(resource.urn.name()))
                    .or_default()
                    .push(at);
            }
            by_name
        });
        let positions = by_name.get(&key(name)).into_iter().flatten();
        positions
            .filter_map(|at| state.at(*at))
            .filter(|resource| resource.urn.name() == name)
            .collect()
    }

    /// What `target` names, if that can be told from its name alone.
    pub fn by_target<'s>(&self, state: &'s State, target: &str) -> Option<Vec<&'s Resource>> {
        select::among_namesakes(target, |name| self.named(state, name))
    }
}

/// For the hash of each URN, the positions of the resources that have it or mention it, and perhaps of some that once did.
pub struct Referrers(HashMap<u64, Vec<usize>>);

impl Referrers {
    /// `None` for a state in which a rename may have effects far from itself: one with copies of a URN,
    /// missing or misplaced resources, pending operations or snippets.
    pub fn of(state: &State) -> Option<Self> {
        let graph = Graph::new(&state.resources);
        let is_whole = |at: usize| {
            graph
                .binding(at)
                .all(|reference| graph.resolve(at, reference).is_some())
        };
        let is_plain = state.pending.is_empty()
            && state.skeleton.list("snippets").is_empty()
            && graph.repeated().is_empty()
            && (0..state.resources.len()).all(is_whole)
            && !order::has_forward(&graph.prerequisites());
        if !is_plain {
            return None;
        }

        let mentions = parallel::map(&state.resources, |resource| {
            let mut keys: Vec<u64> = resource
                .links
                .iter()
                .map(|reference| key(reference.urn.as_str()))
                .collect();
            keys.push(key(resource.urn.as_str()));
            if resource.needs_inspection {
                let in_values = resource.value_references(&resource.open(&state.keys).ok()?);
                keys.extend(
                    in_values
                        .iter()
                        .map(|reference| key(reference.urn.as_str())),
                );
            }
            Some(keys)
        });
        let mut referrers: HashMap<u64, Vec<usize>> = HashMap::new();
        for (at, keys) in mentions.into_iter().enumerate() {
            for key in keys? {
                referrers.entry(key).or_default().push(at);
            }
        }
        Some(Self(referrers))
    }

    fn around(&self, urn: &Urn) -> &[usize] {
        self.0.get(&key(urn.as_str())).map_or(&[], Vec::as_slice)
    }

    pub fn knows(&self, urn: &Urn) -> bool {
        !self.around(urn).is_empty()
    }

    /// The resources at `seeds`, their descendants, and all that mention one of those, in the state's order.
    pub fn region(&self, resources: &[Resource], seeds: Vec<usize>) -> Vec<Resource> {
        let mut region = BTreeSet::new();
        let mut expanded = HashSet::new();
        let mut todo = seeds;
        while let Some(at) = todo.pop() {
            if !expanded.insert(at) {
                continue;
            }
            let urn = &resources[at].urn;
            for other in self.around(urn) {
                region.insert(*other);
                if resources[*other]
                    .link(Link::Parent)
                    .is_some_and(|parent| parent.urn == *urn)
                {
                    todo.push(*other);
                }
            }
        }
        region.into_iter().map(|at| resources[at].clone()).collect()
    }

    /// Whatever mentioned `old` now mentions `new`.
    pub fn follow(&mut self, old: &Urn, new: &Urn) {
        let moved = self.0.remove(&key(old.as_str())).unwrap_or_default();
        self.0.entry(key(new.as_str())).or_default().extend(moved);
    }

    pub fn add(&mut self, at: usize, mentioned: &Urn) {
        self.0.entry(key(mentioned.as_str())).or_default().push(at);
    }
}
