//! Pairing components. They have no cloud object, so their children speak for them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::candidate::{Candidate, Presence};
use super::names::{standing_out, unrivalled};
use super::pool::{Candidates, Pool};
use crate::json::Json;
use crate::state::urn::Urn;

const MOST_LEVELS: usize = 64;
const MOST_COMPARED: usize = 10_000;

/// Returns whether it made any pair.
pub fn pair_components(pool: &mut Pool<'_>) -> bool {
    let before = pool.reasons.len();
    for _ in 0..MOST_LEVELS {
        if !by_children(pool) {
            break;
        }
    }
    let namesakes = edges(pool, |candidate| {
        format!("{}::{}", candidate.urn.type_token(), candidate.urn.name())
    });
    for (old, new) in unrivalled(&namesakes) {
        pool.pair(old, new, "the same name and type");
    }

    // Where the children keep their URNs, a preview may leave them out.
    let with_shown_children = |candidates: &Candidates| {
        candidates
            .all
            .iter()
            .filter(|it| it.presence == Presence::Alone)
            .filter_map(Candidate::parent)
            .collect::<HashSet<Urn>>()
    };
    let (old_parents, new_parents) = (
        with_shown_children(&pool.old),
        with_shown_children(&pool.new),
    );
    let is_quiet = |pool: &Pool<'_>, (old, new): &(usize, usize)| {
        !old_parents.contains(&pool.old.all[*old].urn)
            || !new_parents.contains(&pool.new.all[*new].urn)
    };
    let keeps_children =
        |pool: &Pool<'_>, (old, _): &(usize, usize)| !old_parents.contains(&pool.old.all[*old].urn);

    let mut alike = edges(pool, |candidate| candidate.urn.type_token().to_owned());
    alike.retain(|edge| keeps_children(pool, edge));
    let name = |candidates: &Candidates, at: usize| candidates.all[at].urn.name().to_owned();
    let found = [
        unrivalled(&alike),
        standing_out(&alike, |at| name(&pool.old, at), |at| name(&pool.new, at)),
    ]
    .concat();
    for (old, new) in found {
        pool.pair(old, new, "the same type");
    }
    let mut retyped = edges(pool, |candidate| candidate.urn.name().to_owned());
    retyped.retain(|edge| is_quiet(pool, edge));
    for (old, new) in unrivalled(&retyped) {
        pool.pair(old, new, "the same name");
    }
    pool.reasons.len() > before
}

/// The unpaired components that share `key`.
fn edges(pool: &Pool<'_>, key: impl Fn(&Candidate) -> String) -> Vec<(usize, usize)> {
    let is_open = |(_, candidate): &(usize, &Candidate)| {
        candidate.is_component && candidate.presence != Presence::Unmentioned
    };
    let mut groups: BTreeMap<String, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
    for (at, candidate) in pool.old.unpaired().filter(is_open) {
        groups.entry(key(candidate)).or_default().0.push(at);
    }
    for (at, candidate) in pool.new.unpaired().filter(is_open) {
        groups.entry(key(candidate)).or_default().1.push(at);
    }
    let small = groups
        .into_values()
        .filter(|(old, new)| old.len() * new.len() <= MOST_COMPARED);
    small
        .flat_map(|(old, new)| {
            old.into_iter()
                .flat_map(move |old| new.clone().into_iter().map(move |new| (old, new)))
        })
        .collect()
}

/// Pairs a component with the one that most of its children go to, if most of that one's come from it.
fn by_children(pool: &mut Pool<'_>) -> bool {
    let of_pairs = pool
        .pairs()
        .map(|(_, old, new)| (old.parent(), new.parent()));
    let parent = |tree: &Json| Some(Urn::new(tree.text("parent")));
    let of_unchanged = pool
        .reparented
        .iter()
        .map(|step| (parent(&step.old), parent(&step.new)));
    let mut votes: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    let mut totals: HashMap<(bool, usize), usize> = HashMap::new();
    for (old, new) in of_pairs.chain(of_unchanged) {
        let old = old.and_then(|urn| pool.old.find(&urn));
        let new = new.and_then(|urn| pool.new.find(&urn));
        for side in old
            .map(|at| (false, at))
            .into_iter()
            .chain(new.map(|at| (true, at)))
        {
            *totals.entry(side).or_default() += 1;
        }
        if let Some(edge) = old.zip(new) {
            *votes.entry(edge).or_default() += 1;
        }
    }

    let mut has_paired = false;
    for ((old, new), count) in votes {
        let (was, is) = (&pool.old.all[old], &pool.new.all[new]);
        let is_majority = 2 * count > totals[&(false, old)] && 2 * count > totals[&(true, new)];
        let is_alike =
            was.urn.type_token() == is.urn.type_token() || was.urn.name() == is.urn.name();
        let is_going = was.presence != Presence::Unmentioned;
        if was.is_component && is.is_component && is_majority && is_alike && is_going {
            has_paired |= pool.pair(old, new, "its children");
        }
    }
    has_paired
}
