//! Hashes of a state: of what it means, which survives an import, and of its export, which does not.

use std::collections::BTreeMap;

use crate::json::path::PropertyPath;
use crate::json::{Json, Kind, literal};
use crate::parallel;
use crate::state::State;
use crate::state::read::input::sha256;
use crate::state::resource::Resource;

/// The fields that every version of Pulumi keeps. `modified` shows an update that changed only a secret.
const FIELDS: [&str; 12] = [
    "urn",
    "type",
    "id",
    "custom",
    "delete",
    "protect",
    "parent",
    "provider",
    "dependencies",
    "modified",
    "inputs",
    "outputs",
];

/// Import encrypts secrets anew, sorts keys, respells numbers and drops empty values, so none of
/// that counts. Journals hold this hash: it must stay the same in every release.
pub fn meaning(state: &State) -> String {
    let of_resource = |resource: &Resource| {
        let tree = resource.open(&state.keys).unwrap_or_default();
        let fields = FIELDS.map(|field| tree.get(field).map(essence).unwrap_or_default());
        sha256([fields.join("\n")])
    };
    sha256(parallel::map(&state.all_resources(), of_resource))
}

/// A hash of the state as it is exported, but for line ends and for the manifest's time, which
/// Pulumi Cloud sets at each export. It cannot be worked out from the file's own SHA-256.
/// Records on stacks hold this hash: it must stay the same in every release.
pub fn export_digest(state: &State) -> String {
    let mut document = state.skeleton.editable();
    document.remove_all([&PropertyPath::of(&["deployment", "manifest", "time"])]);
    let mut hashes = vec![sha256([document.compact()])];
    hashes.extend(parallel::map(&state.resources, |resource| {
        sha256(resource.text.split('\r'))
    }));
    sha256(hashes)
}

/// Nothing for an empty value.
fn essence(value: &Json) -> String {
    let parts: Vec<String> = match value.kind() {
        Kind::Null | Kind::Bool(false) => return String::new(),
        Kind::Bool(true) => return "true".to_owned(),
        Kind::Secret(_) => return "secret".to_owned(),
        Kind::Number(spelling) => return spelling.parse::<f64>().unwrap_or_default().to_string(),
        Kind::String(text) if text.is_empty() => return String::new(),
        Kind::String(text) => return literal(text),
        Kind::Array(items) => items.iter().map(essence).collect(),
        Kind::Object(object) => {
            let members = object.entries().map(|(key, value)| (key, essence(value)));
            let sorted: BTreeMap<&str, String> =
                members.filter(|(_, value)| !value.is_empty()).collect();
            sorted
                .iter()
                .map(|(key, value)| format!("{}:{value}", literal(key)))
                .collect()
        }
    };
    if parts.is_empty() {
        String::new()
    } else {
        format!("({})", parts.join(","))
    }
}
