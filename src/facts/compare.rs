//! What differs in meaning between two states.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::error::Result;
use crate::facts::Facts;
use crate::facts::identity::Claim;
use crate::facts::identity::Sameness;
use crate::facts::identity::sameness;
use crate::json::path::PropertyPath;
use crate::json::{Difference, Json, differences};
use crate::parallel;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Resource;
use crate::state::resource::Serial;

pub enum Delta {
    Added(Resource),
    Removed(Resource),
    /// One resource in both states, perhaps under two URNs.
    Changed {
        old: Resource,
        new: Resource,
        differences: Vec<Difference>,
    },
}

#[derive(Default)]
pub struct Comparison {
    pub deltas: Vec<Delta>,
    /// Outside the resources and pending operations. The manifest and metadata say only who wrote the file.
    pub deployment: Vec<Difference>,
    /// Pairs of secrets with different ciphertext that could not be opened.
    pub uncertain: usize,
    pub reordered: bool,
}

pub fn compare(old: &State, new: &State) -> Result<Comparison> {
    let partners = pair(old, new);
    let pairs: Vec<(&Resource, Option<usize>)> =
        new.resources.iter().zip(partners.iter().copied()).collect();
    let same_keys = old.keys.provider == new.keys.provider;
    let one = |(is, partner): &(&Resource, Option<usize>)| -> Result<(Option<Delta>, usize)> {
        let Some(was) = partner.map(|at| &old.resources[at]) else {
            return Ok((Some(Delta::Added((*is).clone())), 0));
        };
        if *was.text == *is.text && (same_keys || !is.needs_inspection) {
            return Ok((None, 0));
        }
        let (uncertain, mut found): (Vec<_>, Vec<_>) =
            differences(&was.open(&old.keys)?, &is.open(&new.keys)?)
                .into_iter()
                .partition(Difference::is_uncertain);
        found.retain(|difference| !is_respelling(difference));
        let changed = (!found.is_empty()).then(|| Delta::Changed {
            old: was.clone(),
            new: (*is).clone(),
            differences: found,
        });
        Ok((changed, uncertain.len()))
    };
    let mut comparison = Comparison {
        reordered: !partners.iter().flatten().is_sorted(),
        ..Comparison::default()
    };
    for result in parallel::map(&pairs, one) {
        let (delta, uncertain) = result?;
        comparison.deltas.extend(delta);
        comparison.uncertain += uncertain;
    }
    let mut kept = vec![false; old.resources.len()];
    for at in partners.iter().flatten() {
        kept[*at] = true;
    }
    let removed = old.resources.iter().zip(kept).filter(|(_, kept)| !kept);
    comparison
        .deltas
        .extend(removed.map(|(resource, _)| Delta::Removed(resource.clone())));
    comparison.deployment = differences(&surroundings(old), &surroundings(new));
    comparison
        .deployment
        .retain(|difference| !is_respelling(difference));
    Ok(comparison)
}

/// Whether a field changes with any update of its resource, and so says nothing of it.
pub fn is_bookkeeping(difference: &Difference) -> bool {
    matches!(
        difference.path.field(),
        Some("created" | "modified" | "sourcePosition" | "stackTrace")
    ) || Facts::records_of_shape().any(|record| difference.path.starts_with(&record))
}

impl State {
    /// `next` as an edit of this state: a resource that both have keeps its serial.
    pub(crate) fn succeeded_by(&self, mut next: Self) -> Self {
        let partners = pair(self, &next);
        let mut unused = self.serials_used..;
        let pending = next
            .pending
            .iter_mut()
            .map(|pending| (&mut pending.resource, None));
        for (resource, partner) in next.resources.iter_mut().zip(partners).chain(pending) {
            resource.serial = partner.map_or_else(
                || Serial(unused.next().unwrap_or_default()),
                |at| self.resources[at].serial,
            );
        }
        next.serials_used = unused.start;
        next.input = self.input.clone();
        next
    }
}

