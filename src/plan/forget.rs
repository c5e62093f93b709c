//! The steps that take resources out of the state: `delete`, `delete-users` and `keep-copy`.

use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::engine::{Chosen, Engine};
use super::relink;
use crate::error::{Error, Result};
use crate::recipe::step::Deletion;
use crate::state::graph::Graph;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

fn holds_up(link: Link) -> bool {
    link.is_binding() || link == Link::ViewOf
}

pub fn delete(engine: &mut Engine, chosen: &Chosen, deletion: Deletion) -> Result<()> {
    let resources = engine.state.resources.clone();
    let graph = Graph::new(&resources);
    let mut doomed: Vec<bool> = resources
        .iter()
        .map(|resource| chosen.has(resource))
        .collect();
    let mut replaceable = vec![false; resources.len()];
    for copies in graph.repeated() {
        let all = || copies.live.iter().chain(&copies.old).copied();
        let takes = |list: &[usize]| {
            list.iter()
                .any(|at| doomed[*at] && !resources[*at].pending_replacement)
        };
        if takes(&copies.live) && takes(&copies.old) && !engine.by_id {
            let describe = |at: usize| {
                format!(
                    "id {}{}",
                    resources[at].id,
                    if resources[at].delete {
                        " (marked for deletion)"
                    } else {
                        ""
                    }
                )
            };
            return Err(Error::refused(format!(
                "{} has a live copy and an old one",
                resources[copies.live[0]].urn.label()
            ))
            .with_details(at_most(8, all().map(describe)))
            .hint("Pick with --id, which can be repeated; or forget the old ones with `-r drop-stuck-deletes`."));
        }
        // What referred to one copy is content with a live one that stays.
        if let Some(stays) = copies
            .live
            .iter()
            .find(|at| !doomed[**at])
            .map(|at| &resources[*at])
        {
            all().for_each(|at| {
                replaceable[at] = !stays.is_provider() || stays.id == resources[at].id
            });
        }
    }
    let missed = (0..resources.len()).filter(|at| doomed[*at] && !replaceable[*at]);
    let binds = |link: Link| {
        if deletion.detach {
            matches!(link, Link::Parent | Link::Provider | Link::ViewOf)
        } else {
            holds_up(link)
        }
    };
    let reached = graph.closure(missed, binds);
    let dependents: Vec<&Resource> = (0..resources.len())
        .filter(|at| reached[*at] && !doomed[*at])
        .map(|at| &resources[at])
        .collect();
    if !dependents.is_empty() && !deletion.dependents {
        return Err(Error::refused(format!("{} would be left with a missing parent, provider or dependency", count(dependents.len(), "dependent resource")))
            .with_details(at_most(10, dependents.iter().map(|resource| resource.urn.label())))
            .hint("To forget them too: `-e 'delete: {dependents: true}'`. To keep those that are neither children nor users of a provider: `delete: {detach: true}`."));
    }
    doomed
        .iter_mut()
        .zip(reached)
        .for_each(|(doomed, reached)| *doomed |= reached);
    forget(engine, &graph, &doomed, deletion.protected, "delete")
}

pub fn delete_users(engine: &mut Engine, chosen: &Chosen, protected: bool) -> Result<()> {
    let resources = engine.state.resources.clone();
    let graph = Graph::new(&resources);
    let is_user = |at: usize| {
        graph
            .target(at, Link::Provider)
            .is_some_and(|provider| chosen.has(&resources[provider]))
    };
    forget(
        engine,
        &graph,
        &(0..resources.len()).map(is_user).collect::<Vec<_>>(),
        protected,
        "delete-users",
    )
}

