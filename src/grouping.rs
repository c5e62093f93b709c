//! Grouping that keeps the order of the input.

use std::collections::HashMap;
use std::hash::Hash;

/// `items` grouped by `key`, in the order in which each key first appears.
pub fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = Vec::new();
    let mut places = HashMap::new();
    for item in items {
        let at = *places.entry(key(&item)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[at].push(item);
    }
    groups
}
