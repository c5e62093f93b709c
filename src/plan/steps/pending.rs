//! The steps that settle pending operations: `clear-pending` and `adopt-pending`.

use super::relink;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::facts::naming::is_part_of;
use crate::facts::naming::names_in;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::Change;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::plan::steps::place;
use crate::recipe::step::graph::PendingStep;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::skeleton::Pending;
use crate::words::at_most;

pub fn run(workspace: &mut Workspace, chosen: &Chosen, step: &PendingStep) -> Result<()> {
    match step {
        PendingStep::Clear => clear(workspace, chosen),
        PendingStep::Adopt { id } => adopt(workspace, chosen, id),
    }
}

fn clear(workspace: &mut Workspace, chosen: &Chosen) -> Result<()> {
    let creates: Vec<String> = workspace
        .state()
        .pending
        .iter()
        .filter(|pending| pending.is_create() && chosen.has(&pending.resource))
        .map(|pending| pending.resource.urn.label())
        .collect();
    for label in creates {
        workspace.warn(format!(
            "{label} may exist in the cloud, untracked. If it does, the next `up` creates a \
             second one."
        ));
    }
    take_out(workspace, |pending| chosen.has(&pending.resource))
}

pub fn take_out(workspace: &mut Workspace, settled: impl Fn(&Pending) -> bool) -> Result<()> {
    let list = PropertyPath::of(&["deployment", "pending_operations"]);
    let mut paths = Vec::new();
    let all = workspace.state().pending.clone();
    for (at, pending) in all
        .iter()
        .enumerate()
        .filter(|(_, pending)| settled(pending))
    {
        workspace.record_public(Change::field(
            &pending.resource,
            "pending_operations",
            Some(&pending.operation),
            None,
        ));
        paths.push(list.index(at));
    }
    if !paths.is_empty() && paths.len() == all.len() {
        paths = vec![list];
    }
    let mut document = workspace.state().skeleton.editable();
    document.remove_all(&paths);
    workspace.state_mut().set_skeleton(&document)
}

fn adopt(workspace: &mut Workspace, chosen: &Chosen, id: &str) -> Result<()> {
    let creates: Vec<&Pending> = workspace
        .state()
        .pending
        .iter()
        .filter(|pending| pending.is_create() && chosen.has(&pending.resource))
        .collect();
    let resource = match creates.as_slice() {
        [] => return Ok(()),
        [only] => only.resource.clone(),
        _ => {
            return Err(Error::refused(format!(
                "there are {} pending creates, and one id",
                creates.len()
            ))
            .with_details(at_most(
                10,
                creates
                    .iter()
                    .map(|pending| pending.resource.urn.to_string()),
            ))
            .hint(
                "Pick one with -t. To settle all in one run, use `stackmend repair`, or one `-e \
                 '{use: adopt-pending-create, targets: NAME, with: {id: ID}}'` each.",
            ));
        }
    };
    retire_old_copy(workspace, &resource)?;
    let mut tree = resource.open(&workspace.state().keys)?;
    refuse_anothers_id(workspace.state(), &resource, &tree, id)?;
    tree.insert("id", id);
    // Providers read the outputs; until a refresh, the inputs are the best that is known.
    if tree.get("outputs").is_none_or(Json::is_empty)
        && let Some(inputs) = tree.get("inputs").cloned()
    {
        tree.insert("outputs", inputs);
    }
    if let Some(key) = id_output(workspace.state(), &resource)
        && tree.at(&key).is_none()
    {
        place::put(&mut tree, &key, id.into())?;
    }
    take_out(workspace, |pending| {
        pending.resource.serial == resource.serial
    })?;
    let adopted = workspace.state_mut().push(tree)?;
    workspace.record_public(Change {
        serial: Some(resource.serial),
        ..Change::created(&adopted, 0)
    });
    workspace.current().to_refresh.push(adopted.serial);
    relink::restore_order(workspace);
    workspace.note(
        "Until a refresh, its outputs are only a copy of its inputs, and a preview may replace it.",
    );
    Ok(())
}

/// The output by which the provider's plugin looks the object up, where that is not the id.
fn id_output(state: &State, resource: &Resource) -> Option<PropertyPath> {
    let graph = Graph::new(&state.resources);
    let provider = &state.resources[graph.find(&resource.link(Link::Provider)?.urn)?];
    let settings = provider.open(&state.keys).ok()?;
    let plugin = settings
        .at(&PropertyPath::of(&["inputs", "__internal", "name"]))?
        .as_str()?;
    let key = Facts::of_package(plugin).id_output(&resource.type_token)?;
    Some(PropertyPath::of(&["outputs", &key]))
}

/// If the create was half of a replacement, the old copy is gone already, or is next to go.
pub fn retire_old_copy(workspace: &mut Workspace, resource: &Resource) -> Result<()> {
    if let Some(at) = workspace
        .state()
        .resources
        .iter()
        .position(|old| old.urn == resource.urn && !old.delete)
    {
        let old = workspace.state().resources[at].clone();
        if old.pending_replacement {
            workspace.record_public(Change::deleted(&old, 0));
            workspace.state_mut().resources.remove(at);
        } else {
            workspace.warn(format!(
                "This create replaces the object `{}`, which is now marked for deletion: the next \
                 `up` deletes it.",
                old.id
            ));
            workspace.edit(at, |tree| {
                tree.insert("delete", true);
                Ok(())
            })?;
        }
    }
    Ok(())
}

/// Refuses an id that has the name of another resource of the type in it, and not the resource's own.
fn refuse_anothers_id(state: &State, resource: &Resource, tree: &Json, id: &str) -> Result<()> {
    let is_named = |tree: &Json| names_in(tree).iter().any(|(_, name)| is_part_of(name, id));
    let Some((key, _)) = names_in(tree)
        .into_iter()
        .next()
        .filter(|_| !is_named(tree))
    else {
        return Ok(());
    };
    let mut siblings = state
        .with_pending()
        .filter(|other| other.type_token == resource.type_token && other.urn != resource.urn);
    match siblings.find(|other| other.open(&state.keys).is_ok_and(|tree| is_named(&tree))) {
        Some(other) => Err(Error::refused(format!(
            "the id that was given for {} has the `{key}` of {} in it, and not its own",
            resource.urn.label(),
            other.urn.label()
        ))
        .hint("The ids may be swapped. `stackmend show STATE NAME` has the name to look for in the cloud.")),
        None => Ok(()),
    }
}

/// Makes `operations` the state's pending ones, with no record of the change.
pub fn set_pending(workspace: &mut Workspace, operations: &[Json]) -> Result<()> {
    let mut document = workspace.state().skeleton.editable();
    if operations.is_empty() {
        document.remove_all([&PropertyPath::of(&["deployment", "pending_operations"])]);
    } else if let Some(deployment) = document.at_mut(&PropertyPath::of(&["deployment"])) {
        deployment.insert(
            "pending_operations",
            operations
                .iter()
                .cloned()
                .map(Json::lifted)
                .collect::<Vec<_>>(),
        );
    }
    workspace.state_mut().set_skeleton(&document)
}
