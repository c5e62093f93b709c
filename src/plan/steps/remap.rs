//! The `remap` step: new URNs for many resources at once, each only if it is the one that was meant.

use std::collections::HashMap;

use super::descent::change;
use super::relink::Identity;
use crate::error::{Error, Result};
use crate::facts::role::Roles;
use crate::json::{Json, Scope};
use crate::plan::engine::chosen::{Chosen, Serials};
use crate::plan::engine::workspace::Workspace;
use crate::recipe::step::mapping::Remapping;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Resource;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts, provided_package};
use crate::words::{at_most, replace_word};

const OWN_MAPPING: &str = "Make this stack's own mapping: `stackmend refactor` with its preview.";

/// A new parent need not be there yet, since `add` may follow. If it never comes, the check refuses the result.
pub fn run(workspace: &mut Workspace, chosen: &Chosen, entries: &[Remapping]) -> Result<()> {
    let state = workspace.state().clone();
    let (stack, project) = state.stack_and_project().unwrap_or_default();
    let graph = Graph::new(&state.resources);
    let mut by_old: HashMap<Urn, &Remapping> = HashMap::new();
    let mut serials = Serials::new();
    let mut unproven = Vec::new();
    for entry in entries {
        let old = entry.from.in_stack(stack, project);
        let copies = || graph.copies(&old).map(|at| &state.resources[at]);
        let Some(resource) = copies().min_by_key(|copy| copy.delete) else {
            return Err(Error::refused(format!("`{old}` is not in the state"))
                .hint("The mapping is for another stack, or has run already. To record that on a stack that never had the old names, use `--once --mark-done`.")
                .unmatched());
        };
        chosen.refuse_beyond("remap", [resource])?;
        refuse_other_object(entry, resource, &state, stack)?;
        if entry.because.is_empty()
            && entry.seen_in != stack
            && resource.custom
            && old.is_numbered()
        {
            unproven.push(old.name().to_owned());
        }
        serials.extend(copies().map(|copy| copy.serial));
        if by_old.insert(old.clone(), entry).is_some() {
            return Err(
                Error::refused(format!("`{old}` is mapped twice")).hint("Keep one entry for it.")
            );
        }
    }
    if !unproven.is_empty() {
        workspace.warn(format!(
            "The mapping knows {} only by a number, which may be another object's in this stack. Preview before the next `up`.",
            at_most(5, unproven).join(", ")
        ));
    }
    let wish = |resource: &Resource, _: UrnParts<'_>| match by_old.get(&resource.urn) {
        Some(entry) => new_identity(entry, resource, stack, project),
        None => Ok(Identity::with_urn(resource.urn.clone())),
    };
    change(workspace, &Chosen::named(serials), wish).map(drop)
}

fn new_identity(
    entry: &Remapping,
    resource: &Resource,
    stack: &str,
    project: &str,
) -> Result<Identity> {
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
}

/// Refuses unless `resource` has the inputs that justified its entry, or those with this stack's name in them.
fn refuse_other_object(
    entry: &Remapping,
    resource: &Resource,
    state: &State,
    stack: &str,
) -> Result<()> {
    if entry.because.is_empty() {
        return Ok(());
    }
    let tree = resource.open(&state.keys)?;
    let inputs = Roles::of(&resource.type_token).keyed_inputs(&tree);
    for ground in entry.because.members() {
        let here = replace_word(&ground.value.compact(), &entry.seen_in, stack);
        let here = Json::parse(here, Scope::default()).unwrap_or_else(|_| ground.value.clone());
        let stored = inputs.iter().find(|(key, _)| *key == ground.key);
        if !stored.is_some_and(|(_, value)| **value == ground.value || **value == here) {
            return Err(Error::refused(format!(
                "the mapping is for the resource whose `{}` is {}, and {} has another",
                ground.key,
                here.compact(),
                resource.urn.label()
            ))
            .hint(OWN_MAPPING));
        }
    }
    Ok(())
}
