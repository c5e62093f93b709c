//! The one mechanism behind every graph step: new identities, and references that follow.

use std::collections::HashMap;

use super::change::{Change, Record};
use super::engine::{Engine, drop_raw_state_delta};
use crate::error::{Error, Result};
use crate::parallel;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::json::{Difference, Json, Scope};
use crate::state::keyring::Closed;
use crate::state::order;
use crate::state::path::PropertyPath;
use crate::state::references::{self, Fate, Link, Reference};
use crate::state::resource::Resource;
use crate::state::urn::{ProviderRef, Urn};
use crate::words::count;

/// What a resource is to become.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub urn: Urn,
    pub token: Option<String>,
    pub parent: Option<Urn>,
}

impl Identity {
    pub fn write_to(&self, tree: &mut Json) {
        let fields = [
            ("urn", Some(self.urn.as_str())),
            ("type", self.token.as_deref()),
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

/// The resources and then the pending operations' resources: the list that positions here refer to.
pub fn everything(state: &State) -> Vec<Resource> {
    state.with_pending().cloned().collect()
}

/// Gives resources new identities, by position in `graph`, and makes every reference follow.
/// `unresolved` may give a new URN to an alias, or to a reference that names no resource.
pub fn reidentify(
    engine: &mut Engine,
    graph: &Graph<'_>,
    identities: &[Option<Identity>],
    unresolved: impl Fn(&Urn) -> Option<Urn> + Sync,
) -> Result<()> {
    let stored = &graph.resources[..engine.state.resources.len()];
    refuse_collisions(stored, identities)?;
    for (resource, identity) in graph
        .resources
        .iter()
        .zip(identities)
        .filter_map(|(resource, identity)| Some((resource, identity.as_ref()?)))
    {
        if identity.urn != resource.urn {
            engine.list(Change::renamed(resource, &identity.urn));
        }
        if let Some(token) = &identity.token {
            engine.list(Change::field(
                "update",
                resource,
                "type",
                &resource.token,
                token,
            ));
        }
        if let Some(parent) = &identity.parent {
            let old = resource
                .link(Link::Parent)
                .map_or("", |parent| parent.urn.as_str());
            engine.list(Change::field(
                if old.is_empty() { "add" } else { "update" },
                resource,
                "parent",
                old,
                parent.as_str(),
            ));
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
    rewrite(engine, graph.resources, identities, fate)
}

/// Points whatever refers to a resource at its twin instead: `twins` maps positions in `graph`.
pub fn redirect(
    engine: &mut Engine,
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
    rewrite(engine, graph.resources, &[], fate)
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
    closed: Vec<Closed>,
    delta: Option<Difference>,
}

fn rewrite(
    engine: &mut Engine,
    all: &[Resource],
    identities: &[Option<Identity>],
    fate: impl Fn(usize, &Reference) -> Option<Fate> + Sync,
) -> Result<()> {
    let keys = &engine.state.keys;
    let one = |at: &usize| -> Result<Rewritten> {
        let (resource, identity) = (&all[*at], identities.get(*at).and_then(Option::as_ref));
        let judged = |references: &[Reference]| -> Vec<(Reference, Fate)> {
            references
                .iter()
                .filter_map(|reference| fate(*at, reference).map(|fate| (reference.clone(), fate)))
                .collect()
        };
        let mut fates = judged(&resource.links);
        if fates.is_empty() && identity.is_none() && !resource.special {
            return Ok(Rewritten::default());
        }
        let mut tree = resource.open(keys)?;
        fates.extend(judged(&resource.value_references(&tree)));
        let mut done = Rewritten {
            followed: fates.len(),
            closed: tree.stayed_closed(),
            ..Rewritten::default()
        };
        if !fates.is_empty() || identity.is_some() {
            references::rewrite(&mut tree, &fates);
            identity
                .into_iter()
                .for_each(|identity| identity.write_to(&mut tree));
            if fates
                .iter()
                .any(|(reference, _)| reference.path.field() == Some("outputs"))
            {
                done.delta = drop_raw_state_delta(&mut tree);
            }
            done.resource = Some(resource.rewritten(&tree, keys)?);
        }
        Ok(done)
    };
    let results = parallel::map(&(0..all.len()).collect::<Vec<_>>(), one);
    let (stored, mut followed) = (engine.state.resources.len(), 0);
    let mut document = engine.state.shell.editable();
    for (at, result) in results.into_iter().enumerate() {
        let done = result?;
        engine.count_closed(&all[at], &done.closed)?;
        followed += done.followed;
        let Some(after) = done.resource else { continue };
        if let Some(delta) = done.delta {
            engine.record(Record::Values {
                before: all[at].clone(),
                after: after.clone(),
                differences: vec![delta],
            });
        }
        if at < stored {
            engine.state.resources[at] = after;
        } else if let Some(slot) = document.at_mut(
            &PropertyPath::of(&["deployment", "pending_operations"])
                .index(at - stored)
                .key("resource"),
        ) {
            *slot = Json::lazy(after.text.clone(), Scope::default());
        }
    }
    let snippets: Vec<(Reference, Fate)> = references::in_snippets(&document)
        .into_iter()
        .filter_map(|reference| fate(all.len(), &reference).map(|fate| (reference, fate)))
        .collect();
    references::rewrite(&mut document, &snippets);
    engine.state.set_shell(&document)?;
    if followed + snippets.len() > 0 {
        engine.note(format!(
            "{} followed.",
            count(followed + snippets.len(), "reference")
        ));
    }
    Ok(())
}

/// Moves as few resources as it can so that each comes after what it needs. Cycles stay as they are.
pub fn restore_order(engine: &mut Engine) {
    let needs = Graph::new(&engine.state.resources).prerequisites();
    if !order::has_forward(&needs) {
        return;
    }
    let sorted = order::sort(&needs);
    let old = std::mem::take(&mut engine.state.resources);
    let mut places = vec![0; old.len()];
    sorted
        .order
        .iter()
        .enumerate()
        .for_each(|(place, at)| places[*at] = place);
    for at in sorted.moved {
        let place = |place: usize| super::change::raw(Some(place.to_string()));
        engine.list(Change {
            before: place(at),
            after: place(places[at]),
            ..Change::new("reorder", Some(&old[at]))
        });
    }
    engine.state.resources = sorted.order.iter().map(|at| old[*at].clone()).collect();
}

/// Drops the references that import would miss, where `pruned` says so. Providers are never dropped.
pub fn prune(engine: &mut Engine, pruned: impl Fn(&Resource, &Reference) -> bool) -> Result<()> {
    let resources = engine.state.resources.clone();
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
            engine.note("A resource that lost its parent keeps its URN, so that the next `up` does not recreate it.");
        }
        if !fates.is_empty() {
            engine.edit(at, |tree| {
                references::rewrite(tree, &fates);
                Ok(())
            })?;
        }
    }
    Ok(())
}
