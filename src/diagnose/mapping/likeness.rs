//! What the inputs of an old and a new resource say about their being one.

use std::collections::BTreeSet;

use super::member::{Input, Member, PROVIDER_PLACES, Standing};
use super::pool::Pool;
use crate::state::role::Role;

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
enum Verdict {
    Same,
    Different,
    /// It depends on how their sources are paired; on just this pair, if there is one.
    Open(Option<(usize, usize)>),
}

impl Likeness {
    pub fn of(pool: &Pool<'_>, old: &Member, new: &Member) -> Self {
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
            match verdict(pool, was, is) {
                Verdict::Same
                    if was.role == Role::Names && is.digest.is_some() && !is.is_masked() =>
                {
                    likeness.named_by.get_or_insert_with(|| key.clone());
                }
                Verdict::Same => {}
                Verdict::Different if was.is_made_up && is.is_made_up => {}
                Verdict::Different
                    if was.role == Role::Setting || was.is_masked() || is.is_masked() =>
                {
                    likeness.differs = true
                }
                Verdict::Different => {
                    likeness.conflict.get_or_insert_with(|| key.clone());
                }
                Verdict::Open(implied) => {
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

fn verdict(pool: &Pool<'_>, was: &Input, is: &Input) -> Verdict {
    let sources: Vec<usize> = is
        .sources
        .iter()
        .filter_map(|urn| pool.new.find(urn))
        .filter(|at| !pool.new.all[*at].is_component)
        .collect();
    // An updated neighbour's id is known, and is still that of whichever resource had its URN before.
    let may_move = |at: &usize| {
        let source = &pool.new.all[*at];
        source.standing == Standing::InPlace
            && pool.new.partners[*at].is_none_or(|old| pool.old.all[old].urn != source.urn)
    };
    if is.digest.is_some() && !(is.role != Role::Setting && sources.iter().any(may_move)) {
        return if was.has_same_value(is) {
            Verdict::Same
        } else {
            Verdict::Different
        };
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
        return Verdict::Different;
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
        (_, []) => Verdict::Same,
        ([], _) if !was.sources.is_empty() => Verdict::Different,
        ([old], [new]) => Verdict::Open(Some((*old, *new))),
        _ => Verdict::Open(None),
    }
}

/// A setting that shows the two providers to reach different places, or hides whether they do.
pub fn provider_conflict(pool: &Pool<'_>, old: &Member, new: &Member) -> Option<String> {
    if has_same_provider(pool, old, new) {
        return None;
    }
    let was = pool.old_providers.get(&old.provider()?)?;
    let urn = new.provider()?;
    let is = pool
        .new_providers
        .get(&urn)
        .or(pool.old_providers.get(&urn))?;
    let differs = |key: &&str| match (was.inputs.get(*key), is.inputs.get(*key)) {
        (Some(was), Some(is)) => !was.has_same_value(is) || is.is_masked() || is.text.is_none(),
        _ => false,
    };
    PROVIDER_PLACES
        .into_iter()
        .find(differs)
        .map(|key| format!("provider.{key}"))
}

pub fn has_same_provider(pool: &Pool<'_>, old: &Member, new: &Member) -> bool {
    match (old.provider(), new.provider()) {
        (Some(was), Some(is)) => {
            *pool.new_urn(&was).unwrap_or(&was) == is
                || (was.is_default_provider() && is.is_default_provider())
        }
        _ => true,
    }
}
