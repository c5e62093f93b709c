//! The gate's rule about objects: no edit gives one a second owner.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::error::Error;
use crate::facts::Facts;
use crate::facts::identity::{Claim, Sameness, owns_its_id, sameness};
use crate::facts::owners::{OtherStacks, Owners};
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
    let mut pairs = rivals(&graph, &after.keys, owns_its_id);
    pairs.extend(rivals_by_mark(before, after));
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
        let times = |it: &'_ Resource| {
            in_origin
                .get(&(it.type_token.as_str(), Facts::plain_id(&it.id)))
                .copied()
                .unwrap_or(0)
        };
        let is_one_id = Facts::plain_id(&first.id) == Facts::plain_id(&second.id);
        let needed = if first.type_token == second.type_token && is_one_id {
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

/// The entries of `after` that own an object under an id which no entry of `before` owned.
pub fn newcomers(before: &State, after: &State) -> HashSet<Serial> {
    let by_text: HashSet<*const u8> = before.resources.iter().map(|it| it.text.as_ptr()).collect();
    let edited = after
        .resources
        .iter()
        .filter(|it| !by_text.contains(&it.text.as_ptr()));
    let edited: Vec<&Resource> = edited.filter(|it| owns_its_id(it)).collect();
    if edited.is_empty() {
        return HashSet::new();
    }
    let owners = before.resources.iter().filter(|it| !it.external);
    let owned: HashSet<(Serial, &str)> = owners.map(|it| (it.serial, it.id.as_str())).collect();
    let new = edited
        .into_iter()
        .filter(|it| !owned.contains(&(it.serial, it.id.as_str())));
    new.map(|it| it.serial).collect()
}

/// The pairs with two ids for one object, of which one entry is new.
fn rivals_by_mark(before: &State, after: &State) -> Vec<Rivals> {
    let new = newcomers(before, after);
    if new.is_empty() {
        return Vec::new();
    }
    let (owners, all) = (Owners::of(after), &after.resources);
    let mut found = Vec::new();
    for second in (0..all.len()).filter(|at| new.contains(&all[*at].serial)) {
        let claim = owners.claim(second);
        for first in owners.candidates(&claim) {
            if Facts::plain_id(&all[first].id) != Facts::plain_id(&all[second].id)
                && sameness(&owners.claim(first), &claim) == Sameness::Same
            {
                found.push(Rivals {
                    first,
                    second,
                    sameness: Sameness::Same,
                });
            }
        }
    }
    found
}

/// The same for the owners that the `newcomers` of `after` have in other stacks.
pub fn owners_elsewhere(
    after: &State,
    newcomers: &HashSet<Serial>,
    others: &OtherStacks,
) -> NewOwners {
    let mut found = NewOwners::default();
    let owners = others.owners_of(after, |it| newcomers.contains(&it.serial));
    let Some(first) = owners.first() else {
        return found;
    };
    let (newcomer, owner, stack) = (first.of.urn.label(), first.owner.urn.label(), first.stack);
    if first.sameness == Sameness::Same {
        found.certain = Some(
            Error::refused(format!("{newcomer} would become a second owner of the object of {owner}, in `{stack}`"))
                .hint("`up` would delete the object when either stack drops its entry, so --force does not allow this. To have it here, `stackmend move` it."),
        );
    } else {
        found.doubtful = Some(
            Error::refused(format!("{newcomer} has the id of {owner} in `{stack}`, and may be a second owner of that object"))
                .hint("If they are one object, `up` deletes it when either stack drops its entry. If the stacks reach different accounts, pass --force."),
        );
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
fn owner_counts(state: Option<&State>) -> HashMap<(&str, Cow<'_, str>), usize> {
    let mut counts = HashMap::new();
    for resource in state.iter().flat_map(|state| &state.resources) {
        *counts
            .entry((resource.type_token.as_str(), Facts::plain_id(&resource.id)))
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
