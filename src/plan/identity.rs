//! The steps that change URNs: `rename`, `retype`, `reparent` and `rename-stack`.

use std::collections::{HashMap, HashSet};

use super::chosen::Chosen;
use super::relink::{self, Identity};
use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::json::path::PropertyPath;
use crate::plan::chosen::Serials;
use crate::plan::index::{FEW, Referrers};
use crate::plan::snippets;
use crate::recipe::step::graph::{IdentityStep, Renaming};
use crate::recipe::step::mapping::Remapping;
use crate::secrets::keyring::SecretsProvider;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::select;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts, provided_package};

pub fn run(workspace: &mut Workspace, chosen: &Chosen, step: &IdentityStep) -> Result<()> {
    match step {
        IdentityStep::Rename(name) => rename(workspace, chosen, name),
        IdentityStep::Retype(token) => retype(workspace, chosen, token),
        IdentityStep::Reparent(parent) => reparent(workspace, chosen, parent),
        IdentityStep::Remap(entries) => remap(workspace, entries),
        IdentityStep::RenameStack { stack, project } => {
            rename_stack(workspace, chosen, stack.as_deref(), project.as_deref())
        }
    }
}

fn rename(workspace: &mut Workspace, chosen: &Chosen, renaming: &Renaming) -> Result<()> {
    let changed = change(workspace, chosen, |_, parts| {
        let name = renaming.apply(parts.name)?;
        if name.is_empty() && !parts.name.is_empty() {
            return Err(Error::refused("the new name is empty").hint("Give a name."));
        }
        Ok(Identity::with_urn(
            UrnParts {
                name: &name,
                ..parts
            }
            .join(),
        ))
    })?;
    advise(workspace, &changed, |old, new| {
        format!("rename `{}` to `{}`", old.name(), new.name())
    });
    if !changed.is_empty() {
        workspace.note(
            "Children keep their names: rename those too if the program derives them from this \
             one.",
        );
    }
    Ok(())
}

fn retype(workspace: &mut Workspace, chosen: &Chosen, renaming: &Renaming) -> Result<()> {
    let changed = change(workspace, chosen, |resource, parts| {
        let token = renaming.apply(parts.type_token())?;
        let urn = parts.under(parts.ancestry(), &token);
        let well_formed = !token.is_empty()
            && urn.type_token() == token
            && urn.name() == parts.name
            && (!resource.custom || token.split(':').count() == 3);
        if !well_formed && token != parts.type_token() {
            return Err(Error::refused(format!("`{token}` is not a type token"))
                .hint("Write the whole token, such as `gcp:storage/bucket:Bucket`."));
        }
        if provided_package(&token).is_some() != resource.is_provider()
            || (token == ROOT_TYPE) != resource.is_root()
        {
            return Err(
                Error::refused("a retype cannot make or unmake a provider or the root")
                    .hint("Narrow the selection."),
            );
        }
        Ok(Identity {
            urn,
            type_token: (token != resource.type_token).then_some(token),
            ..Identity::default()
        })
    })?;
    advise(workspace, &changed, |old, new| {
        format!(
            "change the type `{}` to `{}`",
            old.type_token(),
            new.type_token()
        )
    });
    Ok(())
}

fn reparent(workspace: &mut Workspace, chosen: &Chosen, target: &str) -> Result<()> {
    let new_parent = one_resource(workspace, target)?;
    let parent = &new_parent.urn;
    if is_below_chosen(workspace, chosen, &new_parent) {
        return Err(Error::refused(format!(
            "{} would become its own ancestor, which is a cycle",
            parent.label()
        ))
        .hint("Choose a parent outside what is moved."));
    }
    let ancestry = parent
        .parts()
        .ok_or_else(|| malformed(parent))?
        .child_type_prefix();
    let changed = change(workspace, chosen, |resource, parts| {
        let is_new = resource
            .link(Link::Parent)
            .is_none_or(|old| old.urn != *parent);
        Ok(Identity {
            urn: parts.under(ancestry, parts.type_token()),
            parent: is_new.then(|| parent.clone()),
            ..Identity::default()
        })
    })?;
    advise(workspace, &changed, |old, _| {
        format!(
            "set the `parent` option of `{}` to `{}`",
            old.name(),
            parent.name()
        )
    });
    Ok(())
}

