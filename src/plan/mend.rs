//! The `mend` step: repairs of integrity that need no decision.

use std::collections::HashMap;

use super::engine::{Chosen, Engine};
use super::{forget, place, relink};
use crate::error::Result;
use crate::recipe::step::Part;
use crate::state::graph::Graph;
use crate::state::json::Json;
use crate::state::path::PropertyPath;

/// A URN with more differing copies than this needs a person anyway.
const MOST_VARIANTS: usize = 16;

pub fn mend(engine: &mut Engine, chosen: &Chosen, part: Part) -> Result<()> {
    match part {
        Part::Duplicates => duplicates(engine, chosen),
        Part::References => relink::prune(engine, |resource, _| chosen.has(resource)),
        Part::Magic => magic(engine),
        Part::Order => {
            relink::restore_order(engine);
            Ok(())
        }
    }
}

fn duplicates(engine: &mut Engine, chosen: &Chosen) -> Result<()> {
    let resources = engine.state.resources.clone();
    let mut twins = HashMap::new();
    for copies in Graph::new(&resources).repeated() {
        let mut variants: Vec<(usize, Json)> = Vec::new();
        for at in copies
            .live
            .iter()
            .copied()
            .filter(|at| chosen.has(&resources[*at]))
        {
            let tree = resources[at].open(&engine.state.keys)?;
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
    forget::merge(engine, &twins)
}

fn magic(engine: &mut Engine) -> Result<()> {
    let expected = engine.state.shell.expected_magic();
    if engine
        .state
        .shell
        .get("manifest")
        .is_none_or(|manifest| manifest.text("magic") == expected)
    {
        return Ok(());
    }
    engine.edit_deployment(|deployment| {
        place::put(
            deployment,
            &PropertyPath::of(&["manifest", "magic"]),
            expected.into(),
        )
    })
}
