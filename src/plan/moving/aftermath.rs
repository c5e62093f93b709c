//! What a move leaves for the user to do in the two programs and their configuration.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::facts::pointing::is_about_plugin;
use crate::json::Json;
use crate::plan::engine::workspace::Workspace;
use crate::secrets::keyring::Keyring;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::provided_package;
use crate::words::at_most;

/// Shorter values, such as a region, stand in many places by chance.
const SHORTEST_VALUE: usize = 6;

/// A default provider is made from the stack's configuration at each `up`, so a copy alone does not last.
pub fn name_configuration(into: &mut Workspace, resource: &Resource, tree: &Json) {
    let keys = configuration_keys(resource, tree);
    if !keys.is_empty() {
        into.warn(format!(
            "Copy {} from the source's configuration to the destination's. Without that, its \
             default provider changes, and may replace what moved.",
            keys.join(", ")
        ));
    }
}

/// The keys of the stack's configuration that a default provider's settings come from.
pub fn configuration_keys(resource: &Resource, tree: &Json) -> Vec<String> {
    let Some(package) =
        provided_package(&resource.type_token).filter(|_| resource.urn.is_default_provider())
    else {
        return Vec::new();
    };
    let settings = tree
        .get("inputs")
        .map_or(&[][..], Json::members)
        .iter()
        .map(|member| member.key.as_str());
    let configured = settings.filter(|key| !is_about_plugin(key));
    configured.map(|key| format!("`{package}:{key}`")).collect()
}

/// Names the stack outputs that carry what leaves, and the resources that stay and use it.
pub fn warn_of_what_breaks(from: &mut Workspace, graph: &Graph<'_>, leaving: &[bool]) {
    let keys = from.state().keys.without_deriving();
    let resources = graph.resources.iter().enumerate();
    let (moving, staying): (Vec<_>, Vec<_>) = resources.partition(|(at, _)| leaving[*at]);
    let owners = owners_by_value(moving.into_iter().map(|(_, resource)| resource), &keys);

    let mut outputs = Vec::new();
    let mut uses = Vec::new();
    for (at, resource) in staying {
        if resource.is_root() {
            outputs.extend(carrying(&resource.open(&keys).unwrap_or_default(), &owners));
            continue;
        }
        let mut references = resource.links.clone();
        if resource.needs_inspection {
            references.extend(resource.value_references(&resource.open(&keys).unwrap_or_default()));
        }
        references.retain(|reference| {
            reference.link != Link::Alias
                && graph.resolve(at, reference).is_some_and(|to| leaving[to])
        });
        let names: BTreeSet<&str> = references
            .iter()
            .map(|reference| reference.urn.name())
            .collect();
        uses.extend(
            names
                .into_iter()
                .map(|name| format!("{} -> {name}", resource.urn.name())),
        );
    }

    if !outputs.is_empty() {
        from.warn(format!(
            "These stack outputs carry values of what moves: {}. Export them from the \
             destination, and point their readers there.",
            at_most(20, outputs).join(", ")
        ));
    }
    if !uses.is_empty() {
        from.warn(format!(
            "These stay, and use what moves: {}. Their program must now get those values from a \
             stack reference.",
            at_most(20, uses).join(", ")
        ));
    }
}

/// The ids, URNs and outputs of `resources`, each with the resource that it comes from.
fn owners_by_value<'a>(
    resources: impl Iterator<Item = &'a Resource>,
    keys: &Arc<Keyring>,
) -> HashMap<String, &'a Resource> {
    let mut owners = HashMap::new();
    for resource in resources.filter(|resource| !resource.is_provider()) {
        let tree = resource.open(keys).unwrap_or_default();
        let made = tree
            .get("outputs")
            .map_or(&[][..], Json::members)
            .iter()
            .filter_map(|member| member.value.as_str());
        for value in made.filter(|value| value.len() >= SHORTEST_VALUE) {
            owners.entry(value.to_owned()).or_insert(resource);
        }
        // Another resource's outputs may repeat these, but they are this one's.
        for own in [resource.id.as_str(), resource.urn.as_str()] {
            if own.len() >= SHORTEST_VALUE {
                owners.insert(own.to_owned(), resource);
            }
        }
    }
    owners
}

/// The outputs of `root` that hold one of the values of `owners`, each with its owner's name.
fn carrying(root: &Json, owners: &HashMap<String, &Resource>) -> Vec<String> {
    let mut outputs = Vec::new();
    for output in root.get("outputs").map_or(&[][..], Json::members) {
        let owner = Cell::new(None);
        output.value.any(|part| {
            owner.set(part.as_str().and_then(|text| owners.get(text)));
            owner.get().is_some()
        });
        if let Some(owner) = owner.get() {
            outputs.push(format!("`{}` (from {})", output.key, owner.urn.name()));
        }
    }
    outputs
}
