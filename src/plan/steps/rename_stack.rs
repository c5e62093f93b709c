//! The `rename-stack` step: another stack or project in every URN.

use super::relink::{self, Identity};
use crate::error::{Error, Result};
use crate::json::path::PropertyPath;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::secrets::keyring::SecretsProvider;
use crate::state::graph::Graph;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts};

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
