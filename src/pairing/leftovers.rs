//! What the rounds of pairing leave: resources that only a person can pair, and what follows from such a choice.

use std::collections::HashMap;

use super::candidate::{Candidate, Presence};
use super::likeness::Likeness;
use super::names::{MOST_TWINS, unrivalled};
use super::pool::{Candidates, Pool};

/// After the user's pair has taken a resource's URN, that resource has moved on too, if one other now has its inputs.
pub fn follow_shifts(pool: &mut Pool<'_>) {
    let updated = by_inputs(&pool.new, |at| is_updated(pool, at));
    let mut taken: Vec<usize> = pool.old.partners.iter().flatten().copied().collect();
    while let Some(new) = taken.pop() {
        let Some(old) = pool.old.find(&pool.new.all[new].urn) else {
            continue;
        };
        let heirs = pool.old.all[old]
            .inputs_digest()
            .and_then(|digest| updated.get(&digest));
        if let Some(&[heir]) = heirs.map(Vec::as_slice)
            && Likeness::of(pool, &pool.old.all[old], &pool.new.all[heir]).is_plausible()
            && pool.pair(old, heir, "equal inputs, and your choice took its name")
        {
            taken.push(heir);
        }
    }
}

/// The pairs that nothing speaks against.
pub struct OpenPairs {
    /// Those with equal inputs.
    pub twins: Vec<(usize, usize)>,
    /// Those that only lack a rival.
    pub guesses: Vec<(usize, usize)>,
}

/// For the deleted resources that are not among `undecided`.
pub fn choices(pool: &Pool<'_>, undecided: &[(usize, usize)]) -> OpenPairs {
    let mut is_listed = vec![false; pool.old.all.len()];
    for (old, _) in undecided {
        is_listed[*old] = true;
    }
    let is_left = |side: &Candidates, at: usize| {
        side.partners[at].is_none()
            && side.all[at].presence == Presence::Alone
            && !side.all[at].is_component
    };
    let created = by_inputs(&pool.new, |at| is_left(&pool.new, at));
    let updated = by_inputs(&pool.new, |at| is_updated(pool, at));
    let mut choices = Vec::new();
    let mut unlike = Vec::new();
    for old in (0..pool.old.all.len()).filter(|at| is_left(&pool.old, *at) && !is_listed[*at]) {
        let was = &pool.old.all[old];
        let twins = [&created, &updated]
            .into_iter()
            .filter_map(|all| all.get(&was.inputs_digest()?));
        let twins: Vec<(usize, usize)> = twins
            .flatten()
            .take(MOST_TWINS)
            .filter(|new| Likeness::of(pool, was, &pool.new.all[**new]).is_plausible())
            .map(|new| (old, *new))
            .collect();
        if twins.is_empty() && was.is_auto_named() {
            unlike.push(old);
        }
        choices.extend(twins);
    }
    let auto_named: Vec<usize> = (0..pool.new.all.len())
        .filter(|at| is_left(&pool.new, *at) && pool.new.all[*at].is_auto_named())
        .collect();
    OpenPairs {
        twins: choices,
        guesses: with_other_settings(pool, &unlike, &auto_named),
    }
}

/// With no name to go by, a resource whose settings changed as it moved shows only in that it has no rival.
fn with_other_settings(pool: &Pool<'_>, old: &[usize], new: &[usize]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MOST_TWINS * MOST_TWINS {
        return Vec::new();
    }
    let may_be = |was: &Candidate, is: &Candidate| {
        was.kind == is.kind && Likeness::of(pool, was, is).conflict.is_none()
    };
    let mut edges: Vec<(usize, usize)> = old
        .iter()
        .flat_map(|old| new.iter().map(|new| (*old, *new)))
        .collect();
    edges.retain(|(old, new)| may_be(&pool.old.all[*old], &pool.new.all[*new]));
    unrivalled(&edges)
}

/// Whether the new candidate keeps its URN, and has other inputs than the state has there.
fn is_updated(pool: &Pool<'_>, new: usize) -> bool {
    let is = &pool.new.all[new];
    let own = pool
        .old
        .find(&is.urn)
        .filter(|old| pool.new.partners[new].is_none_or(|partner| partner == *old));
    is.presence == Presence::InPlace
        && !is.is_component
        && own.is_some_and(|old| pool.old.all[old].inputs_digest() != is.inputs_digest())
}

fn by_inputs(side: &Candidates, takes: impl Fn(usize) -> bool) -> HashMap<u64, Vec<usize>> {
    let mut groups: HashMap<u64, Vec<usize>> = HashMap::new();
    for at in (0..side.all.len()).filter(|at| takes(*at)) {
        if let Some(digest) = side.all[at].inputs_digest() {
            groups.entry(digest).or_default().push(at);
        }
    }
    groups
}
