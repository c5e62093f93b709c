//! The steps that settle pending operations: `clear-pending` and `adopt-pending`.

use super::change::Change;
use super::engine::{Chosen, Engine};
use super::relink;
use crate::error::{Error, Result};
use crate::state::path::PropertyPath;
use crate::state::shell::Pending;
use crate::words::at_most;

pub fn clear(engine: &mut Engine, chosen: &Chosen) -> Result<()> {
    let creates: Vec<String> = engine
        .state
        .pending
        .iter()
        .filter(|pending| pending.is_create() && chosen.has(&pending.resource))
        .map(|pending| pending.resource.urn.label())
        .collect();
    for label in creates {
        engine.warn(format!(
            "{label} may exist in the cloud, untracked. If it does, the next `up` creates a second one."
        ));
    }
    take_out(engine, |pending| chosen.has(&pending.resource))
}

fn take_out(engine: &mut Engine, settled: impl Fn(&Pending) -> bool) -> Result<()> {
    let list = PropertyPath::of(&["deployment", "pending_operations"]);
    let mut paths = Vec::new();
    let all = engine.state.pending.clone();
    for (at, pending) in all
        .iter()
        .enumerate()
        .filter(|(_, pending)| settled(pending))
    {
        engine.list(Change::field(
            "remove",
            &pending.resource,
            "pending_operations",
            &pending.operation,
            "",
        ));
        paths.push(list.index(at));
    }
    if !paths.is_empty() && paths.len() == all.len() {
        paths = vec![list];
    }
    let mut document = engine.state.shell.editable();
    document.remove_all(&paths);
    engine.state.set_shell(&document)
}

pub fn adopt(engine: &mut Engine, chosen: &Chosen, id: &str) -> Result<()> {
    let creates: Vec<&Pending> = engine
        .state
        .pending
        .iter()
        .filter(|pending| pending.is_create() && chosen.has(&pending.resource))
        .collect();
    let resource = match creates.as_slice() {
        [] => return Ok(()),
        [only] => only.resource.clone(),
        _ => {
            return Err(Error::refused(format!("there are {} pending creates, and one id", creates.len()))
                .with_details(at_most(10, creates.iter().map(|pending| pending.resource.urn.to_string())))
                .hint("Pick one with -t. To settle all in one run, use `stackmend repair`, or one `-e '{use: adopt-pending-create, targets: NAME, with: {id: ID}}'` each."));
        }
    };
    // The create was half of a replacement: the old copy is gone already, or is next to go.
    if let Some(at) = engine
        .state
        .resources
        .iter()
        .position(|old| old.urn == resource.urn && !old.delete)
    {
        let old = engine.state.resources[at].clone();
        if old.pending_replacement {
            engine.list(Change::whole("delete", &old, 0));
            engine.state.resources.remove(at);
        } else {
            engine.warn(format!(
                "This create replaces the object `{}`, which is now marked for deletion: the next `up` deletes it.",
                old.id
            ));
            engine.edit(at, |tree| {
                tree.insert("delete", true);
                Ok(())
            })?;
        }
    }
    let mut tree = resource.open(&engine.state.keys)?;
    tree.insert("id", id);
    // Providers read the outputs; until a refresh, the inputs are the best that is known.
    if let Some(inputs) = tree
        .get("inputs")
        .filter(|_| tree.get("outputs").is_none_or(|outputs| outputs.is_empty()))
        .cloned()
    {
        tree.insert("outputs", inputs);
    }
    take_out(engine, |pending| pending.resource.serial == resource.serial)?;
    let adopted = engine.state.push(tree)?;
    engine.list(Change {
        serial: Some(resource.serial),
        ..Change::whole("create", &adopted, 0)
    });
    relink::restore_order(engine);
    engine
        .note("Run `pulumi refresh` straight after the import: until then, its outputs are only a copy of its inputs.");
    Ok(())
}
