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

/// The items by their keys, each list in the order given. One without a key is left out.
#[cfg(feature = "cli")]
pub fn indexed<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> Option<K>,
) -> HashMap<K, Vec<T>> {
    let mut index: HashMap<K, Vec<T>> = HashMap::new();
    for item in items {
        if let Some(key) = key(&item) {
            index.entry(key).or_default().push(item);
        }
    }
    index
}
