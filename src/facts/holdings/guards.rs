//! What an entry says of its own delete. Pulumi and the provider read that from the state, and never from the cloud.

use super::files::GENERAL;
use super::kind::Kind;
use super::update::Change;
use crate::json::path::PropertyPath;
use crate::json::{Json, differences};

/// Pulumi's options that keep an object while they are set.
const KEEPING: [&str; 4] = ["protect", "retainOnDelete", "external", "deletedWith"];
/// Those that make the next `up` delete it.
const DOOMING: [&str; 2] = ["delete", "taint"];

/// The places of `entry` that decide whether its object can be deleted, and what goes with it.
pub fn guards_of(entry: &Json) -> Vec<PropertyPath> {
    let options = KEEPING.into_iter().chain(DOOMING);
    let set = options.filter(|key| is_set(entry, key));
    let mut found: Vec<PropertyPath> = set.map(|key| PropertyPath::of(&[key])).collect();
    let has_outputs = entry.get("outputs").is_some_and(|it| !it.is_empty());
    let field = if has_outputs { "outputs" } else { "inputs" };
    if let Some(properties) = entry.get(field) {
        properties.walk(&mut PropertyPath::of(&[field]), &mut |path, value| {
            let is_guard = is_of_delete(path) && value.as_object().is_none();
            found.extend((is_guard && !value.is_empty()).then(|| path.clone()));
            !is_guard && !path.is_inputs_copy()
        });
    }
    found
}

/// The guards that are weaker in `after`.
pub fn weakened_guards(before: &Json, after: &Json) -> Vec<PropertyPath> {
    let is_lifted = |key: &&str| is_set(before, key) && !is_set(after, key);
    let is_added = |key: &&str| !is_set(before, key) && is_set(after, key);
    let options = KEEPING.into_iter().filter(is_lifted);
    let options = options.chain(DOOMING.into_iter().filter(is_added));
    let mut found: Vec<PropertyPath> = options.map(|key| PropertyPath::of(&[key])).collect();
    let label = Kind::of(after.text("type")).label();
    for it in differences(before, after) {
        let Some(property) = it.path.property().filter(|_| !it.path.is_inputs_copy()) else {
            continue;
        };
        let change = Change {
            path: &PropertyPath(property.to_vec()),
            old: it.before.as_ref(),
            new: it.after.as_ref(),
            is_old_an_output: false,
            label: label.as_ref(),
        };
        let is_taken_away = it.after.as_ref().is_none_or(Json::is_empty)
            && is_of_delete(&it.path)
            && (it.before.as_ref()).is_some_and(|old| {
                old.as_bool().is_none() && !old.is_empty() && !is_hazard(&it.path)
            });
        let risk = change.risk().filter(|risk| is_of_delete(&risk.path));
        found.extend((risk.is_some() || is_taken_away).then_some(it.path));
    }
    found
}

fn is_set(entry: &Json, option: &str) -> bool {
    let value = entry.get(option);
    value.is_some_and(|it| !it.is_empty() && it.as_bool() != Some(false))
}

fn last_key(path: &PropertyPath) -> &str {
    path.iter()
        .rev()
        .find_map(|it| it.key())
        .unwrap_or_default()
}

fn is_hazard(path: &PropertyPath) -> bool {
    GENERAL.updates.hazards.has_key(last_key(path))
}

fn is_of_delete(path: &PropertyPath) -> bool {
    is_hazard(path) || GENERAL.updates.of_deletes.has_key(last_key(path))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::json::Scope;

    #[test]
    fn a_guard_is_weakened_in_one_direction_only() {
        let weakened = |before: &Value, after: &Value| {
            let [before, after] =
                [before, after].map(|it| Json::parse(it.to_string(), Scope::default()).unwrap());
            let paths = weakened_guards(&before, &after);
            Vec::from_iter(paths.iter().map(ToString::to_string))
        };
        let output = |key: &str, value: Value| json!({"type": "aws:rds/instance:Instance", "outputs": {key: value}});
        for (key, strong, weak) in [
            ("skipFinalSnapshot", json!(false), json!(true)),
            ("deletionProtection", json!(true), json!(false)),
            ("finalSnapshotIdentifier", json!("last"), json!("")),
            ("forceDestroy", json!(null), json!(true)),
            ("recoveryWindowInDays", json!(30), json!(0)),
        ] {
            let (strong, weak) = (output(key, strong), output(key, weak));
            assert_eq!(weakened(&strong, &weak), [format!("outputs.{key}")]);
            assert_eq!(weakened(&weak, &strong), [""; 0], "{key}");
        }
        assert_eq!(weakened(&json!({"protect": true}), &json!({})), ["protect"]);
        assert_eq!(weakened(&json!({}), &json!({"delete": true})), ["delete"]);
        let [large, small] = [20, 10].map(|size| output("allocatedStorage", json!(size)));
        assert_eq!(weakened(&large, &small), [""; 0]);
    }
}
