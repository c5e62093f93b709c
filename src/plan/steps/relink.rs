//! Giving resources new identities, and making their references follow.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::json::path::PropertyPath;
use crate::json::{Difference, Json, Scope, SecretError};
use crate::parallel;
use crate::plan::engine::change::Change;
use crate::plan::engine::raw_change::RawChange;
use crate::plan::engine::workspace::Workspace;
use crate::plan::engine::workspace::drop_records_of_shape;
use crate::secrets::keyring::Keyring;
use crate::state::graph::references::{self, Fate, Link, Reference};
use crate::state::graph::{Graph, order};
use crate::state::resource::Resource;
use crate::state::urn::{ProviderRef, Urn};
use crate::words::{count, non_empty};

/// What a resource is to become.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub urn: Urn,
    pub type_token: Option<String>,
    pub parent: Option<Urn>,
    /// The URN is meant as it stands, whatever becomes of the parent.
    pub is_exact: bool,
}

impl Identity {
    pub fn with_urn(urn: Urn) -> Self {
        Self {
            urn,
            ..Self::default()
        }
    }

    pub fn write_to(&self, tree: &mut Json) {
        let fields = [
            ("urn", Some(self.urn.as_str())),
            ("type", self.type_token.as_deref()),
            ("parent", self.parent.as_ref().map(Urn::as_str)),
        ];
        for (field, text) in fields
            .into_iter()
            .filter_map(|(field, text)| Some((field, text?)))
        {
            match tree.at_mut(&PropertyPath::of(&[field])) {
                Some(node) => node.replace_text(text),
                None => tree.insert(field, text),
            }
        }
    }
}

/// Gives resources new identities, by position in `graph`, and makes every reference follow.
/// The graph may be of a part of the state, if that holds whatever refers to those that change.
/// `unresolved` may give a new URN to an alias, or to a reference that names no resource.
pub fn reidentify(
    workspace: &mut Workspace,
    graph: &Graph<'_>,
    identities: &[Option<Identity>],
    unresolved: impl Fn(&Urn) -> Option<Urn> + Sync,
) -> Result<()> {
    let stored = &graph.resources[..workspace.state().resources.len().min(graph.resources.len())];
    refuse_collisions(stored, identities)?;
    for (resource, identity) in graph.resources.iter().zip(identities) {
        if let Some(identity) = identity {
            list_identity_changes(workspace, resource, identity);
        }
    }
    let fate = |from: usize, reference: &Reference| {
        let moved = identities
            .get(from)
            .is_some_and(|own| own.as_ref().is_some_and(|own| own.parent.is_some()));
        // A provider reference with a stale id still names its provider's URN.
        let target = graph
            .resolve(from, reference)
            .or_else(|| graph.find(&reference.urn));
        let new = match target.filter(|to| reference.link != Link::Alias || *to != from) {
            _ if moved && reference.link == Link::Parent => None,
            Some(to) => identities[to].as_ref().map(|identity| identity.urn.clone()),
            None => unresolved(&reference.urn),
        };
        new.filter(|new| *new != reference.urn).map(Fate::Follow)
    };
    rewrite(workspace, graph.resources, identities, fate)
}

fn list_identity_changes(workspace: &mut Workspace, resource: &Resource, identity: &Identity) {
    if identity.urn != resource.urn {
        workspace.record_public(Change::renamed(resource, &identity.urn));
    }
    if let Some(token) = &identity.type_token {
        workspace.record_public(Change::field(
            resource,
            "type",
            non_empty(&resource.type_token),
            Some(token),
        ));
    }
    let old = resource.link(Link::Parent).map(|old| old.urn.as_str());
    if let Some(parent) = &identity.parent
        && old != Some(parent.as_str())
    {
        workspace.record_public(Change::field(
            resource,
            "parent",
            old,
            Some(parent.as_str()),
        ));
    }
}

/// Points whatever refers to a resource at its twin instead: `twins` maps positions in `graph`.
pub fn redirect(
    workspace: &mut Workspace,
    graph: &Graph<'_>,
    twins: &HashMap<usize, usize>,
) -> Result<()> {
    let fate = |from: usize, reference: &Reference| {
        let twin = &graph.resources[*twins.get(&graph.resolve(from, reference)?)?];
        let differs =
            twin.urn != reference.urn || reference.id.as_ref().is_some_and(|id| *id != twin.id);
        (differs && reference.link != Link::Alias).then(|| match reference.id {
            Some(_) => Fate::Repoint(ProviderRef {
                urn: twin.urn.clone(),
                id: twin.id.clone(),
            }),
            None => Fate::Follow(twin.urn.clone()),
        })
    };
    rewrite(workspace, graph.resources, &[], fate)
}

fn refuse_collisions(resources: &[Resource], identities: &[Option<Identity>]) -> Result<()> {
    let mut owners: HashMap<&Urn, &Resource> = HashMap::with_capacity(resources.len());
    for (resource, identity) in resources
        .iter()
        .zip(identities)
        .filter(|(resource, _)| !resource.delete)
    {
        let urn = identity
            .as_ref()
            .map_or(&resource.urn, |identity| &identity.urn);
        if let Some(other) = owners
            .insert(urn, resource)
            .filter(|other| other.urn != resource.urn)
        {
            return Err(
                Error::refused(format!("two resources would have the URN `{urn}`"))
                    .with_details([other.urn.as_str(), resource.urn.as_str()])
                    .hint("Choose another name, or rename or delete one of them first."),
            );
        }
    }
    Ok(())
}

