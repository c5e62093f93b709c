//! What a redacted copy may have of its state.

use std::collections::HashSet;

use serde_json::Value;

use super::Place;

/// A shorter text may be part of a pseudonym by chance.
const SHORTEST: usize = 5;

/// The fields whose texts are property names, types, versions, or Pulumi's own words.
const KEPT_FIELDS: [&str; 10] = [
    "additionalSecretOutputs",
    "ignoreChanges",
    "replaceOnChanges",
    "type",
    "version",
    "packageVersion",
    "features",
    "magic",
    "4dabf18193072939515e22adb298388d",
    "schema_version",
];

/// Every text of `value` with the key that it stands under. JSON inside a secret counts too.
fn texts(value: &Value, key: &str, found: &mut Vec<(String, String)>) {
    match value {
        Value::String(text) => match serde_json::from_str::<Value>(text) {
            Ok(inner) if matches!(key, "plaintext" | "ciphertext" | "__meta") => {
                texts(&inner, "", found)
            }
            _ => found.push((key.to_owned(), text.clone())),
        },
        Value::Array(items) => {
            for item in items {
                texts(item, key, found);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                texts(member, key, found);
            }
        }
        _ => {}
    }
}

/// The texts and the names in URNs, but for those of the kinds that are kept.
fn private_texts(state: &Value) -> HashSet<String> {
    let mut found = Vec::new();
    texts(state, "", &mut found);
    let mut private = HashSet::new();
    for (key, text) in found {
        if KEPT_FIELDS.contains(&key.as_str()) && is_of_kept_kind(&text) {
            continue;
        }
        let mut parts: Vec<&str> = vec![&text];
        if let Some(rest) = text.strip_prefix("urn:pulumi:") {
            parts = rest
                .split("::")
                .enumerate()
                .filter(|(at, _)| *at != 2)
                .map(|(_, part)| part)
                .collect();
        }
        private.extend(
            parts
                .into_iter()
                .filter(|part| part.len() >= SHORTEST && !is_pulumis_own(part))
                .map(str::to_owned),
        );
    }
    private
}

fn is_of_kept_kind(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c))
}

/// Names that Pulumi makes up, and the values that it uses as markers.
fn is_pulumis_own(text: &str) -> bool {
    let is_default_name = text
        .strip_prefix("default")
        .is_some_and(|rest| rest.chars().all(|c| c == '_' || c.is_ascii_digit()));
    is_default_name
        || [
            "[secret]",
            "[unknown]",
            "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
            "2000-01-01T00:00:00Z",
        ]
        .contains(&text)
}

/// Redacts `s.json`, and asserts that the copy has none of its texts, and all of its faults. Returns how many texts there were.
#[track_caller]
pub fn redacts_cleanly(place: &Place, name: &str) -> usize {
    let ran = place.run("redact s.json -o copy.json").ok();
    let faults = |file: &str| {
        let mut codes = place.run(&format!("check {file} --json")).faults();
        codes.sort();
        codes
    };
    assert_eq!(
        faults("copy.json"),
        faults("s.json"),
        "{name}: {}",
        ran.all()
    );

    let Ok(state) = serde_json::from_slice::<Value>(&std::fs::read(place.path("s.json")).unwrap())
    else {
        return 0;
    };
    let Ok(copy) = serde_json::from_str::<Value>(&place.read("copy.json")) else {
        return 0;
    };
    let private = private_texts(&state);
    let in_copy = private_texts(&copy);
    let leaked: Vec<&String> = private.intersection(&in_copy).collect();
    assert!(leaked.is_empty(), "{name}: {leaked:?}");
    private.len()
}
