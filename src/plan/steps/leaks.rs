//! The `hide-leaks` step: each plain copy of a secret becomes a secret itself.

use super::secrecy::hide_new_copies;
use crate::check::families::leaks::Leaks;
use crate::error::Result;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::recipe::params::ParamValue;

/// With `given`, the copies of that text; else those of the state's own secrets.
pub fn hide(workspace: &mut Workspace, chosen: &Chosen, given: Option<&ParamValue>) -> Result<()> {
    let state = workspace.state().clone();
    let leaks = match given {
        Some(given) => Leaks::of_text(&given.text),
        None => {
            if state.closed_secrets() > 0 {
                state.keys.unlock()?;
            }
            Leaks::of(&state)
        }
    };
    for at in chosen.positions(&state.resources) {
        if leaks.may_be_in(&state.resources[at]) {
            workspace.edit(at, |tree| hide_new_copies(&leaks, None, tree))?;
        }
    }
    if !workspace.has_changed() {
        workspace.note("No value holds a copy in plain text.");
    }
    Ok(())
}
