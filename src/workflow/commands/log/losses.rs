//! What became of the resources that left the state with one update, and the `restore` that brings them back.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::report::{Displaced, Moved, UpdateReport};
use super::snapshot::{Newest, Snapshot};
use crate::diagnose::advice::way_back::{WayBack, moved};
use crate::json::path::PropertyPath;
use crate::plan::engine::change::Op;
use crate::plan::restore::lineage::Lineage;
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::workflow::context::Context;
use crate::workflow::inspect::other_stacks::read_other_stacks;

pub struct Losses<'a> {
    pub earlier: &'a Snapshot,
    pub later: &'a Snapshot,
    pub newest: &'a Newest,
    /// What left the state between the two.
    pub gone: &'a [Resource],
    /// The value that was asked about, if this is its latest change.
    pub path: Option<&'a PropertyPath>,
}

impl Losses<'_> {
    pub fn account_for(&self, context: Context<'_>, entry: &mut UpdateReport) {
        let Some(from) = entry.before.clone() else {
            return;
        };
        let newest = self.newest;
        let others = || {
            newest
                .other_stacks
                .get_or_init(|| read_other_stacks(context, &newest.source))
        };
        let moved = if self.gone.is_empty() {
            HashMap::new()
        } else {
            moved(&self.earlier.state, &newest.state, others)
        };
        let way_back = WayBack {
            now: &newest.state,
            arguments: &newest.arguments,
            is_live: newest.is_live,
            old: &self.earlier.state,
            from: &from,
            moved: &moved,
        };
        for urn in urns_with(entry, |op| op == Op::Delete) {
            entry
                .moved
                .extend(moved.get(&urn).cloned().map(|stack| Moved { urn, stack }));
        }
        self.offer_way_back(&way_back, entry);
        entry.displaced = self.displaced(entry);
        let urns: Vec<Urn> = entry.displaced.iter().map(|it| it.urn.clone()).collect();
        if !urns.is_empty() {
            entry.cures.extend(way_back.of_former_objects(&urns).ok());
        }
    }

    fn offer_way_back(&self, way_back: &WayBack<'_>, entry: &mut UpdateReport) {
        let lost: HashSet<&Urn> = if self.gone.is_empty() {
            HashSet::new()
        } else {
            way_back.lost().into_iter().collect()
        };
        let listed = urns_with(entry, |op| op == Op::Delete);
        let (own, others): (Vec<Urn>, Vec<Urn>) = self
            .gone
            .iter()
            .map(|it| it.urn.clone())
            .filter(|urn| lost.contains(urn))
            .partition(|urn| listed.contains(urn));
        let edited = urns_with(entry, |op| matches!(op, Op::Add | Op::Update | Op::Remove));
        let edited: Vec<Urn> = edited
            .difference(&urns_with(entry, |op| op == Op::Create))
            .cloned()
            .collect();
        if !own.is_empty() {
            match way_back.of_resources(&own) {
                Ok(offer) => entry.cures.push(offer),
                Err(error) => entry.obstacle = Some(error.message().to_owned()),
            }
        } else if let Some(path) = self.path.filter(|_| !edited.is_empty()) {
            entry.cures.extend(way_back.of_value(&edited, path).ok());
        }
        entry.has_losses = !own.is_empty();
        entry.others_lost = others.len();
    }

    /// An update that replaced nothing can give a URN another object only if its entry was lost before.
    fn displaced(&self, entry: &UpdateReport) -> Vec<Displaced> {
        if !entry
            .update
            .as_ref()
            .is_some_and(|update| update.only_added)
        {
            return Vec::new();
        }
        let old = &self.earlier.state;
        let [then, now] =
            [&self.later.state, &self.newest.state].map(|state| Lineage::new(old, state));
        let listed = urns_with(entry, |_| true);
        let all = old.resources.iter().enumerate();
        all.filter(|(at, it)| {
            listed.contains(&it.urn) && then.is_displaced(*at) && now.is_displaced(*at)
        })
        .map(|(_, it)| Displaced {
            urn: it.urn.clone(),
            id: it.id.clone(),
        })
        .collect()
    }
}

fn urns_with(entry: &UpdateReport, is_wanted: fn(Op) -> bool) -> BTreeSet<Urn> {
    let changes = entry.changes.iter().filter(|change| is_wanted(change.kind));
    changes
        .filter_map(|change| change.urn.as_deref())
        .map(Urn::new)
        .collect()
}
