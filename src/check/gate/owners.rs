//! The gate's rule about objects: no edit gives one a second owner.

use std::collections::HashMap;

use crate::error::Error;
use crate::facts::identity::{Claim, Sameness, owns_its_id, sameness};
use crate::facts::rivals::{Rivals, rivals};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::{Resource, Serial};

/// The pairs of owners that an edit brings, as refusals.
#[derive(Default)]
pub struct NewOwners {
    pub certain: Option<Error>,
    /// It may be another object, or be declared twice on purpose. Only the user knows.
    pub doubtful: Option<Error>,
}

/// `origin` is the state that the entries come from which `before` lacks, if they come from one.
pub fn new_owners(before: &State, after: &State, origin: Option<&State>) -> NewOwners {
    let mut found = NewOwners::default();
    let graph = Graph::new(&after.resources);
    let pairs = rivals(&graph, &after.keys, owns_its_id);
    if pairs.is_empty() {
        return found;
    }
    let earlier = Earlier::of(before);
    let in_origin = owner_counts(origin);
    for Rivals {
        first,
        second,
        sameness,
    } in pairs
    {
        let (first, second) = (&after.resources[first], &after.resources[second]);
        let is_harmless = second.delete && second.retain;
        let is_duplicate = first.urn == second.urn && !second.delete;
        if is_harmless || is_duplicate || earlier.were_rivals(first, second) {
            continue;
        }
        let (owner, newcomer) = if earlier.owned(first).is_some() {
            (first, second)
        } else {
            (second, first)
        };
        let times = |it: &Resource| {
            in_origin
                .get(&(it.type_token.as_str(), it.id.as_str()))
                .copied()
                .unwrap_or(0)
        };
        let needed = if first.type_token == second.type_token {
            2
        } else {
            1
        };
        let stood_together = times(first) >= needed && times(second) >= needed;
        let joins_owner = origin.is_some() && earlier.owned(owner).is_some();
        match (sameness, stood_together) {
            (Sameness::Same, false) => {
                found
                    .certain
                    .get_or_insert_with(|| refusal(owner, newcomer));
            }
            (Sameness::Same, true) | (Sameness::CannotTell, false) if joins_owner => {
                found.doubtful.get_or_insert_with(|| doubt(owner, newcomer));
            }
            _ => {}
        }
    }
    found
}

fn described(resource: &Resource) -> String {
    let mark = if resource.delete {
        ", which is marked for deletion"
    } else {
        ""
    };
    format!("{}{mark}", resource.urn.label())
}

fn refusal(owner: &Resource, newcomer: &Resource) -> Error {
    Error::refused(format!(
        "{} would become a second owner of the object of {}",
        newcomer.urn.label(),
        described(owner)
    ))
    .hint(
        "`up` would delete the object when it drops either entry, so --force does not allow this. If the other \
         entry is the wrong one, forget it first.",
    )
}

fn doubt(owner: &Resource, newcomer: &Resource) -> Error {
    Error::refused(format!(
        "{} has the id of {}, and may be a second owner of that object",
        newcomer.urn.label(),
        described(owner)
    ))
    .hint(
        "If they are one object, `up` deletes it when it drops either entry. If they are two, or the program \
         declares both, pass --force.",
    )
}

/// How many entries have each type and id.
fn owner_counts(state: Option<&State>) -> HashMap<(&str, &str), usize> {
    let mut counts = HashMap::new();
    for resource in state.iter().flat_map(|state| &state.resources) {
        *counts
            .entry((resource.type_token.as_str(), resource.id.as_str()))
            .or_default() += 1;
    }
    counts
}

struct Earlier<'a> {
    state: &'a State,
    graph: Graph<'a>,
    positions: HashMap<Serial, usize>,
}

impl<'a> Earlier<'a> {
    fn of(state: &'a State) -> Self {
        let positions = state
            .resources
            .iter()
            .enumerate()
            .map(|(at, it)| (it.serial, at));
        Self {
            state,
            graph: Graph::new(&state.resources),
            positions: positions.collect(),
        }
    }

    /// Where `resource` stood, if it owned an object with its present id.
    fn owned(&self, resource: &Resource) -> Option<usize> {
        let at = *self.positions.get(&resource.serial)?;
        let was = &self.state.resources[at];
        (was.id == resource.id && owns_its_id(was)).then_some(at)
    }

    fn were_rivals(&self, one: &Resource, other: &Resource) -> bool {
        let claim = |at| Claim::at(&self.graph, at, &self.state.keys);
        let both = self.owned(one).zip(self.owned(other));
        both.is_some_and(|(one, other)| sameness(&claim(one), &claim(other)) != Sameness::Different)
    }
}