/// A new parent need not be there yet, since `add` may follow. If it never comes, the check refuses the result.
fn remap(workspace: &mut Workspace, entries: &[Remapping]) -> Result<()> {
    let state = workspace.state().clone();
    let (stack, project) = state.stack_and_project().unwrap_or_default();
    let graph = Graph::new(&state.resources);
    let mut by_old: HashMap<Urn, &Remapping> = HashMap::new();
    let mut serials = Serials::new();
    for entry in entries {
        let old = entry.from.in_stack(stack, project);
        if graph.find(&old).is_none() {
            return Err(Error::refused(format!("`{old}` is not in the state"))
                .hint("The mapping is for another stack, or has run already.")
                .unmatched());
        }
        serials.extend(graph.copies(&old).map(|at| state.resources[at].serial));
        if by_old.insert(old.clone(), entry).is_some() {
            return Err(
                Error::refused(format!("`{old}` is mapped twice")).hint("Keep one entry for it.")
            );
        }
    }

    let wish = |resource: &Resource, _: UrnParts<'_>| {
        let Some(entry) = by_old.get(&resource.urn) else {
            return Ok(Identity::with_urn(resource.urn.clone()));
        };
        let urn = entry.to.in_stack(stack, project);
        let token = urn.type_token().to_owned();
        if provided_package(&token).is_some() != resource.is_provider() || token == ROOT_TYPE {
            return Err(
                Error::refused("a mapping cannot make or unmake a provider or the root")
                    .hint("Correct its `to`."),
            );
        }
        Ok(Identity {
            type_token: (token != resource.type_token).then_some(token),
            parent: entry
                .parent
                .as_ref()
                .map(|parent| parent.in_stack(stack, project)),
            is_exact: true,
            urn,
        })
    };
    change(workspace, &Chosen::named(serials), wish).map(drop)
}

fn one_resource(workspace: &Workspace, target: &str) -> Result<Resource> {
    let state = workspace.state();
    match workspace.index().by_target(state, target).as_deref() {
        Some([only]) if state.pending.is_empty() => Ok((*only).clone()),
        _ => Ok(state.resources[select::one(&state.resources, target)?].clone()),
    }
}

/// Whether `resource` is chosen, or a copy of one of its ancestors is.
fn is_below_chosen(workspace: &Workspace, chosen: &Chosen, resource: &Resource) -> bool {
    let mut seen = HashSet::new();
    let mut todo = vec![resource];
    while let Some(resource) = todo.pop() {
        if chosen.has(resource) {
            return true;
        }
        if seen.insert(resource.serial)
            && let Some(parent) = resource.link(Link::Parent)
        {
            let namesakes = workspace
                .index()
                .named(workspace.state(), parent.urn.name());
            todo.extend(
                namesakes
                    .into_iter()
                    .filter(|other| other.urn == parent.urn),
            );
        }
    }
    false
}

fn malformed(urn: &Urn) -> Error {
    Error::refused(format!(
        "`{urn}` is not a URN, so no new one can be made from it"
    ))
    .hint("Correct it in an editor first.")
}

