//! The entries that refer to a resource, and so may manage a part of its object.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use super::provider::ResourceEntry;
use crate::json::path::PropertyPath;
use crate::json::{Json, Kind};
use crate::state::State;
use crate::state::graph::references::Link;

pub struct Relatives {
    state: State,
    /// The positions of the entries whose id, inputs or dependencies have a text. Most runs never need it.
    by_text: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Relatives {
    pub fn within(state: &State) -> Self {
        Self {
            state: state.clone(),
            by_text: OnceLock::new(),
        }
    }

    pub fn of(&self, entry: &ResourceEntry) -> Vec<ResourceEntry> {
        let by_text = self.by_text.get_or_init(|| self.index());
        let handles = [
            entry.urn.as_str(),
            &entry.id,
            entry.outputs.text("name"),
            entry.outputs.text("arn"),
        ];
        let positions: BTreeSet<usize> = handles
            .into_iter()
            .filter_map(|handle| by_text.get(handle))
            .flatten()
            .copied()
            .collect();
        let entries = positions.into_iter().filter_map(|at| self.entry_at(at));
        entries.filter(|it| it.urn != entry.urn).collect()
    }

    fn entry_at(&self, at: usize) -> Option<ResourceEntry> {
        let resource = &self.state.resources[at];
        if !resource.custom || resource.external || resource.delete || resource.is_provider() {
            return None;
        }
        ResourceEntry::of(resource, &resource.open(&self.state.keys).ok()?)
    }

    fn index(&self) -> HashMap<String, Vec<usize>> {
        let mut by_text: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, resource) in self.state.resources.iter().enumerate() {
            let Some(entry) = self.entry_at(at) else {
                continue;
            };
            let links = resource.links.iter();
            let sources = links.filter(|it| it.link == Link::PropertyDependency);
            let texts = leaves(&entry.inputs).into_iter().filter_map(Json::as_str);
            for text in texts
                .chain([entry.id.as_str()])
                .chain(sources.map(|it| it.urn.as_str()))
            {
                by_text.entry(text.to_owned()).or_default().push(at);
            }
        }
        by_text
    }
}

/// The texts, numbers and flags in `value`, but for empty ones and a provider's own records.
pub fn leaves(value: &Json) -> Vec<&Json> {
    let mut found = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |path, part| {
        let key = path.last().and_then(|last| last.key());
        if key.is_some_and(|key| key.starts_with("__")) {
            return false;
        }
        let is_leaf = matches!(
            part.kind(),
            Kind::String(_) | Kind::Number(_) | Kind::Bool(_)
        );
        found.extend((is_leaf && !part.is_empty()).then_some(part));
        true
    });
    found
}