fn forget(
    engine: &mut Engine,
    graph: &Graph<'_>,
    doomed: &[bool],
    even_protected: bool,
    step: &str,
) -> Result<()> {
    let going = || {
        graph
            .resources
            .iter()
            .zip(doomed)
            .filter(|(_, doomed)| **doomed)
            .map(|(resource, _)| resource)
    };
    if going().next().is_none() {
        return Ok(());
    }
    let guarded = going().filter(|resource| resource.protect).count();
    if guarded > 0 && !even_protected {
        return Err(Error::refused(format!(
            "that would forget {}",
            count(guarded, "protected resource")
        ))
        .with_details(at_most(
            10,
            going()
                .filter(|resource| resource.protect)
                .map(|resource| resource.urn.label()),
        ))
        .hint(format!(
            "If that is meant, say so in the step: `{step}: {{protected: true}}`."
        )));
    }
    let roots = |going: bool| {
        graph
            .resources
            .iter()
            .zip(doomed)
            .any(|(resource, doomed)| resource.is_root() && *doomed == going)
    };
    if roots(true) && !roots(false) {
        return Err(Error::refused("that would forget the stack's root")
            .hint("Leave the root out. To give up a stack, use `pulumi stack rm`."));
    }
    remove(engine, graph, doomed);
    let gone: HashSet<&Urn> = going().map(|resource| &resource.urn).collect();
    relink::prune(engine, |_, reference| gone.contains(&reference.urn))?;
    if going().any(|resource| {
        graph
            .find(&resource.urn)
            .is_some_and(|first| !doomed[first] || graph.resources[first].delete)
    }) {
        relink::restore_order(engine);
    }
    engine.note("Only the state forgets them: the cloud objects stay. Whatever the program still declares, the next `up` creates again.");
    Ok(())
}

/// Takes the marked resources out, and lists them as a tree. `graph` is over the engine's resources.
pub fn remove(engine: &mut Engine, graph: &Graph<'_>, doomed: &[bool]) {
    let stored = engine.state.resources.len();
    for (at, depth) in graph.tree(|at| at < stored && doomed[at]) {
        engine.list(Change::whole("delete", &graph.resources[at], depth));
    }
    let mut marks = doomed.iter();
    engine
        .state
        .resources
        .retain(|_| marks.next() != Some(&true));
}

/// Takes out each resource that is a key of `twins`, after pointing its referrers at its twin.
pub fn merge(engine: &mut Engine, twins: &HashMap<usize, usize>) -> Result<()> {
    if twins.is_empty() {
        return Ok(());
    }
    let all = relink::everything(&engine.state);
    let graph = Graph::new(&all);
    if twins
        .iter()
        .any(|(gone, twin)| all[*gone].urn != all[*twin].urn || all[*gone].id != all[*twin].id)
    {
        relink::redirect(engine, &graph, twins)?;
    }
    remove(
        engine,
        &graph,
        &(0..all.len())
            .map(|at| twins.contains_key(&at))
            .collect::<Vec<_>>(),
    );
    relink::restore_order(engine);
    Ok(())
}

pub fn keep_copy(engine: &mut Engine, chosen: &Chosen, number: usize) -> Result<()> {
    let resources = engine.state.resources.clone();
    let mut twins = HashMap::new();
    for copies in Graph::new(&resources)
        .repeated()
        .into_iter()
        .map(|copies| &copies.live)
    {
        if copies.len() > 1 && copies.iter().any(|at| chosen.has(&resources[*at])) {
            let kept = number
                .checked_sub(1)
                .and_then(|index| copies.get(index))
                .ok_or_else(|| {
                    Error::refused(format!(
                        "{} has no copy {number}",
                        resources[copies[0]].urn.label()
                    ))
                    .hint(format!("Give a number from 1 to {}.", copies.len()))
                })?;
            twins.extend(
                copies
                    .iter()
                    .filter(|at| *at != kept)
                    .map(|at| (*at, *kept)),
            );
        }
    }
    if twins
        .iter()
        .any(|(gone, kept)| resources[*gone].id != resources[*kept].id)
    {
        engine.warn(
            "A dropped copy has another id. If that object exists, Pulumi no longer tracks it.",
        );
    }
    merge(engine, &twins)
}