/// Gives each chosen resource the identity that `wish` returns, and its descendants the URNs that
/// follow from it. Returns the chosen resources' old and new URNs, where anything changed.
fn change(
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

/// Says what the program now needs.
fn advise(workspace: &mut Workspace, changed: &[(Urn, Urn)], what: impl Fn(&Urn, &Urn) -> String) {
    let Some(first) = changed.first().map(|(old, new)| what(old, new)) else {
        return;
    };
    let others = if changed.iter().all(|(old, new)| what(old, new) == first) {
        ""
    } else {
        ", and the others likewise"
    };
    workspace.note(format!(
        "Before the next `up`, change the program to match: {first}{others}."
    ));
}

/// Refuses a stack's or a project's name that Pulumi would not take.
pub fn check_name(kind: &str, name: &str) -> Result<()> {
    if name.is_empty()
        || name.len() > 100
        || !name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    {
        return Err(Error::refused(format!("`{name}` is not a {kind} name"))
            .hint("Use letters, digits, `-`, `_` and `.`, with no organisation in front."));
    }
    Ok(())
}

fn rename_stack(
    workspace: &mut Workspace,
    chosen: &Chosen,
    stack: Option<&str>,
    project: Option<&str>,
) -> Result<()> {
    if let Some(stack) = stack {
        check_name("stack", stack)?;
    }
    if let Some(project) = project {
        check_name("project", project)?;
    }
    let before = workspace.state().clone();
    let all = before.all_resources();
    if !all.iter().all(|resource| chosen.has(resource)) {
        return Err(Error::refused(
            "`rename-stack` changes every resource, and only some are selected",
        )
        .hint("Leave out -t, --type and --id. To move resources, use `stackmend move`."));
    }
    let identities: Vec<Option<Identity>> = all
        .iter()
        .map(|resource| in_stack(&resource.urn, stack, project).map(Identity::with_urn))
        .collect();
    if identities.iter().all(Option::is_none) {
        return Ok(());
    }
    let old_names = before.stack_and_project();
    // A reference into another stack, as a stack reference's outputs hold, is not ours to change.
    let unresolved = |urn: &Urn| {
        if urn.stack_and_project() == old_names {
            in_stack(urn, stack, project)
        } else {
            None
        }
    };
    relink::reidentify(workspace, &Graph::new(&all), &identities, unresolved)?;
    follow_in_secrets_provider(workspace, stack, project)?;
    let Some((old_stack, old_project)) = old_names else {
        return Ok(());
    };
    if let Some(stack) = stack
        && stack != old_stack
    {
        workspace.note(format!(
            "Import it into the stack `{stack}`, with its configuration in Pulumi.{stack}.yaml."
        ));
    }
    if let Some(project) = project
        && project != old_project
    {
        workspace.note(format!(
            "Set `name: {project}` in Pulumi.yaml, and rename the `{old_project}:` keys of the \
             stack's configuration."
        ));
    }
    Ok(())
}

/// Pulumi Cloud's own secrets provider names the stack whose key it uses.
fn follow_in_secrets_provider(
    workspace: &mut Workspace,
    stack: Option<&str>,
    project: Option<&str>,
) -> Result<()> {
    if workspace.state().keys.provider != SecretsProvider::Other("service".to_owned()) {
        return Ok(());
    }
    workspace.edit_deployment(|deployment| {
        for (key, name) in [("stack", stack), ("project", project)] {
            let place = deployment.at_mut(&PropertyPath::of(&["secrets_providers", "state", key]));
            if let Some((place, name)) = place.zip(name) {
                place.replace_text(name);
            }
        }
        Ok(())
    })?;
    if workspace.state().has_encrypted_secrets() {
        workspace.warn(
            "Pulumi Cloud has a key for each stack. These secrets open after `pulumi stack \
             rename`; for a copy, start from `pulumi stack export --show-secrets`.",
        );
    }
    Ok(())
}

/// `urn` with another stack or project, if that changes it.
fn in_stack(urn: &Urn, stack: Option<&str>, project: Option<&str>) -> Option<Urn> {
    let parts = urn.parts()?;
    let stack = stack.unwrap_or(parts.stack);
    let project = project.unwrap_or(parts.project);
    let new = if parts.chain == ROOT_TYPE {
        Urn::root(stack, project)
    } else {
        UrnParts {
            stack,
            project,
            ..parts
        }
        .join()
    };
    (new != *urn).then_some(new)
}
