//! The `hide-leaks` step: each plain copy of a secret becomes a secret itself.

use std::collections::BTreeSet;

use super::workspace::Workspace;
use crate::check::leaks::Leaks;
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::plan::chosen::Chosen;

pub fn hide(workspace: &mut Workspace, chosen: &Chosen) -> Result<()> {
    let state = workspace.state().clone();
    if state.closed_secrets() > 0 {
        state.keys.unlock()?;
    }
    let Some(leaks) = Leaks::of(&state) else {
        return Ok(());
    };
    for at in chosen.positions(&state.resources) {
        let copies = leaks.copies_in(&state.resources[at], &state.keys);
        let paths: BTreeSet<&PropertyPath> = copies
            .iter()
            .map(|copy| &copy.path)
            .filter(|path| path.property().is_some())
            .collect();
        if !paths.is_empty() {
            workspace.edit(at, |tree| {
                paths
                    .into_iter()
                    .try_for_each(|path| super::property::mark_secret(tree, path))
            })?;
        }
    }
    Ok(())
}
