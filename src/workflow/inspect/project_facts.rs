//! A project's own `stackmend.yaml`, which says what its types hold.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::facts::holdings::{HoldingRule, Holdings};
use crate::recipe::yaml::{MAX_RECIPE_BYTES, Node};
use crate::state::glob::Glob;
use crate::state::read::input::read_text;

const FILE: &str = "stackmend.yaml";

/// The file in the first of `folders` that has one, and what it says.
pub fn read_holdings(folders: &[&Path]) -> Result<(Option<PathBuf>, Holdings)> {
    let mut files = folders.iter().map(|folder| folder.join(FILE));
    let Some(file) = files.find(|file| file.exists()) else {
        return Ok((None, Holdings::default()));
    };
    let text = read_text(&file, MAX_RECIPE_BYTES)?;
    let document = Node::parse(&file.display().to_string(), &text)?;
    refuse_other_keys(&document, &["version", "types"])?;
    let version = document.require("version")?;
    if version.count()? != 1 {
        return Err(version
            .error("this release reads only `version: 1`")
            .hint("Upgrade stackmend."));
    }
    let own = document.items_at("types").iter().map(rule);
    let holdings = Holdings {
        own: own.collect::<Result<_>>()?,
    };
    Ok((Some(file), holdings))
}

fn rule(node: &Node) -> Result<HoldingRule> {
    refuse_other_keys(node, &["type", "holds"])?;
    let types = node.require("type")?.one_or_many().iter();
    Ok(HoldingRule {
        types: types
            .map(|pattern| pattern.text().map(Glob::new))
            .collect::<Result<_>>()?,
        holds: node.require("holds")?.text()?.to_owned(),
    })
}

/// A misspelled key would let a loss pass in silence.
fn refuse_other_keys(node: &Node, known: &[&str]) -> Result<()> {
    for (key, _) in node.pairs()? {
        let word = key.text()?;
        if !known.contains(&word) {
            return Err(key.unknown("key", word, known.to_vec()));
        }
    }
    Ok(())
}