#[derive(Default)]
struct Rewritten {
    resource: Option<Resource>,
    followed: usize,
    closed: Vec<SecretError>,
    dropped: Vec<Difference>,
}

/// Gives `all` their new `identities`, and each reference the fate that it gets from the position of its holder.
fn rewrite(
    workspace: &mut Workspace,
    all: &[Resource],
    identities: &[Option<Identity>],
    fate: impl Fn(usize, &Reference) -> Option<Fate> + Sync,
) -> Result<()> {
    let keys = &workspace.state().keys;
    let positions: Vec<usize> = (0..all.len()).collect();
    let results = parallel::map(&positions, |at| {
        let identity = identities.get(*at).and_then(Option::as_ref);
        rewrite_one(&all[*at], identity, keys, |reference| fate(*at, reference))
    });
    let stored = workspace.state().resources.len();
    let mut followed = 0;
    let mut pending_resources = Vec::new();
    for (at, result) in results.into_iter().enumerate() {
        let done = result?;
        workspace.count_closed(&all[at], &done.closed);
        followed += done.followed;
        let Some(after) = done.resource else { continue };
        if !done.dropped.is_empty() {
            workspace.record(RawChange::Values {
                before: all[at].clone(),
                after: after.clone(),
                differences: done.dropped,
            });
        }
        match workspace.index().position(after.serial) {
            Some(position) if position < stored => workspace.replace(position, after),
            Some(position) => pending_resources.push((position - stored, after)),
            None => {}
        }
    }

    let mut document = workspace.state().skeleton.editable();
    let snippets = fates_of(&references::in_snippets(&document), |reference| {
        fate(all.len(), reference)
    });
    followed += snippets.len();
    if !snippets.is_empty() || !pending_resources.is_empty() {
        references::rewrite(&mut document, &snippets);
        let list = PropertyPath::of(&["deployment", "pending_operations"]);
        for (at, resource) in pending_resources {
            if let Some(slot) = document.at_mut(&list.index(at).key("resource")) {
                *slot = Json::lazy(resource.text.clone(), Scope::default());
            }
        }
        workspace.state_mut().set_skeleton(&document)?;
    }
    if followed > 0 {
        workspace.note(format!("{} followed.", count(followed, "reference")));
    }
    Ok(())
}

fn rewrite_one(
    resource: &Resource,
    identity: Option<&Identity>,
    keys: &Arc<Keyring>,
    fate: impl Fn(&Reference) -> Option<Fate>,
) -> Result<Rewritten> {
    let mut fates = fates_of(&resource.links, &fate);
    if fates.is_empty() && identity.is_none() && !resource.needs_inspection {
        return Ok(Rewritten::default());
    }
    let mut tree = resource.open(keys)?;
    fates.extend(fates_of(&resource.value_references(&tree), &fate));
    let mut done = Rewritten {
        followed: fates.len(),
        closed: tree.stayed_closed(),
        ..Rewritten::default()
    };
    if fates.is_empty() && identity.is_none() {
        return Ok(done);
    }
    references::rewrite(&mut tree, &fates);
    if let Some(identity) = identity {
        identity.write_to(&mut tree);
    }
    if fates
        .iter()
        .any(|(reference, _)| reference.path.field() == Some("outputs"))
    {
        done.dropped = drop_records_of_shape(&mut tree);
    }
    done.resource = Some(resource.rewritten(&tree, keys)?);
    Ok(done)
}

/// Those of `references` that have a fate, each with it.
pub fn fates_of(
    references: &[Reference],
    mut fate: impl FnMut(&Reference) -> Option<Fate>,
) -> Vec<(Reference, Fate)> {
    let mut fates = Vec::new();
    for reference in references {
        if let Some(fate) = fate(reference) {
            fates.push((reference.clone(), fate));
        }
    }
    fates
}

/// Moves as few resources as it can so that each comes after what it needs. Cycles stay as they are.
pub fn restore_order(workspace: &mut Workspace) {
    let needs = Graph::new(&workspace.state().resources).prerequisites();
    if !order::has_forward(&needs) {
        return;
    }
    let sorted = order::sort(&needs);
    let old = std::mem::take(&mut workspace.state_mut().resources);
    let mut places = vec![0; old.len()];
    for (place, at) in sorted.order.iter().enumerate() {
        places[*at] = place;
    }
    for at in sorted.moved.into_iter().filter(|at| places[*at] != *at) {
        workspace.record_public(Change::reordered(&old[at], at, places[at]));
    }
    workspace.state_mut().resources = sorted.order.iter().map(|at| old[*at].clone()).collect();
}

/// Drops the references that import would miss, where `pruned` says so. Providers are never dropped.
pub fn prune(
    workspace: &mut Workspace,
    pruned: impl Fn(&Resource, &Reference) -> bool,
) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let graph = Graph::new(&resources);
    for (at, resource) in resources.iter().enumerate() {
        let missing = graph.binding(at).filter(|reference| {
            reference.link != Link::Provider && graph.find(&reference.urn).is_none()
        });
        let fates: Vec<(Reference, Fate)> = missing
            .filter(|reference| pruned(resource, reference))
            .map(|reference| (reference.clone(), Fate::Drop))
            .collect();
        if fates
            .iter()
            .any(|(reference, _)| reference.link == Link::Parent)
        {
            workspace.note(
                "A resource that lost its parent keeps its URN, so that the next `up` does not \
                 recreate it.",
            );
        }
        if !fates.is_empty() {
            workspace.edit(at, |tree| {
                references::rewrite(tree, &fates);
                Ok(())
            })?;
        }
    }
    Ok(())
}
