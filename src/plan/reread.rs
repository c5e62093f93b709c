//! A plan that gives entries other properties: those that their providers read, or that the program has now.

use crate::secrets::mask::open_texts;
use std::collections::HashMap;
use std::collections::HashSet;

use super::engine::planned::Plan;
use super::engine::run::Run;
use super::engine::workspace::Workspace;
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::json::{Form, Json, Kind};
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;

/// What takes the place of an entry's own fields. All others stay.
pub struct Replacement {
    pub serial: Serial,
    pub id: String,
    pub inputs: Json,
    pub outputs: Json,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn plan_reread(state: &State, replacements: &[Replacement]) -> Result<Plan> {
    plan_replacing(
        state,
        Run::of_command("reread", "Take the outputs anew from the provider"),
        replacements,
    )
}

pub fn plan_replacing(state: &State, run: Run, replacements: &[Replacement]) -> Result<Plan> {
    let mut workspace = Workspace::new(state.clone());
    workspace.begin(run);
    replace_all(&mut workspace, replacements)?;
    let secrets = secret_texts(&[state, workspace.state()]);
    Ok(Plan::of(state, None, workspace, &secrets, false))
}

pub(super) fn replace_all(workspace: &mut Workspace, replacements: &[Replacement]) -> Result<()> {
    let state = workspace.state().clone();
    let known = secret_texts(&[&state]);
    let by_serial: HashMap<Serial, &Replacement> =
        replacements.iter().map(|it| (it.serial, it)).collect();

    workspace.current().matched = true;
    for (at, resource) in state.resources.iter().enumerate() {
        let Some(replacement) = by_serial.get(&resource.serial) else {
            continue;
        };
        workspace.edit(at, |tree| {
            replace(tree, replacement, &known);
            Ok(())
        })?;
        for note in &replacement.notes {
            workspace.note(note);
        }
        for warning in &replacement.warnings {
            workspace.warn(warning);
        }
    }
    Ok(())
}

/// Only what differs is touched, so that the rest keeps its bytes.
fn replace(tree: &mut Json, replacement: &Replacement, known: &SecretTexts) {
    if tree.text("id") != replacement.id {
        tree.insert("id", replacement.id.as_str());
    }
    let was_open: HashSet<String> = open_texts(tree).into_iter().map(str::to_owned).collect();
    let is_new_copy = |text: &str| !was_open.contains(text) && known.occurs_in(text);
    let asked_secret: Vec<String> = tree
        .list("additionalSecretOutputs")
        .iter()
        .filter_map(Json::as_str)
        .map(str::to_owned)
        .collect();
    for (field, new) in [
        ("inputs", &replacement.inputs),
        ("outputs", &replacement.outputs),
    ] {
        let place = PropertyPath::of(&[field]);
        let old = tree.get(field).cloned().unwrap_or_default();
        if old.as_object().is_none() && !new.is_empty() {
            tree.insert(field, Json::object([]));
        }
        let gone: Vec<PropertyPath> = old
            .members()
            .iter()
            .filter(|it| new.get(&it.key).is_none())
            .map(|it| place.key(&it.key))
            .collect();
        tree.remove_all(&gone);
        for member in new
            .members()
            .iter()
            .filter(|it| old.get(&it.key).is_none_or(|old| !old.same(&it.value)))
        {
            let mut value = with_copies_hidden(&member.value, is_new_copy);
            if asked_secret.contains(&member.key) && value.as_secret().is_none() {
                value = Json::secret(value, Form::Best);
            }
            if let Some(properties) = tree.at_mut(&place) {
                properties.insert(&member.key, value.lifted());
            }
        }
    }
}

/// A cloud may return a secret of the state inside another value, and not know that it is one.
pub(super) fn with_copies_hidden(value: &Json, is_copy: impl Fn(&str) -> bool) -> Json {
    let mut copies = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |path, part| {
        if matches!(part.kind(), Kind::String(text) if is_copy(text)) {
            copies.push(path.clone());
        }
        part.as_secret().is_none()
    });
    let mut hidden = value.clone();
    for path in copies {
        if let Some(part) = hidden.at_mut(&path) {
            *part = Json::secret(part.clone(), Form::Best);
        }
    }
    hidden
}
