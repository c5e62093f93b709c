//! The steps that change URNs: `rename`, `retype`, `reparent` and `rename-stack`.

use super::engine::{Chosen, Engine};
use super::relink::{self, Identity};
use crate::error::{Error, Result};
use crate::recipe::step::Renaming;
use crate::state::graph::Graph;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::select;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts, provided_package};

pub fn rename(engine: &mut Engine, chosen: &Chosen, renaming: &Renaming) -> Result<()> {
    let changed = change(engine, chosen, |_, parts| {
        let name = renaming.apply(parts.name);
        if name.is_empty() && !parts.name.is_empty() {
            return Err(Error::refused("the new name is empty").hint("Give a name."));
        }
        Ok(Identity {
            urn: UrnParts {
                name: &name,
                ..parts
            }
            .join(),
            ..Identity::default()
        })
    })?;
    advise(engine, &changed, |old, new| {
        format!("rename `{}` to `{}`", old.name(), new.name())
    });
    if !changed.is_empty() {
        engine.note("Children keep their names: rename those too if the program derives them from this one.");
    }
    Ok(())
}

pub fn retype(engine: &mut Engine, chosen: &Chosen, renaming: &Renaming) -> Result<()> {
    let changed = change(engine, chosen, |resource, parts| {
        let token = renaming.apply(parts.token());
        let urn = parts.under(parts.ancestry(), &token);
        let well_formed = !token.is_empty()
            && urn.token() == token
            && urn.name() == parts.name
            && (!resource.custom || token.split(':').count() == 3);
        if !well_formed && token != parts.token() {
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
            token: (token != resource.token).then_some(token),
            parent: None,
        })
    })?;
    advise(engine, &changed, |old, new| {
        format!("change the type `{}` to `{}`", old.token(), new.token())
    });
    Ok(())
}