/// Go reads an absent field as its zero value, and leaves zero values out when it writes.
pub fn is_respelling(difference: &Difference) -> bool {
    let zero = |value: &Option<Json>| {
        value
            .as_ref()
            .is_none_or(|value| value.is_empty() || value.as_bool() == Some(false))
    };
    difference.path.property().is_none_or(<[_]>::is_empty)
        && zero(&difference.before)
        && zero(&difference.after)
}

fn surroundings(state: &State) -> Json {
    let mut document = state.skeleton.editable();
    if document.get("deployment").is_none_or(Json::is_null) {
        document.insert("deployment", Json::object([]));
    }
    let parts = ["resources", "pending_operations", "manifest", "metadata"];
    document.remove_all(&parts.map(|part| PropertyPath::of(&["deployment", part])));
    document
}

/// Ways to recognise one resource in two states, surest first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Clue {
    UrnAndId,
    Urn,
    TypeAndId,
    NameAndId,
    Id,
    ComponentType,
}

impl Clue {
    const ALL: [Self; 6] = [
        Self::UrnAndId,
        Self::Urn,
        Self::TypeAndId,
        Self::NameAndId,
        Self::Id,
        Self::ComponentType,
    ];

    /// What two resources share if they are alike in this way.
    fn key(self, it: &Resource) -> Option<(&str, &str, bool)> {
        match self {
            Self::UrnAndId => Some((it.urn.as_str(), &it.id, it.delete)),
            Self::Urn => Some((it.urn.as_str(), "", it.delete)),
            Self::TypeAndId => it.custom.then_some((&it.type_token, &it.id, it.delete)),
            Self::NameAndId => Some((it.urn.name(), &it.id, it.custom)),
            Self::Id => it.custom.then_some((&it.id, "", it.delete)),
            Self::ComponentType => (!it.custom).then_some((&it.type_token, "", false)),
        }
    }

    /// A guess from less than the URN counts only where it has no rival.
    fn is_guess(self) -> bool {
        !matches!(self, Self::UrnAndId | Self::Urn)
    }
}

/// The positions of resources that are alike.
#[derive(Default)]
struct Lookalikes {
    old: Vec<usize>,
    new: Vec<usize>,
}

/// For each new resource, the position of the old one that it is.
fn pair(old_state: &State, new_state: &State) -> Vec<Option<usize>> {
    let (old, new) = (&old_state.resources, &new_state.resources);
    let graphs = OnceCell::new();
    // One name and one id are a retype, whatever the facts know of the two types.
    let are_different = |was: usize, is: usize| {
        let (old_graph, new_graph) = graphs.get_or_init(|| (Graph::new(old), Graph::new(new)));
        let then = Claim::at(old_graph, was, &old_state.keys);
        let now = Claim::at(new_graph, is, &new_state.keys);
        old[was].urn.name() != new[is].urn.name() && sameness(&then, &now) == Sameness::Different
    };
    let mut partners = vec![None; new.len()];
    let mut taken = vec![false; old.len()];
    for clue in Clue::ALL {
        let mut groups: HashMap<_, Lookalikes> = HashMap::new();
        for (at, resource) in old.iter().enumerate() {
            if !taken[at]
                && let Some(key) = clue.key(resource)
            {
                groups.entry(key).or_default().old.push(at);
            }
        }
        for (at, resource) in new.iter().enumerate() {
            if partners[at].is_none()
                && let Some(key) = clue.key(resource)
            {
                groups.entry(key).and_modify(|group| group.new.push(at));
            }
        }
        for group in groups.into_values() {
            if clue.is_guess() && (group.old.len() > 1 || group.new.len() > 1) {
                continue;
            }
            for (was, is) in group.old.into_iter().zip(group.new) {
                if !(clue.is_guess() && are_different(was, is)) {
                    partners[is] = Some(was);
                    taken[was] = true;
                }
            }
        }
    }
    partners
}
