//! Reports: one model of a document, its renderings, and the views that fill it.

pub mod changes;
pub mod doc;
pub mod findings;
mod markdown;
pub mod recipe;
pub mod report;
pub mod values;

use std::collections::HashMap;
use std::hash::Hash;

/// `items` grouped by `key`, in the order in which each key first appears.
pub fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for item in items {
        let at = *places.entry(key(&item)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[at].push(item);
    }
    groups
}
