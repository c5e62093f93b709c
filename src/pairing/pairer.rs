//! Pairing cloud resources, surest evidence first. Each pair may settle its neighbours, so it goes in rounds.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::candidate::ComparedInput;
use super::candidate::{Candidate, Presence};
use super::likeness::{Likeness, provider_conflict};
use super::names::{standing_out, unrivalled};
use super::pool::{Candidates, Pool};
use crate::facts::role::Role;
use crate::state::urn::{ROOT_TYPE, Urn, package};

/// Up to this many candidates on each side are all compared with each other.
const MOST_COMPARED: usize = 48;
const MOST_ROUNDS: usize = 100;

/// An old and a new candidate that nothing shows to be different objects.
pub struct Edge {
    pub old: usize,
    pub new: usize,
    pub likeness: Likeness,
}

/// Pairs what can be paired, and returns the plausible pairs that stay undecided.
pub fn pair_resources(pool: &mut Pool<'_>) -> Vec<(usize, usize)> {
    by_id(pool);
    let mut edges = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let has_stayed = in_place(pool);
        edges = open_edges(pool);
        let has_paired = by_inputs(pool, &edges)
            || has_stayed
            || by_logical_name(pool, &edges)
            || by_users(pool)
            || among_twins(pool, &edges);
        if !has_paired {
            break;
        }
    }
    let is_undecided = |edge: &&Edge| {
        edge.likeness.is_plausible()
            && pool.old.partners[edge.old].is_none()
            && pool.new.partners[edge.new].is_none()
    };
    let undecided = edges
        .iter()
        .filter(is_undecided)
        .filter(|edge| can_follow(pool, edge) && is_shown(pool, edge));
    undecided
        .filter(|edge| pool.old.all[edge.old].urn != pool.new.all[edge.new].urn)
        .map(|edge| (edge.old, edge.new))
        .collect()
}

/// An import or a read of the very object that is deleted.
fn by_id(pool: &mut Pool<'_>) {
    let key = |candidate: &Candidate| Some((candidate.kind.clone(), candidate.id()?.to_owned()));
    let mut old_by_id: HashMap<(String, String), Vec<usize>> = HashMap::new();
    for (at, old) in pool
        .old
        .unpaired()
        .filter(|(_, old)| old.presence == Presence::Alone)
    {
        if let Some(key) = key(old) {
            old_by_id.entry(key).or_default().push(at);
        }
    }
    let mut edges = Vec::new();
    for (at, new) in pool
        .new
        .unpaired()
        .filter(|(_, new)| new.presence == Presence::Alone)
    {
        let same = key(new)
            .and_then(|key| old_by_id.get(&key))
            .into_iter()
            .flatten();
        edges.extend(
            same.filter(|old| provider_conflict(pool, &pool.old.all[**old], new).is_none())
                .map(|old| (*old, at)),
        );
    }
    for (old, new) in unrivalled(&edges) {
        pool.pair(old, new, "the same id");
    }
}

/// A resource that keeps its URN and its identity is itself, whatever else changes.
fn in_place(pool: &mut Pool<'_>) -> bool {
    let mut staying = Vec::new();
    for (old, candidate) in pool
        .old
        .unpaired()
        .filter(|(_, candidate)| candidate.presence == Presence::InPlace)
    {
        if let Some(new) = pool
            .new
            .find(&candidate.urn)
            .filter(|new| pool.new.partners[*new].is_none())
        {
            let likeness = Likeness::of(pool, candidate, &pool.new.all[new]);
            if likeness.conflict.is_none() && !likeness.is_open {
                staying.push((old, new));
            }
        }
    }
    pair_all(pool, staying, "the same URN")
}

fn pair_all(pool: &mut Pool<'_>, edges: Vec<(usize, usize)>, reason: &str) -> bool {
    let mut has_paired = false;
    for (old, new) in edges {
        has_paired |= pool.pair(old, new, reason);
    }
    has_paired
}

