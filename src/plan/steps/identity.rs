//! The steps that give chosen resources other URNs: `rename`, `retype` and `reparent`.

use std::collections::HashSet;

use super::descent::{change, malformed};
use super::relink::Identity;
use super::rename_stack::rename_stack;
use crate::error::{Error, Result};
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::recipe::step::graph::{IdentityStep, Renaming};
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::select;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts, provided_package};

pub fn run(workspace: &mut Workspace, chosen: &Chosen, step: &IdentityStep) -> Result<()> {
    match step {
        IdentityStep::Rename(name) => rename(workspace, chosen, name),
        IdentityStep::Retype(token) => retype(workspace, chosen, token),
        IdentityStep::Reparent(parent) => reparent(workspace, chosen, parent),
        IdentityStep::Remap(entries) => super::remap::run(workspace, chosen, entries),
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
