//! A plan that adds the entries of objects which were found in the cloud, and ends their pending creates.

use std::collections::HashSet;

use super::engine::change::Change;
use super::engine::planned::Plan;
use super::engine::run::Run;
use super::engine::runner::Runner;
use super::engine::workspace::Workspace;
use super::reread::with_copies_hidden;
use super::steps::{forget, pending, relink};
use crate::error::Result;
use crate::json::Json;
use crate::recipe::Recipe;
use crate::secrets::mask::open_texts;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;

/// A whole entry, whose references lead to the state's resources or to earlier arrivals.
pub struct Arrival {
    pub tree: Json,
    /// The pending create that it ends.
    pub pending: Option<Serial>,
    /// The entry whose place it takes.
    pub replaces: Option<Urn>,
}

impl Arrival {
    pub fn urn(&self) -> Urn {
        Urn::new(self.tree.text("urn"))
    }
}

/// `recipes` run first. `cleared` are the pending creates that made no object.
pub fn plan_adoption(
    state: &State,
    recipes: &[Recipe],
    arrivals: &[&Arrival],
    cleared: &[Serial],
) -> Result<Plan> {
    let mut with_all = state.clone();
    for arrival in arrivals {
        with_all.push(arrival.tree.clone())?;
    }
    let known = secret_texts(&[&with_all]);

    let mut workspace = Workspace::new(state.clone());
    let mut runner = Runner {
        workspace: &mut workspace,
        on_failure: &mut |failure| Err(failure.error),
    };
    recipes
        .iter()
        .try_for_each(|recipe| runner.recipe(recipe, None))
        .map_err(|error| state.scrub(error))?;
    if arrivals.is_empty() && cleared.is_empty() && !recipes.is_empty() {
        return Ok(Plan::of(state, None, workspace, &known, false));
    }
    workspace.begin(Run::of_command(
        "adopt",
        "Bring objects that exist into the state",
    ));
    workspace.current().matched = true;
    let ended: HashSet<Serial> = arrivals
        .iter()
        .filter_map(|it| it.pending)
        .chain(cleared.iter().copied())
        .collect();
    if !ended.is_empty() {
        pending::take_out(&mut workspace, |it| ended.contains(&it.resource.serial))?;
    }
    for arrival in arrivals {
        if let Some(create) = state
            .pending
            .iter()
            .find(|it| Some(it.resource.serial) == arrival.pending)
        {
            pending::retire_old_copy(&mut workspace, &create.resource)?;
        }
        let added = workspace
            .state_mut()
            .push(without_open_copies(&arrival.tree, &known))?;
        workspace.record_public(Change::created(&added, 0));
        let resources = &workspace.state().resources;
        let old = resources
            .iter()
            .position(|it| Some(&it.urn) == arrival.replaces.as_ref() && !it.delete);
        let twins = old
            .map(|old| (old, resources.len() - 1))
            .into_iter()
            .collect();
        forget::merge(&mut workspace, &twins)?;
    }
    relink::restore_order(&mut workspace);
    Ok(Plan::of(state, None, workspace, &known, false))
}

/// What the program itself sends in the open stays so.
fn without_open_copies(tree: &Json, known: &SecretTexts) -> Json {
    let mut hidden = tree.clone();
    let inputs = Json::object(tree.get("inputs").map(|inputs| ("inputs", inputs.clone())));
    let sent: HashSet<&str> = open_texts(&inputs).into_iter().collect();
    if let Some(outputs) = tree.get("outputs") {
        hidden.insert(
            "outputs",
            with_copies_hidden(outputs, |text| {
                !sent.contains(text) && known.occurs_in(text)
            }),
        );
    }
    hidden
}
