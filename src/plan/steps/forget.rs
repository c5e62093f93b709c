//! The steps that take resources out of the state: `delete`, `delete-users`, `keep-copy` and `roll-back`.

use std::collections::{HashMap, HashSet};

use super::relink;
use crate::check::remedy::Deletion;
use crate::error::{Error, Result};
use crate::json::literal;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::Change;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::plan::steps::snippets;
use crate::recipe::step::graph::ForgetStep;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

pub fn run(workspace: &mut Workspace, chosen: &Chosen, step: &ForgetStep) -> Result<()> {
    match step {
        ForgetStep::Delete(deletion) => delete(workspace, chosen, *deletion),
        ForgetStep::DeleteUsers { protected } => delete_users(workspace, chosen, *protected),
        ForgetStep::KeepCopy(number) => keep_copy(workspace, chosen, *number),
        ForgetStep::RollBack => roll_back(workspace, chosen),
    }
}

fn delete(workspace: &mut Workspace, chosen: &Chosen, deletion: Deletion) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let graph = Graph::new(&resources);
    let mut doomed: Vec<bool> = resources
        .iter()
        .map(|resource| chosen.has(resource))
        .collect();
    if !chosen.by_id {
        refuse_live_and_old_copies(&graph, &doomed)?;
    }
    let replaceable = replaceable_copies(&graph, &doomed);
    let missed = (0..resources.len()).filter(|at| doomed[*at] && !replaceable[*at]);
    let binds = |link: Link| {
        if deletion.detach {
            matches!(link, Link::Parent | Link::Provider | Link::ViewOf)
        } else {
            link.holds_up()
        }
    };
    let reached = graph.closure(missed, binds);
    let dependents: Vec<&Resource> = (0..resources.len())
        .filter(|at| reached[*at] && !doomed[*at])
        .map(|at| &resources[at])
        .collect();
    if !dependents.is_empty() && !deletion.dependents {
        return Err(Error::refused(format!(
            "{} would be left with a missing parent, provider or dependency",
            count(dependents.len(), "dependent resource")
        ))
        .with_details(at_most(
            10,
            dependents.iter().map(|resource| resource.urn.label()),
        ))
        .hint(how_to_go_on(deletion)));
    }
    for (doomed, reached) in doomed.iter_mut().zip(reached) {
        *doomed |= reached;
    }
    forget(workspace, &graph, &doomed, deletion.protected, "delete")
}

/// The step that forgets just the dependents which were listed. Without `detach` it would take more.
fn how_to_go_on(deletion: Deletion) -> String {
    let protected = if deletion.protected {
        ", protected: true"
    } else {
        ""
    };
    if deletion.detach {
        return format!(
            "To forget them too: `-e 'delete: {{detach: true, dependents: true{protected}}}'`."
        );
    }
    format!(
        "To forget them too: `-e 'delete: {{dependents: true{protected}}}'`. To keep those that \
         are neither children nor users of a provider: `delete: {{detach: true{protected}}}`."
    )
}

/// A URN names all its copies, and someone who means the old one must not lose the live one.
fn refuse_live_and_old_copies(graph: &Graph<'_>, doomed: &[bool]) -> Result<()> {
    let resources = graph.resources;
    let takes_any = |copies: &[usize]| {
        copies
            .iter()
            .any(|at| doomed[*at] && !resources[*at].pending_replacement)
    };
    let describe = |at: &usize| {
        let mark = if resources[*at].delete {
            " (marked for deletion)"
        } else {
            ""
        };
        format!("id `{}`{mark}", resources[*at].id)
    };
    for copies in graph.repeated() {
        if takes_any(&copies.live) && takes_any(&copies.old) {
            let label = resources[copies.live[0]].urn.label();
            return Err(
                Error::refused(format!("{label} has a live copy and an old one"))
                    .with_details(at_most(
                        8,
                        copies.live.iter().chain(&copies.old).map(describe),
                    ))
                    .hint(
                        "Pick with --id, which can be repeated; or forget the old ones with `-r \
                         drop-stuck-deletes`.",
                    ),
            );
        }
    }
    Ok(())
}

/// Marks the copies that nothing will miss: what referred to one is content with a live one that stays.
fn replaceable_copies(graph: &Graph<'_>, doomed: &[bool]) -> Vec<bool> {
    let resources = graph.resources;
    let mut replaceable = vec![false; resources.len()];
    for copies in graph.repeated() {
        let Some(stays) = copies.live.iter().find(|at| !doomed[**at]) else {
            continue;
        };
        let stays = &resources[*stays];
        for at in copies.live.iter().chain(&copies.old) {
            replaceable[*at] = !stays.is_provider() || stays.id == resources[*at].id;
        }
    }
    replaceable
}