pub fn reparent(engine: &mut Engine, chosen: &Chosen, target: &str) -> Result<()> {
    let resources = engine.state.resources.clone();
    let at = select::one(&resources, target)?;
    let parent = &resources[at].urn;
    if Graph::new(&resources).closure(chosen.positions(&resources), |link| link == Link::Parent)[at]
    {
        return Err(Error::refused(format!(
            "{} would become its own ancestor, which is a cycle",
            parent.label()
        ))
        .hint("Choose a parent outside what is moved."));
    }
    let legacy = parent.parts().ok_or_else(|| malformed(parent))?.legacy();
    let changed = change(engine, chosen, |resource, parts| {
        let is_new = resource
            .link(Link::Parent)
            .is_none_or(|old| old.urn != *parent);
        Ok(Identity {
            urn: parts.under(legacy, parts.token()),
            token: None,
            parent: is_new.then(|| parent.clone()),
        })
    })?;
    advise(engine, &changed, |old, _| {
        format!(
            "set the `parent` option of `{}` to `{}`",
            old.name(),
            parent.name()
        )
    });
    if !changed.is_empty() {
        relink::restore_order(engine);
    }
    Ok(())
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
    engine: &mut Engine,
    chosen: &Chosen,
    wish: impl Fn(&Resource, UrnParts<'_>) -> Result<Identity>,
) -> Result<Vec<(Urn, Urn)>> {
    let all = relink::everything(&engine.state);
    let graph = Graph::new(&all);
    let (mut identities, mut changed) = (vec![None::<Identity>; all.len()], Vec::new());
    for (at, _) in graph.tree(|_| true) {
        let resource = &all[at];
        let mut identity = None;
        if chosen.has(resource) {
            let wished = wish(
                resource,
                resource
                    .urn
                    .parts()
                    .ok_or_else(|| malformed(&resource.urn))?,
            )
            .map_err(|error| error.at(resource.urn.label()))?;
            identity = Some(wished).filter(|new| {
                new.urn != resource.urn || new.token.is_some() || new.parent.is_some()
            });
            if identity.is_some() && resource.is_root() {
                return Err(Error::refused(
                    "the root's identity comes from the stack and the project",
                )
                .hint("Use the `rename-stack` step, or leave the root out."));
            }
            changed.extend(
                identity
                    .iter()
                    .map(|new| (resource.urn.clone(), new.urn.clone())),
            );
        }
        // A URN that did not fit its parent before is not this step's to correct.
        if identity
            .as_ref()
            .is_none_or(|identity| identity.parent.is_none())
            && let Some(parent) = graph.target(at, Link::Parent)
            && let Some((was, is)) = all[parent]
                .urn
                .parts()
                .zip(identities[parent].as_ref().and_then(|new| new.urn.parts()))
            && let Some(own) = identity
                .as_ref()
                .map_or(&resource.urn, |identity| &identity.urn)
                .parts()
            && own.ancestry() == was.legacy()
            && own.ancestry() != is.legacy()
        {
            let urn = own.under(is.legacy(), own.token());
            identity = Some(Identity {
                urn,
                ..identity.unwrap_or_default()
            });
        }
        identities[at] = identity;
    }
    if !changed.is_empty() {
        relink::reidentify(engine, &graph, &identities, |_| None)?;
        // A new URN may be one that an earlier resource was missing.
        let is_missed = |at: usize| {
            graph
                .binding(at)
                .any(|reference| graph.find(&reference.urn).is_none())
        };
        if (0..all.len()).any(is_missed) || !graph.repeated().is_empty() {
            relink::restore_order(engine);
        }
    }
    Ok(changed)
}

/// Says what the program now needs.
fn advise(engine: &mut Engine, changed: &[(Urn, Urn)], what: impl Fn(&Urn, &Urn) -> String) {
    let Some(first) = changed.first().map(|(old, new)| what(old, new)) else {
        return;
    };
    let others = if changed.iter().all(|(old, new)| what(old, new) == first) {
        ""
    } else {
        ", and the others likewise"
    };
    engine.note(format!(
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

pub fn rename_stack(
    engine: &mut Engine,
    chosen: &Chosen,
    stack: Option<&str>,
    project: Option<&str>,
) -> Result<()> {
    [("stack", stack), ("project", project)]
        .into_iter()
        .try_for_each(|(kind, name)| name.map_or(Ok(()), |name| check_name(kind, name)))?;
    let all = relink::everything(&engine.state);
    if !all.iter().all(|resource| chosen.has(resource)) {
        return Err(Error::refused(
            "`rename-stack` changes every resource, and only some are selected",
        )
        .hint("Leave out -t, --type and --id. To move resources, use `stackmend move`."));
    }
    let renamed = |urn: &Urn| {
        let parts = urn.parts()?;
        let (stack, project) = (
            stack.unwrap_or(parts.stack),
            project.unwrap_or(parts.project),
        );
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
    };
    let identities: Vec<Option<Identity>> = all
        .iter()
        .map(|resource| {
            renamed(&resource.urn).map(|urn| Identity {
                urn,
                ..Identity::default()
            })
        })
        .collect();
    if identities.iter().all(Option::is_none) {
        return Ok(());
    }
    // A reference into another stack, as a stack reference's outputs hold, is not ours to change.
    let home = engine
        .state
        .stack_and_project()
        .map(|(stack, project)| (stack.to_owned(), project.to_owned()));
    let is_ours = |urn: &Urn| {
        urn.parts()
            .zip(home.as_ref())
            .is_some_and(|(parts, (stack, project))| {
                parts.stack == stack && parts.project == project
            })
    };
    relink::reidentify(engine, &Graph::new(&all), &identities, |urn| {
        renamed(urn).filter(|_| is_ours(urn))
    })?;
    if let Some((old_stack, old_project)) = &home {
        if let Some(stack) = stack.filter(|stack| stack != old_stack) {
            engine.note(format!(
                "Import it into the stack `{stack}`, with its configuration in Pulumi.{stack}.yaml."
            ));
        }
        if let Some(project) = project.filter(|project| project != old_project) {
            engine.note(format!("Set `name: {project}` in Pulumi.yaml, and rename the `{old_project}:` keys of the stack's configuration."));
        }
    }
    Ok(())
}
