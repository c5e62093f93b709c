//! What a move takes from its source, and what that becomes in the destination.

use std::collections::{BTreeMap, BTreeSet};

use super::aftermath;
use super::destination::{Request, carry_features, ensure_root, reseal};
use crate::check::families::leaks::Leaks;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::plan::engine::change::Change;
use crate::plan::engine::chosen::{Chosen, Serials};
use crate::plan::engine::planned::Plan;
use crate::plan::engine::run::Run;
use crate::plan::engine::selection;
use crate::plan::engine::workspace::Workspace;
use crate::plan::moving::rivals::{collision, refuse_other_content, shared_provider};
use crate::plan::steps::forget;
use crate::plan::steps::relink::{self, Identity};
use crate::plan::steps::secrecy::hide_new_copies;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::{self, Fate, Link};
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::{ProviderRef, Urn, UrnParts};
use crate::words::{at_most, count};

/// The destination must be written first, so that no resource is ever in neither state.
pub struct MovePlan {
    pub destination: Plan,
    pub source: Plan,
}

/// What happens to each resource of the source, by its position.
struct Transfer {
    /// The selected resources and their descendants.
    moving: Vec<bool>,
    /// Those, and the providers that they need.
    copied: Vec<bool>,
    /// Those that move, less the providers that something in the source still needs.
    leaving: Vec<bool>,
}

/// Where each copied resource stands in the destination, by its position in the source.
struct Placement {
    identities: Vec<Option<Identity>>,
    /// The providers that the destination has already.
    reused: BTreeMap<usize, ProviderRef>,
    /// The other resources that it has already, as after a move that stopped halfway.
    arrived: BTreeMap<usize, Resource>,
}

pub fn plan_move(source: &State, destination: &State, request: &Request<'_>) -> Result<MovePlan> {
    if source.is_redacted() != destination.is_redacted() {
        return Err(Error::refused(
            "one of the two states is a redacted copy, whose names and values are made up",
        )
        .hint("Move between the real states."));
    }
    let graph = Graph::new(&source.resources);
    let mut from = begin(source);
    let picked = selection::choose(&mut from, request.selection)?
        .unwrap_or_else(|| Chosen::named(Serials::new()));
    let transfer = Transfer::of(source, &graph, &picked, request)?;
    let secrets = secret_texts(&[source, destination]);
    let into = receive(source, destination, &graph, &transfer, request)?;
    aftermath::warn_of_what_breaks(&mut from, &graph, &transfer.leaving);
    forget::remove(&mut from, &graph, &transfer.leaving);
    relink::prune(&mut from, |_, reference| {
        graph.find(&reference.urn).is_some()
    })?;
    Ok(MovePlan {
        destination: Plan::of(destination, Some(source), into, &secrets, false),
        source: Plan::of(source, None, from, &secrets, false),
    })
}

fn begin(state: &State) -> Workspace {
    let mut workspace = Workspace::new(state.clone());
    workspace.begin(Run::of_command("move", "Move resources between stacks"));
    workspace
}

fn receive(
    source: &State,
    destination: &State,
    graph: &Graph<'_>,
    transfer: &Transfer,
    request: &Request<'_>,
) -> Result<Workspace> {
    let mut into = begin(destination);
    let root = ensure_root(&mut into, source, request)?;
    let placement = Placement::of(into.state(), source, graph, transfer, &root)?;
    let leaks = Leaks::of(destination);
    let mut crossing = Vec::new();
    for (at, depth) in graph.tree(|at| transfer.copied[at] && !placement.reused.contains_key(&at)) {
        let resource = &source.resources[at];
        let mut tree = resource.open(&source.keys)?;
        placement.relink(graph, at, &mut tree, &mut crossing);
        if let Some(copy) = placement.arrived.get(&at) {
            refuse_other_content(&tree, copy, destination)?;
            continue;
        }
        let in_resource = |error: Error| error.at(resource.urn.label());
        hide_new_copies(&leaks, None, &mut tree).map_err(in_resource)?;
        reseal(&mut into, &mut tree, request).map_err(in_resource)?;
        carry_features(&mut into, source, &tree).map_err(in_resource)?;
        aftermath::name_configuration(&mut into, resource, &tree);
        let added = into.state_mut().push(tree)?;
        into.record_public(Change::created(&added, depth));
    }
    relink::restore_order(&mut into);
    let reused: BTreeSet<String> = placement
        .reused
        .values()
        .map(|provider| provider.urn.label())
        .collect();
    for label in reused {
        into.note(format!(
            "The destination's own {label} is equal, and is used."
        ));
    }
    if !placement.arrived.is_empty() {
        into.note(format!(
            "The destination has {} already, with the same content, as after a move that stopped \
             halfway. This one finishes it.",
            count(placement.arrived.len(), "resource")
        ));
    }
    if !crossing.is_empty() {
        into.warn(format!(
            "These would cross between the stacks. Dependencies are dropped; a resource reference \
             still names the source: {}.",
            at_most(20, crossing).join(", ")
        ));
    }
    into.note(
        "Move the code of these resources to the destination's program before the next `up` of \
         either stack.",
    );
    Ok(into)
}

