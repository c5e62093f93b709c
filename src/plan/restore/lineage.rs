//! What each resource of an older copy has become: still there, there under another URN, or lost.

use std::collections::HashMap;

use crate::facts::Facts;
use crate::facts::identity::{Claim, Sameness, owns_its_id, sameness};
use crate::state::State;
use crate::state::graph::Graph;

/// Positions are in `then` for the older copy's resources, and in `now` for the present ones.
pub struct Lineage<'a> {
    old: &'a State,
    present: &'a State,
    pub then: Graph<'a>,
    pub now: Graph<'a>,
    /// The live resources that did not have their id under their URN then, by that id.
    newcomers: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Lineage<'a> {
    pub fn new(old: &'a State, present: &'a State) -> Self {
        let then = Graph::new(&old.resources);
        let mut newcomers: HashMap<&str, Vec<usize>> = HashMap::new();
        for (at, resource) in present.resources.iter().enumerate() {
            let was_there = then
                .copies(&resource.urn)
                .any(|copy| old.resources[copy].id == resource.id);
            if !was_there && !resource.delete && owns_its_id(resource) {
                newcomers.entry(&resource.id).or_default().push(at);
            }
        }
        Self {
            old,
            present,
            then,
            now: Graph::new(&present.resources),
            newcomers,
        }
    }

    /// The live resource that has the same URN now.
    pub fn same_urn(&self, old: usize) -> Option<usize> {
        self.now
            .copies(&self.then.resources[old].urn)
            .find(|at| !self.now.resources[*at].delete)
    }

    /// The resource that stands for the same cloud object under a URN that is new since.
    pub fn renamed(&self, old: usize) -> Option<usize> {
        let candidates = self.newcomers.get(self.then.resources[old].id.as_str())?;
        let claim = self.old_claim(old);
        candidates
            .iter()
            .copied()
            .find(|at| sameness(&claim, &self.present_claim(*at)) == Sameness::Same)
    }

    pub fn successor(&self, old: usize) -> Option<usize> {
        self.same_urn(old).or_else(|| self.renamed(old))
    }

    /// A copy that was marked for deletion is not missed.
    pub fn is_lost(&self, old: usize) -> bool {
        !self.then.resources[old].delete && self.successor(old).is_none()
    }

    /// Whether its URN stands for another object now, and no entry for its own.
    pub fn is_displaced(&self, old: usize) -> bool {
        let was = &self.then.resources[old];
        let mut copies = self.now.copies(&was.urn).map(|at| &self.now.resources[at]);
        !was.delete
            && owns_its_id(was)
            && self.same_urn(old).is_some()
            && copies.all(|it| Facts::plain_id(&it.id) != Facts::plain_id(&was.id))
            && self.renamed(old).is_none()
    }

    pub fn old_claim(&self, at: usize) -> Claim<'a> {
        Claim::at(&self.then, at, &self.old.keys)
    }

    pub fn present_claim(&self, at: usize) -> Claim<'a> {
        Claim::at(&self.now, at, &self.present.keys)
    }
}