fn open_edges(pool: &Pool<'_>) -> Vec<Edge> {
    let mut candidates = BTreeSet::new();
    let resources = |candidates: &'_ Candidates| {
        candidates
            .unpaired()
            .filter(|(_, it)| !it.is_component)
            .map(|(at, _)| at)
            .collect::<Vec<_>>()
    };
    let all = Group {
        old: resources(&pool.old),
        new: resources(&pool.new),
    };
    for kind in all.split(pool, |candidate, _| hash(&candidate.kind)) {
        if kind.is_small() {
            kind.add_to(&mut candidates);
            continue;
        }
        add_those_alike(pool, &kind, &mut candidates);
    }
    // Under one logical name, a resource may also have changed its type.
    for namesakes in all
        .split(pool, |candidate, _| {
            hash((package(candidate.urn.type_token()), candidate.urn.name()))
        })
        .iter()
        .filter(|group| group.is_small())
    {
        namesakes.add_to(&mut candidates);
    }

    let edge =
        |(old, new): (usize, usize)| {
            let (was, is) = (&pool.old.all[old], &pool.new.all[new]);
            let likeness = Likeness::of(pool, was, is);
            let may_be_retyped = !likeness.differs
                && !was.inputs.is_empty()
                && was.presence != Presence::InPlace
                && is.presence == Presence::Alone;
            (likeness.conflict.is_none() && (was.kind == is.kind || may_be_retyped))
                .then_some(Edge { old, new, likeness })
        };
    candidates.into_iter().filter_map(edge).collect()
}

