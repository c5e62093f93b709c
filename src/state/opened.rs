//! An edited state with the secrets open that only Pulumi could open in its original.

use std::collections::HashMap;

use super::State;
use crate::json::Json;
use crate::json::path::PropertyPath;

impl State {
    /// `opened` is `stored` with its secrets open. The result is only to be looked at.
    pub(crate) fn with_secrets_of(&self, stored: &Self, opened: &Self) -> Self {
        let mut result = self.clone();
        if self.closed_secrets() == 0 {
            return result;
        }
        let mut contents: HashMap<String, Json> = HashMap::new();
        let pairs = stored.resources.iter().zip(&opened.resources);
        for (closed, open) in
            pairs.filter(|(one, other)| one.needs_inspection && one.urn == other.urn)
        {
            let (Ok(closed), Ok(open)) = (closed.open(&stored.keys), open.open(&opened.keys))
            else {
                continue;
            };
            for (path, envelope) in closed_secrets(&closed) {
                contents.extend(open.at(&path).map(|it| (envelope, it.clone())));
            }
        }
        for resource in result.resources.iter_mut().filter(|it| it.needs_inspection) {
            let Ok(mut tree) = resource.open(&self.keys) else {
                continue;
            };
            for (path, envelope) in closed_secrets(&tree) {
                if let Some((place, content)) = tree.at_mut(&path).zip(contents.get(&envelope)) {
                    *place = content.clone();
                }
            }
            if let Ok(open) = resource.rewritten(&tree, &self.keys) {
                *resource = open;
            }
        }
        result
    }
}

/// Each with its place, and its ciphertext in its envelope.
fn closed_secrets(tree: &Json) -> Vec<(PropertyPath, String)> {
    let mut found = Vec::new();
    tree.walk(&mut PropertyPath::default(), &mut |path, node| {
        let is_closed = node.revealed().is_err();
        let text = node.source().filter(|_| is_closed);
        found.extend(text.map(|text| (path.clone(), text.split_whitespace().collect())));
        !is_closed
    });
    found
}
