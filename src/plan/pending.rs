//! The steps that settle pending operations: `clear-pending` and `adopt-pending`.

use super::change::Change;
use super::chosen::Chosen;
use super::relink;
use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::plan::place;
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

fn take_out(workspace: &mut Workspace, settled: impl Fn(&Pending) -> bool) -> Result<()> {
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

/// Pulumi's general Terraform bridge looks an object up by an output that is named after its type, such as
/// the `sqsQueueId` of an `SqsQueue`. Without that, a refresh finds nothing and forgets the resource.
fn id_output(state: &State, resource: &Resource) -> Option<PropertyPath> {
    let graph = Graph::new(&state.resources);
    let provider = &state.resources[graph.find(&resource.link(Link::Provider)?.urn)?];
    let settings = provider.open(&state.keys).ok()?;
    if settings
        .at(&PropertyPath::of(&["inputs", "__internal", "name"]))?
        .as_str()?
        != "terraform-provider"
    {
        return None;
    }
    let (first, rest) = resource
        .type_token
        .rsplit(':')
        .next()?
        .split_at_checked(1)?;
    Some(PropertyPath::of(&[
        "outputs",
        &format!("{}{rest}Id", first.to_lowercase()),
    ]))
}

/// If the create was half of a replacement, the old copy is gone already, or is next to go.
fn retire_old_copy(workspace: &mut Workspace, resource: &Resource) -> Result<()> {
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
