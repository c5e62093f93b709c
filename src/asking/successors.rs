//! The tokens under which a provider has a type that it renamed. Its schema lists the old ones as aliases.

use super::provider::{Provider, ResourceEntry, Silence};
use crate::check::cure::{Cure, Proof};
use crate::json::Json;

/// A type may be an alias of each of its API's versions.
const MOST_TRIED: usize = 5;

/// The shortest first, since that is the one without an API's version. None while the schema has `token` itself.
pub fn successors(plugin: &dyn Provider, token: &str) -> Vec<String> {
    if plugin.plugin_facts().has_no_aliases() {
        return Vec::new();
    }
    let resources = plugin.schema().and_then(|it| it.get("resources"));
    let Some(resources) = resources.filter(|it| it.get(token).is_none()) else {
        return Vec::new();
    };
    let names_it = |alias: &Json| alias.as_str().unwrap_or(alias.text("type")) == token;
    let mut found: Vec<String> = resources
        .members()
        .iter()
        .filter(|resource| resource.value.list("aliases").iter().any(names_it))
        .map(|resource| resource.key.clone())
        .collect();
    found.sort_by_key(String::len);
    found.truncate(MOST_TRIED);
    found
}

/// The first under which the provider can read `entry`, and would not replace it.
pub fn readable_successor(
    plugin: &dyn Provider,
    entry: &ResourceEntry,
) -> Result<Option<String>, Silence> {
    for token in successors(plugin, &entry.token) {
        let diff = plugin.diff(&retyped(entry, &token), &entry.inputs)?;
        if !diff.rejects() && !diff.replaces() {
            return Ok(Some(token));
        }
    }
    Ok(None)
}

pub fn retyped(entry: &ResourceEntry, token: &str) -> ResourceEntry {
    let urn = entry.urn.parts().map(|it| it.under(it.ancestry(), token));
    ResourceEntry {
        urn: urn.unwrap_or_else(|| entry.urn.clone()),
        token: token.to_owned(),
        ..entry.clone()
    }
}

/// The edit that gives the entry a token which was tried on its provider.
pub fn retyping(entry: &ResourceEntry, token: &str) -> Cure {
    let cure = Cure::recipe("change-type")
        .with("from", &entry.token)
        .with("type", token)
        .on(&entry.urn);
    Cure {
        proof: Proof::Provider,
        ..cure
    }
}