fn delete_users(workspace: &mut Workspace, chosen: &Chosen, protected: bool) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let graph = Graph::new(&resources);
    let is_user = |at: usize| {
        graph
            .target(at, Link::Provider)
            .is_some_and(|provider| chosen.has(&resources[provider]))
    };
    forget(
        workspace,
        &graph,
        &(0..resources.len()).map(is_user).collect::<Vec<_>>(),
        protected,
        "delete-users",
    )
}

fn forget(
    workspace: &mut Workspace,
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
    snippets::refuse_replayed(workspace.state(), going())?;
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
    remove(workspace, graph, doomed);
    let gone: HashSet<&Urn> = going().map(|resource| &resource.urn).collect();
    relink::prune(workspace, |_, reference| gone.contains(&reference.urn))?;
    if going().any(|resource| {
        graph
            .find(&resource.urn)
            .is_some_and(|first| !doomed[first] || graph.resources[first].delete)
    }) {
        relink::restore_order(workspace);
    }
    workspace.note(
        "Only the state forgets them: the cloud objects stay. Whatever the program still \
         declares, the next `up` creates again.",
    );
    Ok(())
}

/// Takes the marked resources out, and lists them as a tree. `graph` is over the workspace's resources.
pub fn remove(workspace: &mut Workspace, graph: &Graph<'_>, doomed: &[bool]) {
    let stored = workspace.state().resources.len();
    for (at, depth) in graph.tree(|at| at < stored && doomed[at]) {
        workspace.record_public(Change::deleted(&graph.resources[at], depth));
    }
    let mut marks = doomed.iter();
    workspace
        .state_mut()
        .resources
        .retain(|_| marks.next() != Some(&true));
}

/// Takes out each resource that is a key of `twins`, after pointing its referrers at its twin.
pub fn merge(workspace: &mut Workspace, twins: &HashMap<usize, usize>) -> Result<()> {
    if twins.is_empty() {
        return Ok(());
    }
    let all = workspace.state().all_resources();
    let graph = Graph::new(&all);
    if twins
        .iter()
        .any(|(gone, twin)| all[*gone].urn != all[*twin].urn || all[*gone].id != all[*twin].id)
    {
        relink::redirect(workspace, &graph, twins)?;
    }
    remove(
        workspace,
        &graph,
        &(0..all.len())
            .map(|at| twins.contains_key(&at))
            .collect::<Vec<_>>(),
    );
    relink::restore_order(workspace);
    Ok(())
}

fn keep_copy(workspace: &mut Workspace, chosen: &Chosen, number: usize) -> Result<()> {
    let resources = workspace.state().resources.clone();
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
        workspace.warn(
            "A dropped copy has another id. If that object exists, Pulumi no longer tracks it.",
        );
    }
    merge(workspace, &twins)
}

fn roll_back(workspace: &mut Workspace, chosen: &Chosen) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let graph = Graph::new(&resources);
    let mut twins = HashMap::new();
    for copies in graph.repeated() {
        let old: Vec<usize> = copies
            .old
            .iter()
            .copied()
            .filter(|at| chosen.has(&resources[*at]))
            .collect();
        let (new, old) = match (&copies.live[..], &old[..]) {
            (&[new], &[old]) if !resources[old].is_provider() => (new, old),
            (&[new], [_, _, ..]) => {
                return Err(Error::refused(format!(
                    "{} has several old copies",
                    resources[new].urn.label()
                ))
                .with_details(at_most(
                    8,
                    old.iter().map(|at| format!("id `{}`", resources[*at].id)),
                ))
                .hint("Pick the one to keep with --id."));
            }
            _ => continue,
        };
        workspace.edit(old, |tree| {
            tree.remove_all([&PropertyPath::of(&["delete"])]);
            Ok(())
        })?;
        twins.insert(new, old);
        tell_of_roll_back(workspace, &resources[old], &resources[new]);
    }
    merge(workspace, &twins)
}

fn tell_of_roll_back(workspace: &mut Workspace, old: &Resource, new: &Resource) {
    if old.id == new.id {
        return;
    }
    workspace.note(format!(
        "{} is `{}` again. The new object, `{}`, stays in the cloud, untracked; delete it yourself when you have what is in it.",
        old.urn.label(), old.id, new.id
    ));
    let quoted = literal(&new.id);
    let users = workspace
        .state()
        .resources
        .iter()
        .filter(|it| it.urn != new.urn && it.text.contains(&quoted));
    let users = at_most(8, users.map(|it| it.urn.label()));
    if !users.is_empty() {
        workspace.warn(format!(
            "These were changed to use the new object, and the next `up` changes them back: {}.",
            users.join(", ")
        ));
    }
}
