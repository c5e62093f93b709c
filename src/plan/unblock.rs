//! A plan that lets a destroy through: it renews, lifts guards and forgets, as one edit.

use std::collections::HashSet;

use super::Plan;
use super::engine::chosen::Chosen;
use super::engine::run::Run;
use super::engine::workspace::Workspace;
use super::reread::{Replacement, replace_all};
use super::steps::forget;
use crate::check::remedy::Deletion;
use crate::error::Result;
use crate::facts::holdings::blocks::Lift;
use crate::json::path::PropertyPath;
use crate::recipe::step::graph::ForgetStep;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;

#[derive(Default)]
pub struct Unblocking {
    pub unprotected: HashSet<Serial>,
    pub outputs: Vec<(Serial, Lift)>,
    pub forgotten: HashSet<Serial>,
}

pub fn plan_unblocking(state: &State, renewed: &[Replacement], edits: &Unblocking) -> Result<Plan> {
    let mut workspace = Workspace::new(state.clone());
    workspace.begin(Run::of_command("unblock", "Let a destroy through"));
    replace_all(&mut workspace, renewed)?;
    let retained = parents_of_what_stays(state, &edits.forgotten);
    for (at, resource) in state.resources.iter().enumerate() {
        let serial = resource.serial;
        let lifts: Vec<&Lift> = edits
            .outputs
            .iter()
            .filter(|(own, _)| *own == serial)
            .map(|(_, lift)| lift)
            .collect();
        let unprotects = edits.unprotected.contains(&serial) || retained.contains(&serial);
        if lifts.is_empty() && !unprotects {
            continue;
        }
        workspace.edit(at, |tree| {
            tree.remove_all(unprotects.then_some(&PropertyPath::of(&["protect"])));
            if retained.contains(&serial) {
                tree.insert("retainOnDelete", true);
            }
            for (key, value) in lifts {
                tree.at_mut(&PropertyPath::of(&["outputs"]))
                    .into_iter()
                    .for_each(|it| it.insert(key, value.clone()));
            }
            Ok(())
        })?;
    }
    let chosen = Chosen {
        by_id: true,
        ..Chosen::named(&edits.forgotten - &retained)
    };
    let deletion = Deletion {
        detach: true,
        protected: true,
        dependents: false,
    };
    forget::run(&mut workspace, &chosen, &ForgetStep::Delete(deletion))?;
    let secrets = secret_texts(&[state, workspace.state()]);
    Ok(Plan::of(state, None, workspace, &secrets, false))
}

/// A child cannot do without its parent's entry. Such a one gets `retainOnDelete`, so that the destroy forgets it.
fn parents_of_what_stays(state: &State, forgotten: &HashSet<Serial>) -> HashSet<Serial> {
    let (mut needed, mut retained) = (HashSet::new(), HashSet::new());
    for resource in state.resources.iter().rev() {
        let is_forgotten = forgotten.contains(&resource.serial);
        if is_forgotten
            && !needed.contains(&resource.urn)
            && !resource.is_provider()
            && !resource.is_root()
        {
            continue;
        }
        retained.extend(is_forgotten.then_some(resource.serial));
        needed.extend(resource.link(Link::Parent).map(|it| &it.urn));
    }
    retained
}
