//! What differs in meaning between two states.

use std::collections::HashMap;

use super::State;
use super::json::{Difference, Json, differences};
use super::path::PropertyPath;
use super::resource::Resource;
use crate::error::Result;
use crate::parallel;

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
    let partners = pair(&old.resources, &new.resources);
    let pairs: Vec<(&Resource, Option<usize>)> =
        new.resources.iter().zip(partners.iter().copied()).collect();
    let same_keys = old.keys.provider == new.keys.provider;
    let one = |(is, partner): &(&Resource, Option<usize>)| -> Result<(Option<Delta>, usize)> {
        let Some(was) = partner.map(|at| &old.resources[at]) else {
            return Ok((Some(Delta::Added((*is).clone())), 0));
        };
        if *was.text == *is.text && (same_keys || !is.special) {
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
    partners.iter().flatten().for_each(|at| kept[*at] = true);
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

/// Go reads an absent field as its zero value, and leaves zero values out when it writes.
fn is_respelling(difference: &Difference) -> bool {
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
    let mut document = state.shell.editable();
    if document.get("deployment").is_none_or(Json::is_null) {
        document.insert("deployment", Json::object([]));
    }
    let parts = ["resources", "pending_operations", "manifest", "metadata"];
    document.remove_all(&parts.map(|part| PropertyPath::of(&["deployment", part])));
    document
}

/// For each new resource, the position of the old one that it is.
fn pair(old: &[Resource], new: &[Resource]) -> Vec<Option<usize>> {
    type Key = for<'r> fn(&'r Resource) -> Option<(&'r str, &'r str, bool)>;
    // Surest first. A guess from less than the URN counts only where it has no rival.
    let keys: [(Key, bool); 6] = [
        (|it| Some((it.urn.as_str(), &it.id, it.delete)), true),
        (|it| Some((it.urn.as_str(), "", it.delete)), true),
        (
            |it| it.custom.then_some((&it.token, &it.id, it.delete)),
            false,
        ),
        (|it| Some((it.urn.name(), &it.id, it.custom)), false),
        (|it| it.custom.then_some((&it.id, "", it.delete)), false),
        (|it| (!it.custom).then_some((&it.token, "", false)), false),
    ];
    let (mut partners, mut taken) = (vec![None; new.len()], vec![false; old.len()]);
    for (key, is_sure) in keys {
        let mut groups: HashMap<_, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for (at, key) in (0..old.len())
            .filter(|at| !taken[*at])
            .filter_map(|at| Some((at, key(&old[at])?)))
        {
            groups.entry(key).or_default().0.push(at);
        }
        for (at, key) in (0..new.len())
            .filter(|at| partners[*at].is_none())
            .filter_map(|at| Some((at, key(&new[at])?)))
        {
            groups.entry(key).and_modify(|(_, news)| news.push(at));
        }
        for (olds, news) in groups
            .into_values()
            .filter(|(olds, news)| is_sure || (olds.len(), news.len()) == (1, 1))
        {
            for (was, is) in olds.into_iter().zip(news) {
                (partners[is], taken[was]) = (Some(was), true);
            }
        }
    }
    partners
}
