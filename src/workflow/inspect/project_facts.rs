//! A project's own `stackmend.yaml`, which says what its types hold.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::facts::holdings::{HoldingRule, Holdings};
use crate::recipe::yaml::{MAX_RECIPE_BYTES, Node};
use crate::state::read::input::read_text;

const FILES: [&str; 2] = ["stackmend.yaml", "stackmend.yml"];

/// The file in the first of `folders` that has one, and what it says. Given `reviewed`, only that file can exempt a type.
pub fn read_holdings(
    folders: &[&Path],
    reviewed: Option<&Path>,
) -> Result<(Option<PathBuf>, Holdings)> {
    let in_folder = |folder: &&Path| {
        let files = FILES.iter().map(|name| folder.join(name));
        files.filter(|file| file.exists()).collect::<Vec<_>>()
    };
    let mut files = folders
        .iter()
        .map(in_folder)
        .find(|it| !it.is_empty())
        .unwrap_or_default();
    if let [one, other] = files.as_slice() {
        let message = format!("there are both {} and {}", one.display(), other.display());
        return Err(
            Error::input(message).hint("Put their rules into the first, and delete the second.")
        );
    }
    let file = files.pop();
    let holdings = Holdings {
        own: file
            .as_deref()
            .map(read_rules)
            .transpose()?
            .unwrap_or_default(),
        reviewed: reviewed.map(read_rules).transpose()?,
    };
    Ok((file, holdings))
}

fn read_rules(file: &Path) -> Result<Vec<HoldingRule>> {
    let text = read_text(file, MAX_RECIPE_BYTES)?;
    let document = Node::parse(&file.display().to_string(), &text)?;
    refuse_other_keys(&document, &["version", "types"])?;
    let version = document.require("version")?;
    if version.count()? != 1 {
        return Err(version
            .error("this release reads only `version: 1`")
            .hint("Upgrade stackmend."));
    }
    let mut rules = Vec::new();
    for node in document.items_at("types") {
        refuse_other_keys(node, &["type", "holds"])?;
        let holds = node.require("holds")?.text()?;
        for pattern in node.require("type")?.one_or_many() {
            rules.push(HoldingRule::new(pattern.text()?, holds));
        }
    }
    Ok(rules)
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
