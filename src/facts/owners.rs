//! Who owns an object: in one state, and in the other stacks.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::identity::{Claim, Sameness, across_stacks, owns_its_id, sameness};
use super::lookup::Facts;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Resource;

/// An object is compared with this many entries of its id.
const MOST_COMPARED: usize = 64;

/// The entries of one state that own an object.
pub struct Owners<'a> {
    state: &'a State,
    /// Its stack and its project.
    names: Option<(&'a str, &'a str)>,
    graph: Graph<'a>,
    by_id: HashMap<Cow<'a, str>, Vec<usize>>,
    /// It takes opening every entry, so it waits for a claim that has a mark.
    by_mark: OnceCell<HashMap<String, Vec<usize>>>,
}

impl<'a> Owners<'a> {
    pub fn of(state: &'a State) -> Self {
        let mut by_id: HashMap<Cow<'a, str>, Vec<usize>> = HashMap::new();
        for (at, resource) in state.resources.iter().enumerate() {
            if owns_its_id(resource) {
                by_id
                    .entry(Facts::plain_id(&resource.id))
                    .or_default()
                    .push(at);
            }
        }
        Self {
            state,
            names: state.stack_and_project(),
            graph: Graph::new(&state.resources),
            by_id,
            by_mark: OnceCell::new(),
        }
    }

    pub fn claim(&self, at: usize) -> Claim<'a> {
        Claim::at(&self.graph, at, &self.state.keys)
    }

    /// The positions of the entries that have the id or the mark of `claim`.
    pub fn candidates(&self, claim: &Claim<'_>) -> BTreeSet<usize> {
        let with_id = self.by_id.get(&*Facts::plain_id(&claim.resource.id));
        let with_mark = claim.mark().and_then(|mark| self.by_mark().get(&mark));
        let lists = with_id.into_iter().chain(with_mark);
        lists
            .flat_map(|list| list.iter().take(MOST_COMPARED))
            .copied()
            .collect()
    }

    fn by_mark(&self) -> &HashMap<String, Vec<usize>> {
        self.by_mark.get_or_init(|| {
            let mut by_mark: HashMap<String, Vec<usize>> = HashMap::new();
            for at in self.by_id.values().flatten() {
                if let Some(mark) = self.claim(*at).mark() {
                    by_mark.entry(mark).or_default().push(*at);
                }
            }
            for list in by_mark.values_mut() {
                list.sort_unstable();
            }
            by_mark
        })
    }
}

/// The stacks that may own what one stack is about to add or to delete.
#[derive(Default)]
pub struct OtherStacks {
    /// Each with the name that a report gives it.
    pub states: Vec<(String, State)>,
    /// A sentence for each that could not be read.
    pub unread: Vec<String>,
}

/// An entry of another stack that owns, or may own, an object.
pub struct OtherOwner<'a> {
    /// The entry that was asked about.
    pub of: &'a Resource,
    pub stack: &'a str,
    pub owner: &'a Resource,
    pub sameness: Sameness,
}

impl OtherStacks {
    /// For each entry of `state` that `counts`, its surest owner elsewhere. The certain ones come first.
    pub fn owners_of<'a>(
        &'a self,
        state: &'a State,
        counts: impl Fn(&Resource) -> bool,
    ) -> Vec<OtherOwner<'a>> {
        owners_in(&self.indexed(), state, counts)
    }

    /// The same for all entries of each of these stacks.
    pub fn owners_among_them(&self) -> Vec<Vec<OtherOwner<'_>>> {
        let indexed = self.indexed();
        let states = self.states.iter();
        states
            .map(|(_, state)| owners_in(&indexed, state, |_| true))
            .collect()
    }

    fn indexed(&self) -> Vec<(&str, Owners<'_>)> {
        let states = self.states.iter();
        states
            .map(|(name, state)| (name.as_str(), Owners::of(state)))
            .collect()
    }
}

/// Two copies of one stack are not two owners.
fn owners_in<'a>(
    stacks: &[(&'a str, Owners<'a>)],
    state: &'a State,
    counts: impl Fn(&Resource) -> bool,
) -> Vec<OtherOwner<'a>> {
    let names = state.stack_and_project();
    let others: Vec<_> = stacks
        .iter()
        .filter(|(_, other)| other.names != names)
        .collect();
    let graph = Graph::new(&state.resources);
    let mut found = Vec::new();
    for (at, resource) in state.resources.iter().enumerate() {
        if others.is_empty() || !counts(resource) || !owns_its_id(resource) {
            continue;
        }
        let claim = Claim::at(&graph, at, &state.keys);
        let mut owners = Vec::new();
        for (stack, other) in &others {
            for rival in other
                .candidates(&claim)
                .into_iter()
                .map(|at| other.claim(at))
            {
                owners.push(OtherOwner {
                    of: resource,
                    stack,
                    owner: rival.resource,
                    sameness: across_stacks(&claim, &rival, sameness(&claim, &rival)),
                });
            }
        }
        owners.retain(|it| it.sameness != Sameness::Different);
        found.extend(owners.into_iter().max_by_key(|it| it.sameness));
    }
    found.sort_by_key(|it| it.sameness != Sameness::Same);
    found
}
