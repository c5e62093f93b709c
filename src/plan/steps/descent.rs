//! A new identity for the chosen resources, carried down to their descendants.

use super::relink::{self, Identity};
use super::snippets;
use crate::error::{Error, Result};
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::index::{FEW, Referrers};
use crate::plan::engine::workspace::Workspace;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{Urn, UrnParts};

pub fn malformed(urn: &Urn) -> Error {
    Error::refused(format!(
        "`{urn}` is not a URN, so no new one can be made from it"
    ))
    .hint("Correct it in an editor first.")
}

/// Gives each chosen resource the identity that `wish` returns, and its descendants the URNs that
/// follow from it. Returns the chosen resources' old and new URNs, where anything changed.
pub fn change(
    workspace: &mut Workspace,
    chosen: &Chosen,
    wish: impl Fn(&Resource, UrnParts<'_>) -> Result<Identity>,
) -> Result<Vec<(Urn, Urn)>> {
    if let Some(changed) = change_nearby(workspace, chosen, &wish)? {
        return Ok(changed);
    }
    let all = workspace.state().all_resources();
    let graph = Graph::new(&all);
    let Wishes {
        identities,
        changed,
    } = Wishes::of(&graph, chosen, &wish)?;
    if changed.is_empty() {
        return Ok(changed);
    }
    let moving = all
        .iter()
        .zip(&identities)
        .filter(|(_, identity)| identity.is_some());
    snippets::refuse_replayed(workspace.state(), moving.map(|(resource, _)| resource))?;
    relink::reidentify(workspace, &graph, &identities, |_| None)?;
    // A new URN may be one that an earlier resource was missing.
    let misses_something = |at: usize| {
        graph
            .binding(at)
            .any(|reference| graph.find(&reference.urn).is_none())
    };
    let is_reparented = identities
        .iter()
        .flatten()
        .any(|identity| identity.parent.is_some());
    if is_reparented || (0..all.len()).any(misses_something) || !graph.repeated().is_empty() {
        relink::restore_order(workspace);
    }
    workspace.has_reidentified = true;
    Ok(changed)
}

/// [`change`] on just the resources around the chosen ones, which is what makes many rules cheap.
/// `None` if that is not enough. A plan's first change goes the long way, which also counts the closed secrets.
fn change_nearby(
    workspace: &mut Workspace,
    chosen: &Chosen,
    wish: impl Fn(&Resource, UrnParts<'_>) -> Result<Identity>,
) -> Result<Option<Vec<(Urn, Urn)>>> {
    if !workspace.has_reidentified || chosen.serials.len() > FEW {
        return Ok(None);
    }
    let Some(mut referrers) = workspace
        .referrers
        .take()
        .or_else(|| Referrers::of(workspace.state()))
    else {
        return Ok(None);
    };
    let region = referrers.region(
        &workspace.state().resources,
        workspace.positions(&chosen.serials),
    );
    let graph = Graph::new(&region);
    let Wishes {
        identities,
        changed,
    } = Wishes::of(&graph, chosen, wish)?;
    let moves = || {
        region
            .iter()
            .zip(&identities)
            .filter_map(|(old, new)| Some((old, new.as_ref()?)))
    };
    if moves().any(|(old, new)| new.urn != old.urn && referrers.knows(&new.urn)) {
        return Ok(None);
    }

    relink::reidentify(workspace, &graph, &identities, |_| None)?;
    let mut is_in_order = true;
    for (old, new) in moves() {
        referrers.follow(&old.urn, &new.urn);
        if let Some(parent) = &new.parent
            && let Some(at) = workspace.index().position(old.serial)
        {
            referrers.add(at, parent);
            is_in_order &= position_of(workspace, parent).is_some_and(|parent| parent < at);
        }
    }
    workspace.referrers = Some(referrers);
    if !is_in_order {
        relink::restore_order(workspace);
    }
    Ok(Some(changed))
}

fn position_of(workspace: &Workspace, urn: &Urn) -> Option<usize> {
    let index = workspace.index();
    let found = index
        .named(workspace.state(), urn.name())
        .into_iter()
        .find(|resource| resource.urn == *urn)?;
    index.position(found.serial)
}

/// The new identities of a graph's resources, by position.
struct Wishes {
    identities: Vec<Option<Identity>>,
    /// The old and new URNs of the chosen ones.
    changed: Vec<(Urn, Urn)>,
}

impl Wishes {
    fn of(
        graph: &Graph<'_>,
        chosen: &Chosen,
        wish: impl Fn(&Resource, UrnParts<'_>) -> Result<Identity>,
    ) -> Result<Self> {
        let all = graph.resources;
        let mut identities: Vec<Option<Identity>> = vec![None; all.len()];
        let mut changed = Vec::new();
        // Parents come first, so that each child can follow its parent's new identity.
        for (at, _) in graph.tree(|_| true) {
            let resource = &all[at];
            let mut identity = None;
            if chosen.has(resource)
                && let Some(wished) = wished_identity(resource, &wish)?
            {
                changed.push((resource.urn.clone(), wished.urn.clone()));
                identity = Some(wished);
            }
            if let Some(parent) = graph.target(at, Link::Parent)
                && let Some(new_parent) = &identities[parent]
            {
                identity = following_parent(
                    resource,
                    identity.as_ref(),
                    &all[parent].urn,
                    &new_parent.urn,
                )
                .or(identity);
            }
            identities[at] = identity;
        }
        Ok(Self {
            identities,
            changed,
        })
    }
}

/// What `wish` makes of a chosen resource, if that is anything new.
fn wished_identity(
    resource: &Resource,
    wish: impl Fn(&Resource, UrnParts<'_>) -> Result<Identity>,
) -> Result<Option<Identity>> {
    let parts = resource
        .urn
        .parts()
        .ok_or_else(|| malformed(&resource.urn))?;
    let new = wish(resource, parts).map_err(|error| error.at(resource.urn.label()))?;
    if new.urn == resource.urn && new.type_token.is_none() && new.parent.is_none() && !new.is_exact
    {
        return Ok(None);
    }
    if resource.is_root() {
        return Err(
            Error::refused("the root's identity comes from the stack and the project")
                .hint("Use the `rename-stack` step, or leave the root out."),
        );
    }
    Ok(Some(new))
}

/// The identity that a child gets because its parent's types change. `own` is what the step gave the child itself.
fn following_parent(
    child: &Resource,
    own: Option<&Identity>,
    old_parent: &Urn,
    new_parent: &Urn,
) -> Option<Identity> {
    if own.is_some_and(|own| own.parent.is_some() || own.is_exact) {
        return None;
    }
    let parts = own.map_or(&child.urn, |own| &own.urn).parts()?;
    let new_ancestry = new_parent.parts()?.child_type_prefix();
    // A URN that did not fit its parent before is not this step's to correct.
    let did_fit = parts.ancestry() == old_parent.parts()?.child_type_prefix();
    if !did_fit || parts.ancestry() == new_ancestry {
        return None;
    }
    Some(Identity {
        urn: parts.under(new_ancestry, parts.type_token()),
        ..own.cloned().unwrap_or_default()
    })
}