impl Transfer {
    fn of(
        source: &State,
        graph: &Graph<'_>,
        picked: &Chosen,
        request: &Request<'_>,
    ) -> Result<Self> {
        let mut moving = graph.closure(picked.positions(&source.resources), |link| {
            matches!(link, Link::Parent | Link::ViewOf)
        });
        let mut ancestors = vec![false; moving.len()];
        if request.include_parents {
            for at in picked.positions(&source.resources) {
                let mut above = graph.target(at, Link::Parent);
                while let Some(parent) = above.filter(|parent| !moving[*parent]) {
                    moving[parent] = true;
                    ancestors[parent] = true;
                    above = graph.target(parent, Link::Parent);
                }
            }
        }
        for (moves, resource) in moving.iter_mut().zip(&source.resources) {
            *moves &= !resource.is_root();
        }
        if !moving.contains(&true) {
            return Err(Error::refused("nothing is selected that can move")
                .hint("Name resources with -t or --type; the root stays."));
        }
        let mut copied = moving.clone();
        let mut leaving = moving.clone();
        for (user, moves) in moving.iter().enumerate() {
            match graph.target(user, Link::Provider) {
                Some(provider) if *moves => copied[provider] = true,
                Some(provider) => leaving[provider] = false,
                None => {}
            }
        }
        // An ancestor whose other children stay is in both stacks afterwards. Children come after their parents.
        for at in (0..leaving.len()).rev() {
            if !leaving[at]
                && let Some(parent) = graph.target(at, Link::Parent)
                && ancestors[parent]
            {
                leaving[parent] = false;
            }
        }
        let is_shared =
            |at: &usize| ancestors[*at] && !leaving[*at] && source.resources[*at].custom;
        if let Some(at) = (0..leaving.len()).find(is_shared) {
            let label = source.resources[at].urn.label();
            return Err(Error::refused(format!(
                "the parent {label} is a cloud resource with children that stay, so both stacks \
                 would manage it"
            ))
            .hint("Select it too, which moves all its children; or leave out --include-parents."));
        }
        Ok(Self {
            moving,
            copied,
            leaving,
        })
    }
}

impl Placement {
    fn of(
        destination: &State,
        source: &State,
        graph: &Graph<'_>,
        transfer: &Transfer,
        root: &Urn,
    ) -> Result<Self> {
        let there = Graph::new(&destination.resources);
        let Some(UrnParts { stack, project, .. }) = root.parts() else {
            return Err(Error::refused("the destination's root has a malformed URN")
                .hint("Run `stackmend check` on it."));
        };
        let mut identities: Vec<Option<Identity>> = vec![None; source.resources.len()];
        let mut reused = BTreeMap::new();
        let mut arrived = BTreeMap::new();
        for (at, _) in graph.tree(|at| transfer.copied[at]) {
            let resource = &source.resources[at];
            let Some(parts) = resource.urn.parts() else {
                return Err(Error::refused(format!("`{}` is not a URN", resource.urn))
                    .hint("Run `stackmend check` on the source."));
            };
            let moving_parent = graph
                .target(at, Link::Parent)
                .filter(|parent| transfer.moving[*parent]);
            let parent = match moving_parent.and_then(|parent| identities[parent].as_ref()) {
                Some(parent) => parent.urn.clone(),
                None => root.clone(),
            };
            let ancestry = parent
                .parts()
                .map_or("", |parent| parent.child_type_prefix());
            let urn = UrnParts {
                stack,
                project,
                ..parts
            }
            .under(ancestry, parts.type_token());
            let rival = there.find(&urn).map(|rival| &destination.resources[rival]);
            if let Some(rival) = rival
                && resource.is_provider()
            {
                let shared = shared_provider(resource, source, rival, destination)?;
                reused.insert(at, shared);
            } else if let Some(rival) = rival {
                let copy = there
                    .copies(&urn)
                    .map(|at| &destination.resources[at])
                    .find(|copy| copy.id == resource.id && copy.delete == resource.delete);
                let Some(copy) = copy else {
                    return Err(collision(rival).hint(
                        "It has another id there. Rename one of them first, with the `rename` \
                         step.",
                    ));
                };
                arrived.insert(at, copy.clone());
            }
            identities[at] = Some(Identity {
                urn,
                parent: resource.link(Link::Parent).map(|_| parent),
                ..Identity::default()
            });
        }
        Ok(Self {
            identities,
            reused,
            arrived,
        })
    }

    /// Gives `tree`, the resource at `at`, its new identity and references. Those that would lead
    /// back to the source are described in `crossing`.
    fn relink(&self, graph: &Graph<'_>, at: usize, tree: &mut Json, crossing: &mut Vec<String>) {
        let resource = &graph.resources[at];
        let all = [resource.links.clone(), resource.value_references(tree)].concat();
        let fates = relink::fates_of(&all, |reference| {
            if reference.link == Link::Alias {
                return Some(Fate::Drop);
            }
            if let Some(target) = graph.resolve(at, reference)
                && let Some(identity) = &self.identities[target]
            {
                return Some(match self.reused.get(&target) {
                    Some(provider) if reference.id.is_some() => Fate::Repoint(provider.clone()),
                    _ => Fate::Follow(identity.urn.clone()),
                });
            }
            if matches!(reference.link, Link::Parent | Link::Provider) {
                return None;
            }
            crossing.push(format!(
                "{} -> {} ({})",
                resource.urn.name(),
                reference.urn.name(),
                reference.link.noun()
            ));
            (reference.link != Link::Value).then_some(Fate::Drop)
        });
        references::rewrite(tree, &fates);
        if let Some(identity) = &self.identities[at] {
            identity.write_to(tree);
        }
    }
}
