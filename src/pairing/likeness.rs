//! What the inputs of an old and a new resource say about their being one.

use std::collections::BTreeSet;

use super::candidate::{Candidate, ComparedInput, Presence};
use super::pool::Pool;
use crate::facts::naming::is_part_of;
use crate::facts::pointing::Pointing;
use crate::facts::role::Role;

#[derive(Default)]
pub struct Likeness {
    /// An input that shows them to be different objects.
    pub conflict: Option<String>,
    /// Some setting differs.
    pub differs: bool,
    /// An input that names the object, and is the same in both.
    pub named_by: Option<String>,
    /// A value comes from a neighbour that is not paired yet.
    pub is_open: bool,
    /// The neighbours that must be pairs too, if this is one.
    pub implies: Vec<(usize, usize)>,
}

/// What two values say.
enum Agreement {
    Same,
    Different,
    /// It depends on how their sources are paired; on just this pair, if there is one.
    Open(Option<(usize, usize)>),
}

impl Likeness {
    pub fn of(pool: &Pool<'_>, old: &Candidate, new: &Candidate) -> Self {
        let mut likeness = Self {
            conflict: provider_conflict(pool, old, new),
            ..Self::default()
        };
        likeness.differs = new
            .inputs
            .keys()
            .any(|key| !old.inputs.contains_key(key) && !new.inputs[key].is_made_up);
        for (key, was) in &old.inputs {
            let Some(is) = new.inputs.get(key) else {
                likeness.differs |= !was.is_made_up;
                continue;
            };
            match agreement(pool, was, is) {
                Agreement::Same if was.role == Role::Names && identifies(pool, old, new, key) => {
                    likeness.named_by.get_or_insert_with(|| key.clone());
                }
                Agreement::Same => {}
                Agreement::Different if was.is_made_up && is.is_made_up => {}
                Agreement::Different
                    if was.role == Role::Setting || was.is_masked() || is.is_masked() =>
                {
                    likeness.differs = true
                }
                Agreement::Different => {
                    likeness.conflict.get_or_insert_with(|| key.clone());
                }
                Agreement::Open(implied) => {
                    likeness.is_open = true;
                    likeness.implies.extend(implied);
                }
            }
        }
        likeness
    }

    /// Whether anything speaks for the pair, and nothing against it.
    pub fn is_plausible(&self) -> bool {
        self.conflict.is_none() && (!self.differs || self.named_by.is_some())
    }
}

/// Whether the name `key`, which both have, shows them to be one. A default does not, nor does a
/// value that others share.
fn identifies(pool: &Pool<'_>, old: &Candidate, new: &Candidate, key: &str) -> bool {
    let (facts, input) = (new.facts(), &new.inputs[key]);
    let text = input.text.as_deref().unwrap_or_default();
    let is_in_id = old
        .id()
        .is_some_and(|id| !text.trim_matches('/').is_empty() && is_part_of(text, id));
    let is_weak = facts.is_common_value(text) || facts.is_weak_name(key);
    let is_given =
        input.digest.is_some() && !input.is_masked() && !input.is_default && !input.is_made_up;
    is_given
        && (is_in_id || !is_weak)
        && !pool.old.has_lookalike(old)
        && !pool.new.has_lookalike(new)
}

fn agreement(pool: &Pool<'_>, was: &ComparedInput, is: &ComparedInput) -> Agreement {
    let sources: Vec<usize> = is
        .sources
        .iter()
        .filter_map(|urn| pool.new.find(urn))
        .filter(|at| !pool.new.all[*at].is_component)
        .collect();
    // An updated neighbour's id is known, and is still that of whichever resource had its URN before.
    let may_move = |at: &usize| {
        let source = &pool.new.all[*at];
        source.presence == Presence::InPlace
            && pool.new.partners[*at].is_none_or(|old| pool.old.all[old].urn != source.urn)
    };
    if is.digest.is_some() && !(is.role != Role::Setting && sources.iter().any(may_move)) {
        return if was.has_same_value(is) {
            Agreement::Same
        } else {
            Agreement::Different
        };
    }

    let lost_key = matches!((&was.keys, &is.keys), (Some(old), Some(new)) if !old.is_subset(new));
    if lost_key || (is.shape.is_some() && was.shape != is.shape) {
        return Agreement::Different;
    }
    let mut old_sources: BTreeSet<usize> = was
        .sources
        .iter()
        .filter_map(|urn| pool.old.find(urn))
        .collect();
    old_sources.extend(was.text.as_ref().and_then(|text| pool.ids.get(text)));
    old_sources.retain(|at| !pool.old.all[*at].is_component);
    let gave_value = |old: usize| {
        let outputs = pool.old.all[old].tree.get("outputs");
        old_sources.contains(&old)
            || was.text.as_deref().is_some_and(|text| {
                outputs.is_some_and(|it| it.any(|part| part.as_str() == Some(text)))
            })
    };
    if sources
        .iter()
        .filter_map(|at| pool.new.partners[*at])
        .any(|old| !gave_value(old))
    {
        return Agreement::Different;
    }
    let open_new: Vec<usize> = sources
        .into_iter()
        .filter(|at| pool.new.partners[*at].is_none())
        .collect();
    let open_old: Vec<usize> = old_sources
        .iter()
        .copied()
        .filter(|at| pool.old.partners[*at].is_none())
        .collect();
    match (open_old.as_slice(), open_new.as_slice()) {
        (_, []) => Agreement::Same,
        ([], _) if !was.sources.is_empty() => Agreement::Different,
        ([old], [new]) => Agreement::Open(Some((*old, *new))),
        _ => Agreement::Open(None),
    }
}

/// A setting that shows the two providers to reach different places, or leaves that in doubt.
pub fn provider_conflict(pool: &Pool<'_>, old: &Candidate, new: &Candidate) -> Option<String> {
    match pool.pointing(old, new)? {
        Pointing::Elsewhere(setting) => Some(format!("provider.{setting}")),
        Pointing::Unclear(setting) if !has_same_provider(pool, old, new) => {
            Some(format!("provider.{setting}"))
        }
        _ => None,
    }
}

pub fn has_same_provider(pool: &Pool<'_>, old: &Candidate, new: &Candidate) -> bool {
    match (old.provider(), new.provider()) {
        (Some(was), Some(is)) => {
            *pool.new_urn(&was).unwrap_or(&was) == is
                || (was.is_default_provider() && is.is_default_provider())
        }
        _ => true,
    }
}
