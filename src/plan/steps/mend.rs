//! The `mend` step: repairs of integrity that need no decision.

use std::collections::HashMap;

use super::forget;
use super::place;
use super::relink;
use crate::check::remedy::MendPart;
use crate::error::Result;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::state::graph::Graph;

/// A URN with more differing copies than this needs a person anyway.
const MOST_VARIANTS: usize = 16;

pub fn run(workspace: &mut Workspace, chosen: &Chosen, parts: &[MendPart]) -> Result<()> {
    for part in parts {
        match part {
            MendPart::Duplicates => duplicates(workspace, chosen)?,
            MendPart::References => relink::prune(workspace, |resource, _| chosen.has(resource))?,
            MendPart::Order => relink::restore_order(workspace),
            MendPart::Magic => magic(workspace)?,
        }
    }
    Ok(())
}

fn duplicates(workspace: &mut Workspace, chosen: &Chosen) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let mut twins = HashMap::new();
    for copies in Graph::new(&resources).repeated() {
        let mut variants: Vec<(usize, Json)> = Vec::new();
        for at in copies
            .live
            .iter()
            .copied()
            .filter(|at| chosen.has(&resources[*at]))
        {
            let tree = resources[at].open(&workspace.state().keys)?;
            match variants
                .iter()
                .take(MOST_VARIANTS)
                .find(|(_, variant)| variant.same(&tree))
            {
                Some((first, _)) => twins.extend([(at, *first)]),
                None => variants.push((at, tree)),
            }
        }
    }
    forget::merge(workspace, &twins)
}

fn magic(workspace: &mut Workspace) -> Result<()> {
    let expected = workspace.state().skeleton.expected_magic();
    if workspace
        .state()
        .skeleton
        .get("manifest")
        .is_none_or(|manifest| manifest.text("magic") == expected)
    {
        return Ok(());
    }
    workspace.edit_deployment(|deployment| {
        place::put(
            deployment,
            &PropertyPath::of(&["manifest", "magic"]),
            expected.into(),
        )
    })
}
