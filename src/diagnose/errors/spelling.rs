//! Finding the keys that a message names among a resource's, however the provider spells them.

use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::pattern::Pattern;

/// A word that stands as a key does: in quotes, with humps or underscores, or ahead of a colon.
static KEY: Pattern = Pattern::new(
    r#"["'`]([A-Za-z_]\w*)\\?["'`]|\b([a-z][a-z0-9]*(?:_[a-z0-9]+)+|[a-z]+(?:[A-Z][a-z0-9]*)+)\b|(?:field|key|property|attribute) (?:\w+\.)*(\w+)"#,
);
const MOST_KEYS: usize = 30;

pub fn keys_in(message: &str) -> Vec<&str> {
    let mut keys = Vec::new();
    for found in KEY.all(message) {
        let key = found
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map_or("", |key| key.as_str());
        if !keys.contains(&key) && keys.len() < MOST_KEYS {
            keys.push(key);
        }
    }
    keys
}

/// In lower case and without underscores. Pulumi writes a Terraform name in camel case, and a list's in the plural.
pub fn spellings(name: &str) -> Vec<String> {
    let name = name.replace('_', "").to_ascii_lowercase();
    let plural = name.strip_suffix('y').map(|stem| format!("{stem}ies"));
    let regular = ["", "s", "es"].map(|ending| format!("{name}{ending}"));
    regular.into_iter().chain(plural).collect()
}

pub fn is_spelling_of(key: &str, name: &str) -> bool {
    spellings(name).contains(&key.replace('_', "").to_ascii_lowercase())
}

/// The places in `outputs`, at any depth, whose key `message` names; the provider's own records are left out.
pub fn places_named<'j>(outputs: &'j Json, message: &str) -> Vec<(PropertyPath, &'j Json)> {
    let keys = keys_in(message);
    let mut found = Vec::new();
    outputs.walk(&mut PropertyPath::default(), &mut |path, value| {
        let Some(key) = path.last().and_then(|segment| segment.key()) else {
            return true;
        };
        if key.starts_with("__") {
            return false;
        }
        if keys.iter().any(|name| is_spelling_of(key, name)) {
            found.push((path.clone(), value));
        }
        true
    });
    found
}