/// Among many of one type, only those that share something are compared.
fn add_those_alike(pool: &Pool<'_>, kind: &Group, candidates: &mut BTreeSet<(usize, usize)>) {
    let derived: HashSet<&str> = kind
        .new
        .iter()
        .flat_map(|at| &pool.new.all[*at].inputs)
        .filter(|(_, it)| it.digest.is_none())
        .map(|(key, _)| key.as_str())
        .collect();
    let known = |candidate: &Candidate, role: Option<Role>| {
        let inputs = candidate.inputs.iter().filter(|(key, it)| {
            !derived.contains(key.as_str())
                && !it.is_made_up
                && role.is_none_or(|role| it.role == role)
        });
        hash(
            inputs
                .map(|(key, input)| (key, input.digest.map(|digest| digest.exact)))
                .collect::<Vec<_>>(),
        )
    };
    let with_sources = |candidate: &Candidate, is_old: bool| {
        let sources = candidate.inputs.values().flat_map(|input| &input.sources);
        let sources: BTreeSet<&Urn> = sources
            .map(|urn| {
                if is_old {
                    pool.new_urn(urn).unwrap_or(urn)
                } else {
                    urn
                }
            })
            .collect();
        hash((known(candidate, None), sources))
    };
    for parts in [
        kind.split(pool, |it, _| known(it, Some(Role::Names))),
        kind.split(pool, |it, _| known(it, None)),
        kind.split(pool, with_sources),
    ] {
        for part in parts.iter().filter(|part| part.is_small()) {
            part.add_to(candidates);
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Default)]
struct Group {
    old: Vec<usize>,
    new: Vec<usize>,
}

impl Group {
    /// `key` is also told whether the candidate is an old one.
    fn split(&self, pool: &Pool<'_>, key: impl Fn(&Candidate, bool) -> u64) -> Vec<Self> {
        let mut groups: HashMap<u64, Self> = HashMap::new();
        for at in &self.old {
            groups
                .entry(key(&pool.old.all[*at], true))
                .or_default()
                .old
                .push(*at);
        }
        for at in &self.new {
            groups
                .entry(key(&pool.new.all[*at], false))
                .or_default()
                .new
                .push(*at);
        }
        groups.into_values().collect()
    }

    fn is_small(&self) -> bool {
        self.old.len() * self.new.len() <= MOST_COMPARED * MOST_COMPARED
    }

    fn add_to(&self, candidates: &mut BTreeSet<(usize, usize)>) {
        for old in &self.old {
            candidates.extend(self.new.iter().map(|new| (*old, *new)));
        }
    }
}

/// Whether the neighbours that the edge needs to be pairs can be.
fn can_follow(pool: &Pool<'_>, edge: &Edge) -> bool {
    edge.likeness.implies.iter().all(|(old, new)| {
        let (old, new) = (&pool.old.all[*old], &pool.new.all[*new]);
        let likeness = Likeness::of(pool, old, new);
        old.kind == new.kind
            && (likeness.is_plausible()
                || (likeness.conflict.is_none() && old.urn.name() == new.urn.name()))
    })
}

/// A resource that the preview does not mention may well be staying, unless another has its very name in the cloud.
fn is_shown(pool: &Pool<'_>, edge: &Edge) -> bool {
    pool.old.all[edge.old].presence != Presence::Unmentioned || edge.likeness.named_by.is_some()
}

fn those(pool: &Pool<'_>, edges: &[Edge], test: impl Fn(&Edge) -> bool) -> Vec<(usize, usize)> {
    let taken = edges
        .iter()
        .filter(|edge| test(edge) && is_shown(pool, edge) && can_follow(pool, edge));
    taken.map(|edge| (edge.old, edge.new)).collect()
}

/// Pairs that have one name in the cloud, or equal inputs, and no rival that has.
fn by_inputs(pool: &mut Pool<'_>, edges: &[Edge]) -> bool {
    let named = unrivalled(&those(pool, edges, |edge| edge.likeness.named_by.is_some()));
    let equal = unrivalled(&those(pool, edges, |edge| !edge.likeness.differs));
    let sure: HashSet<(usize, usize)> = named.into_iter().chain(equal).collect();
    let sure: Vec<&Edge> = edges
        .iter()
        .filter(|edge| sure.contains(&(edge.old, edge.new)))
        .collect();

    let mut has_paired = false;
    let mut implied = BTreeSet::new();
    for edge in sure {
        // Equal inputs are too little where a value's source is in doubt.
        if edge.likeness.named_by.is_none()
            && edge.likeness.is_open
            && edge.likeness.implies.is_empty()
        {
            continue;
        }
        let reason = edge
            .likeness
            .named_by
            .as_ref()
            .map_or("equal inputs".to_owned(), |key| format!("the same `{key}`"));
        if pool.pair(edge.old, edge.new, reason) {
            has_paired = true;
            implied.extend(&edge.likeness.implies);
        }
    }
    let implied: Vec<(usize, usize)> = implied.into_iter().collect();
    pair_all(pool, unrivalled(&implied), "what depends on it");
    has_paired
}

/// Those whose neighbours are settled go first, since they may settle the others.
fn by_logical_name(pool: &mut Pool<'_>, edges: &[Edge]) -> bool {
    [false, true].into_iter().any(|is_open| {
        let is_namesake = |edge: &Edge| {
            pool.old.all[edge.old].urn.name() == pool.new.all[edge.new].urn.name()
                && edge.likeness.is_open == is_open
        };
        let found = unrivalled(&those(pool, edges, is_namesake));
        pair_all(pool, found, "the same name and type")
    })
}

/// Twins are told apart by what uses them: the one source of an input of a pair, on each side.
fn by_users(pool: &mut Pool<'_>) -> bool {
    let only_source = |side: &Candidates, input: &ComparedInput| {
        let sources = input.sources.iter().filter_map(|urn| side.find(urn));
        let mut open =
            sources.filter(|at| side.partners[*at].is_none() && !side.all[*at].is_component);
        open.next()
            .filter(|at| open.next().is_none() && side.all[*at].presence == Presence::Alone)
    };
    let mut sources = BTreeSet::new();
    for (_, old, new) in pool.pairs() {
        for (key, was) in &old.inputs {
            let is = new
                .inputs
                .get(key)
                .and_then(|is| only_source(&pool.new, is));
            sources.extend(only_source(&pool.old, was).zip(is));
        }
    }
    let are_twins = |(old, new): &(usize, usize)| {
        let (was, is) = (&pool.old.all[*old], &pool.new.all[*new]);
        let likeness = Likeness::of(pool, was, is);
        was.kind == is.kind && likeness.is_plausible() && !likeness.is_open
    };
    let twins: Vec<(usize, usize)> = sources.into_iter().filter(are_twins).collect();
    pair_all(
        pool,
        unrivalled(&twins),
        "equal inputs, and what depends on it",
    )
}

fn among_twins(pool: &mut Pool<'_>, edges: &[Edge]) -> bool {
    let twins = those(pool, edges, |edge| edge.likeness.is_plausible());
    let name = |candidates: &Candidates, at: usize| candidates.all[at].urn.name().to_owned();
    let by_name = standing_out(&twins, |at| name(&pool.old, at), |at| name(&pool.new, at));
    if pair_all(pool, by_name, "equal inputs, and the most alike name") {
        return true;
    }
    let has_same_parent = |(old, new): &(usize, usize)| {
        let parent = pool.old.all[*old]
            .parent()
            .filter(|parent| parent.type_token() != ROOT_TYPE);
        parent.is_some_and(|parent| {
            pool.new.all[*new].parent().as_ref() == Some(pool.new_urn(&parent).unwrap_or(&parent))
        })
    };
    let by_parent = unrivalled(
        &twins
            .into_iter()
            .filter(has_same_parent)
            .collect::<Vec<_>>(),
    );
    pair_all(pool, by_parent, "equal inputs, and the same parent")
}
