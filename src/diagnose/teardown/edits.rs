//! From the ways that were chosen to the entries that change.

use std::collections::HashSet;

use super::blocker::{Blocker, Kind, Way};
use super::outcome::is_in_cloud;
use crate::facts::role::{Role, Roles};
use crate::plan::unblock::Unblocking;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Serial;

#[derive(Clone, Default)]
pub struct Choices {
    pub renew: bool,
    pub lift: Vec<Kind>,
    pub forget: Vec<Kind>,
}

impl Choices {
    pub fn way_past(&self, blocker: &Blocker) -> Option<Way> {
        blocker.ways.iter().copied().find(|way| match way {
            Way::Renew => self.renew,
            Way::Forget => self.forget.contains(&blocker.kind),
            Way::Lift => self.lift.contains(&blocker.kind),
        })
    }

    pub fn take(&mut self, kind: Kind, way: Way) {
        match way {
            Way::Renew => self.renew = true,
            Way::Forget => self.forget.push(kind),
            Way::Lift => self.lift.push(kind),
        }
    }

    /// The flags of `unblock`.
    pub fn arguments(&self) -> Vec<String> {
        let mut all = Vec::from_iter(self.renew.then(|| Way::Renew.arguments(Kind::Stale)));
        all.extend(self.lift.iter().map(|kind| Way::Lift.arguments(*kind)));
        all.extend(self.forget.iter().map(|kind| Way::Forget.arguments(*kind)));
        all.concat()
    }

    /// An object that is kept for one reason has no guard lifted for another.
    pub fn edits(&self, state: &State, blockers: &[Blocker]) -> Unblocking {
        let taken = |way| {
            blockers
                .iter()
                .filter(move |it| self.way_past(it) == Some(way))
        };
        let mut edits = Unblocking::default();
        let mut kept = HashSet::new();
        for blocker in taken(Way::Forget) {
            let own = if blocker.kind.keeps_surroundings() {
                &mut kept
            } else {
                &mut edits.forgotten
            };
            own.extend(blocker.members.iter().map(|it| it.serial));
        }
        edits.forgotten.extend(with_surroundings(state, &kept));
        for member in taken(Way::Lift)
            .flat_map(|it| &it.members)
            .filter(|it| !edits.forgotten.contains(&it.serial))
        {
            match &member.lift {
                Some(lift) => edits.outputs.push((member.serial, lift.clone())),
                None => drop(edits.unprotected.insert(member.serial)),
            }
        }
        edits
    }
}

/// `kept`, with what lies in them, as a schema does in its database; and all that any of those needs.
/// A destroy would otherwise delete part of what was to be kept, or fail on it.
fn with_surroundings(state: &State, kept: &HashSet<Serial>) -> HashSet<Serial> {
    let (graph, all) = (Graph::new(&state.resources), &state.resources);
    let mut contents = vec![Vec::new(); all.len()];
    for (at, resource) in all.iter().enumerate() {
        let roles = Roles::of(&resource.type_token);
        for link in &resource.links {
            let key = link.path.get(1).and_then(|it| it.key()).unwrap_or_default();
            let is_placed = link.link == Link::PropertyDependency
                && (roles.role(key) == Role::Places || key == "metadata");
            if is_placed || matches!(link.link, Link::Parent | Link::DeletedWith) {
                graph
                    .resolve(at, link)
                    .into_iter()
                    .for_each(|holder| contents[holder].push(at));
            }
        }
    }
    let own = (0..all.len()).filter(|at| kept.contains(&all[*at].serial));
    let whole = reached(reached(own.collect(), &contents), &graph.prerequisites());
    let objects = whole
        .into_iter()
        .map(|at| &all[at])
        .filter(|it| is_in_cloud(it) || kept.contains(&it.serial));
    objects.map(|it| it.serial).collect()
}

fn reached(mut found: Vec<usize>, next: &[Vec<usize>]) -> Vec<usize> {
    let mut seen: HashSet<usize> = found.iter().copied().collect();
    let mut done = 0;
    while let Some(at) = found.get(done).copied() {
        found.extend(next[at].iter().filter(|it| seen.insert(**it)));
        done += 1;
    }
    found
}
