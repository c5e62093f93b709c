//! The `add` step: components and providers, which exist only in the state.

use super::relink;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::Change;
use crate::plan::engine::workspace::Workspace;
use crate::recipe::step::mapping::Addition;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::read::input::sha256;
use crate::state::urn::Urn;

pub fn run(workspace: &mut Workspace, additions: &[Addition]) -> Result<()> {
    let before = workspace.state().clone();
    let Some((stack, project)) = before.stack_and_project() else {
        return Err(Error::refused(
            "the state has no resources, so it does not say which stack it is",
        )
        .hint("Run `pulumi up` instead."));
    };
    let graph = Graph::new(&before.resources);
    for addition in additions {
        let urn = addition.urn.in_stack(stack, project);
        if graph.find(&urn).is_some() {
            continue;
        }
        let is_provider = urn.is_provider();
        let mut tree = Json::object([("urn", urn.as_str().into()), ("custom", is_provider.into())]);
        if is_provider {
            tree.insert("id", made_up_id(&urn));
        }
        tree.insert("type", urn.type_token());
        if is_provider {
            let like = addition
                .like
                .as_ref()
                .map(|like| like.in_stack(stack, project));
            let inputs = settings(addition, like.as_ref(), &graph, &before)?;
            let mut outputs = inputs.clone();
            outputs.remove_all([&PropertyPath::of(&["__internal"])]);
            tree.insert("inputs", inputs);
            tree.insert("outputs", outputs);
        } else if !addition.inputs.is_empty() {
            tree.insert("inputs", addition.inputs.clone());
        }
        tree.insert("parent", addition.parent.in_stack(stack, project).as_str());
        let added = workspace.state_mut().push(tree)?;
        workspace.record_public(Change::created(&added, 0));
    }
    relink::restore_order(workspace);
    Ok(())
}

fn settings(
    addition: &Addition,
    like: Option<&Urn>,
    graph: &Graph<'_>,
    state: &State,
) -> Result<Json> {
    let mut inputs = addition.inputs.clone();
    let Some(like) = like else { return Ok(inputs) };
    let missing = || {
        Error::refused(format!("the provider `{like}` is not in the state"))
            .hint("Correct `like`; `stackmend list STATE` shows the providers.")
    };
    let model = graph.resources[graph.find(like).ok_or_else(missing)?].open(&state.keys)?;
    for key in &addition.copied {
        if let Some(value) = model.at(&PropertyPath::of(&["inputs", key])) {
            inputs.insert(key, value.clone());
        }
    }
    Ok(inputs)
}

/// A provider's id is any UUID. This one comes from the URN, so that a plan is the same each time.
pub fn made_up_id(urn: &Urn) -> String {
    let hash = sha256([urn.as_str()]);
    format!(
        "{}-{}-4{}-8{}-{}",
        &hash[..8],
        &hash[8..12],
        &hash[13..16],
        &hash[17..20],
        &hash[20..32]
    )
}
