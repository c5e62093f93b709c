//! Whether an update shortens, empties or unguards what an object holds, by the keys in `facts/holdings.yaml`.

use std::borrow::Cow;
use std::collections::HashMap;

use super::files::{GENERAL, Globs, Label};
use crate::json::path::{PropertyPath, Segment};
use crate::json::special::{UNKNOWN, is_marker};
use crate::json::{Json, Scope, differences};

const ON: [&str; 8] = [
    "true",
    "enabled",
    "retain",
    "keep",
    "abandon",
    "prevent",
    "immutable",
    "on",
];
const OFF: [&str; 3] = ["false", "disabled", "suspended"];
/// The keys by which an item of a list is known.
const ITEM_NAMES: [&str; 6] = [
    "name",
    "regionName",
    "region",
    "deviceName",
    "location",
    "id",
];
/// A value may hold a document, and that another.
const DEEPEST: usize = 64;

/// One property that an update changes.
pub struct Change<'a> {
    pub path: &'a PropertyPath,
    pub old: Option<&'a Json>,
    pub new: Option<&'a Json>,
    /// The old value is the provider's, which has keys that no program sets.
    pub is_old_an_output: bool,
    pub label: Option<&'a Label>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Risk {
    pub path: PropertyPath,
    /// What the update does to that path, as a verb.
    pub deed: &'static str,
}

impl Change<'_> {
    /// Of the path of a diff, the part whose values are compared: no item of a list, and no part of a rule of expiry.
    pub fn compared_part(path: &PropertyPath) -> PropertyPath {
        let mut part = PropertyPath::default();
        for key in path.iter().map_while(Segment::key) {
            part = part.key(key);
            if GENERAL.updates.expiries.has_key(key) {
                break;
            }
        }
        part
    }

    pub fn risk(&self) -> Option<Risk> {
        let is_expiry =
            self.label == Some(&Label::Expiry) || is_under(self.path, &GENERAL.updates.expiries);
        if is_expiry {
            return self.expires_more().then(|| Risk {
                path: self.path.clone(),
                deed: "lets more expire, or sooner, by",
            });
        }
        self.risk_at(self.path, self.old, self.new)
    }

    fn risk_at(&self, path: &PropertyPath, old: Option<&Json>, new: Option<&Json>) -> Option<Risk> {
        let [old, new] = [old, new].map(|side| side.filter(|it| !it.is_null()).map(as_document));
        let (old, new) = (old.as_deref(), new.as_deref());
        let is_padding = self.is_old_an_output
            && new.is_none()
            && path.len() > self.path.len()
            && path.last()?.key().is_some();
        if old == new || is_padding || path.len() > DEEPEST {
            return None;
        }
        if let Some(deed) = self.deed(path, old, new) {
            return Some(Risk {
                path: path.clone(),
                deed,
            });
        }
        children(old, new)
            .into_iter()
            .find_map(|(segment, old, new)| self.risk_at(&path.join(&[segment]), old, new))
    }

    fn deed(
        &self,
        path: &PropertyPath,
        old: Option<&Json>,
        new: Option<&Json>,
    ) -> Option<&'static str> {
        let keys = &GENERAL.updates;
        let key = path.iter().rev().find_map(Segment::key)?;
        let was_set = old.is_some_and(|it| !it.is_empty());
        let is_part = match &path[..] {
            [above @ .., Segment::Key(_)] if above.last().is_some_and(|it| it.key().is_some()) => {
                names_parts(path) || names_parts(above) || is_of_schema(above)
            }
            _ => names_parts(path),
        };
        let is_guard = self.label == Some(&Label::Guard) || is_under(path, &keys.guards);
        let is_inverse = keys.hazards.has_key(key)
            || (is_guard && matches!(key, "disabled" | "suspend" | "paused"));
        // A size or a list says something of data only in a type that is known to have to do with any.
        let is_known = self.label.is_some();
        if is_inverse {
            (!is_on(old) && (is_on(new) || is_unknown(new))).then_some("turns on")
        } else if was_set && keys.sources.has_key(key) {
            Some("takes its contents from elsewhere, by")
        } else if keys.documents.has_key(key) && new.is_some_and(|it| it.as_str().is_some()) {
            Some("may remove parts, which cannot be told from the text of")
        } else if is_known
            && was_set
            && is_part
            && new.is_none_or(Json::is_empty)
            && amount(old).is_none()
        {
            Some("removes")
        } else if (is_guard && is_on(old) && !is_on(new))
            || (is_under(path, &keys.on_by_default)
                && is_switch(path)
                && is_off(new)
                && !is_off(old))
        {
            Some("turns off")
        } else {
            (keys.amounts.has_key(key)
                && (is_known || keys.lifetimes.has_key(key))
                && is_less(path, key, old, new))
            .then_some("lowers")
        }
    }

    /// Whether the new value has a rule that expires data, and that the old one had neither as it is nor with shorter times.
    fn expires_more(&self) -> bool {
        let [old, new] = [self.old, self.new].map(|side| side.map(as_document));
        let is_marked = is_under(self.path, &GENERAL.updates.marks_of_expiry);
        let had = rules(old.as_deref());
        let is_no_sooner = |was: &Json, is: &Json| {
            differences(was, is).iter().all(|it| {
                let is_padding = self.is_old_an_output && it.after.is_none();
                let is_bookkeeping = it
                    .path
                    .iter()
                    .any(|key| key.key().is_some_and(|key| key.starts_with("__")));
                let amounts = amount(it.before.as_ref()).zip(amount(it.after.as_ref()));
                is_padding
                    || is_bookkeeping
                    || amounts.is_some_and(|(before, after)| after >= before)
            })
        };
        let mut expiring = rules(new.as_deref())
            .into_iter()
            .filter(|rule| expires(rule, is_marked));
        expiring.any(|rule| !had.iter().any(|was| is_no_sooner(was, rule)))
    }
}

fn is_under(path: &PropertyPath, keys: &Globs) -> bool {
    path.iter()
        .filter_map(Segment::key)
        .any(|key| keys.has_key(key))
}

fn names_parts(path: &[Segment]) -> bool {
    let mut keys = path.iter().rev().filter_map(Segment::key);
    let (last, above) = (
        keys.next().unwrap_or_default(),
        keys.next().unwrap_or_default(),
    );
    let parts = &GENERAL.updates.parts;
    parts.has_key(last) || parts.has_key(&format!("{above}.{last}"))
}

/// Whether `path` has the fields of a JSON schema, at any depth.
fn is_of_schema(path: &[Segment]) -> bool {
    let mut keys = path.iter().rev().filter_map(Segment::key);
    keys.next() == Some("properties") && keys.any(|key| key.to_lowercase().ends_with("schema"))
}

/// Whether `path` is the switch of what one of the keys above it names, as `persistence.enabled` is.
fn is_switch(path: &PropertyPath) -> bool {
    let mut keys = path.iter().rev().filter_map(Segment::key);
    let named = match keys.next() {
        Some("enabled" | "create" | "install") => keys.next(),
        other => other,
    };
    named.is_some_and(|key| GENERAL.updates.on_by_default.has_key(key))
}

/// Templates, schemas and policies are JSON in a string.
fn as_document(value: &Json) -> Cow<'_, Json> {
    let text = value
        .as_str()
        .filter(|text| text.trim_start().starts_with(['{', '[']));
    let document = text.and_then(|text| Json::parse(text, Scope::default()).ok());
    document.map_or(Cow::Borrowed(value), Cow::Owned)
}

type Child<'j> = (Segment, Option<&'j Json>, Option<&'j Json>);

/// Items are paired by their names where they have any, and else by their places.
fn children<'j>(old: Option<&'j Json>, new: Option<&'j Json>) -> Vec<Child<'j>> {
    let mut pairs: Vec<Child<'j>> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for (is_new, side) in [(false, old), (true, new)] {
        let members = side.into_iter().flat_map(Json::members);
        let members = members.map(|it| {
            (
                it.key.to_string(),
                Segment::Key(it.key.to_string()),
                &it.value,
            )
        });
        let items = side
            .into_iter()
            .flat_map(Json::items)
            .enumerate()
            .map(|(at, item)| {
                let name = item
                    .as_str()
                    .or_else(|| ITEM_NAMES.iter().find_map(|key| item.get(key)?.as_str()));
                (
                    name.map_or_else(|| at.to_string(), str::to_owned),
                    Segment::Index(at),
                    item,
                )
            });
        for (name, segment, value) in members
            .chain(items)
            .filter(|(name, ..)| !name.starts_with("__"))
        {
            let at = *places.entry(name).or_insert(pairs.len());
            if at == pairs.len() {
                pairs.push((segment, None, None));
            }
            if is_new {
                pairs[at].2 = Some(value);
            } else {
                pairs[at].1 = Some(value);
            }
        }
    }
    pairs
}

fn is_word(value: Option<&Json>, words: &[&str]) -> bool {
    let text = value.and_then(|it| {
        it.as_str()
            .or(it.as_bool().map(|on| if on { "true" } else { "false" }))
    });
    text.is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text)))
}

fn is_on(value: Option<&Json>) -> bool {
    is_word(value, &ON)
}

fn is_off(value: Option<&Json>) -> bool {
    is_word(value, &OFF)
}

fn is_unknown(value: Option<&Json>) -> bool {
    value.and_then(Json::as_str) == Some(UNKNOWN)
}

/// A number, a size such as `10Gi`, or a time such as `30d` or `P30D`. `m` is a minute, as sizes have no such part.
fn amount(value: Option<&Json>) -> Option<f64> {
    let text = value?
        .as_number()
        .or(value?.as_str())?
        .trim_start_matches(['P', 'T']);
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match unit {
        "" | "s" | "S" => 1.0,
        "m" => 60.0,
        "h" | "H" => 3_600.0,
        "d" | "D" => 86_400.0,
        "w" | "W" => 604_800.0,
        "y" | "Y" => 31_536_000.0,
        _ => {
            let power = unit.chars().next().and_then(|it| "KMGTP".find(it))? + 1;
            let base: f64 = if unit.contains('i') { 1024.0 } else { 1000.0 };
            base.powi(i32::try_from(power).ok()?)
        }
    };
    number
        .trim()
        .parse::<f64>()
        .ok()
        .map(|number| number * factor)
}

/// What has no lifetime is kept for ever, unless it is a backup, which is then not made.
fn is_less(path: &PropertyPath, key: &str, old: Option<&Json>, new: Option<&Json>) -> bool {
    let keys = &GENERAL.updates;
    let of_copies = |key: &str| {
        ["backup", "snapshot"]
            .iter()
            .any(|it| key.to_lowercase().contains(it))
    };
    let is_lifetime =
        keys.lifetimes.has_key(key) && !path.iter().filter_map(Segment::key).any(of_copies);
    let has_no_default = keys.zero_is_forever.has_key(key);
    let as_kept = |amount: f64| {
        let is_forever = amount < 0.0 || (amount == 0.0 && has_no_default);
        if is_forever { f64::INFINITY } else { amount }
    };
    match (amount(old).map(as_kept), amount(new).map(as_kept)) {
        (Some(old), Some(new)) => new < old,
        (None, Some(new)) => {
            is_lifetime && new.is_finite() && !old.and_then(Json::as_str).is_some_and(is_marker)
        }
        (Some(old), None) => is_unknown(new) || (new.is_none() && old > 0.0 && !has_no_default),
        (None, None) => false,
    }
}

fn rules(value: Option<&Json>) -> Vec<&Json> {
    let Some(value) = value else {
        return Vec::new();
    };
    let list = ["rules", "Rules", "rule"]
        .iter()
        .find_map(|key| value.get(key));
    match list.unwrap_or(value) {
        list if list.as_array().is_some() => list.items().iter().collect(),
        one => vec![one],
    }
}

/// `is_marked` says that the key above `rule` names an expiry already.
fn expires(rule: &Json, is_marked: bool) -> bool {
    if rule.is_empty()
        || is_off(rule.get("enabled"))
        || is_off(rule.get("status"))
        || is_off(Some(rule))
    {
        return false;
    }
    let has_mark = |part: &Json| {
        let mut members = part.members().iter();
        is_word(Some(part), &["delete", "expire", UNKNOWN])
            || members.any(|it| {
                GENERAL.updates.marks_of_expiry.has_key(&it.key)
                    && !it.value.is_empty()
                    && !is_off(Some(&it.value))
            })
    };
    is_marked || rule.any(has_mark)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn deed(key: &str, old: &Value, new: &Value) -> &'static str {
        let [old, new] =
            [old, new].map(|it| Json::parse(it.to_string(), Scope::default()).unwrap());
        let change = Change {
            path: &PropertyPath::parse(key),
            old: Some(&old),
            new: Some(&new),
            is_old_an_output: false,
            label: Some(&Label::Holds("rows".to_owned())),
        };
        change.risk().map_or("", |risk| risk.deed)
    }

    /// Each case has a key, its safer and its riskier value, and the deed.
    fn hold_one_way<const N: usize>(cases: [(&str, Value, Value, &str); N]) {
        for (key, safer, riskier, expected) in cases {
            assert_eq!(deed(key, &safer, &riskier), expected, "{key} {riskier}");
            assert_eq!(deed(key, &riskier, &safer), "", "{key} {safer}");
        }
    }

    #[test]
    fn a_field_of_a_schema_is_a_part() {
        let fields = |all: Value| json!({"properties": {"spec": {"properties": all}}});
        let (both, one) = (
            fields(json!({"a": {"type": "string"}, "b": {"type": "string"}})),
            fields(json!({"a": {"type": "string"}})),
        );
        hold_one_way([("openAPIV3Schema", both.clone(), one.clone(), "removes")]);
        assert_eq!(deed("settings", &both, &one), "");
    }

    #[test]
    fn what_is_risky_one_way_is_harmless_the_other() {
        hold_one_way([
            ("backupRetentionPeriod", json!(30), json!(0), "lowers"),
            ("backupRetentionPeriod", json!(7), json!(null), "lowers"),
            ("retentionInDays", json!(0), json!(365), "lowers"),
            ("retentionInDays", json!(null), json!(7), "lowers"),
            (
                "config",
                json!({"retention.ms": "-1"}),
                json!({"retention.ms": "1000"}),
                "lowers",
            ),
            (
                "spec",
                json!({"storage": {"size": "1Ti"}}),
                json!({"storage": {"size": "900Gi"}}),
                "lowers",
            ),
            ("deletionProtection", json!(true), json!(null), "turns off"),
            (
                "versioning",
                json!({"status": "Enabled"}),
                json!({"status": "Suspended"}),
                "turns off",
            ),
            (
                "spec.persistentVolumeReclaimPolicy",
                json!("Retain"),
                json!("Delete"),
                "turns off",
            ),
            (
                "values",
                json!({}),
                json!({"persistence": {"enabled": false}}),
                "turns off",
            ),
            ("skipFinalSnapshot", json!(false), json!(true), "turns on"),
            (
                "versions",
                json!([{"name": "v1"}, {"name": "v2"}]),
                json!([{"name": "v2"}]),
                "removes",
            ),
            (
                "templateBody",
                json!(r#"{"Resources": {"A": {"a": 1}, "B": {"b": 1}}}"#),
                json!(r#"{"Resources": {"A": {"a": 1}}}"#),
                "removes",
            ),
        ]);
    }

    #[test]
    fn an_expiry_may_only_go_or_get_longer() {
        let expiring = |days| json!([{"enabled": true, "expiration": {"days": days}}]);
        hold_one_way([
            (
                "lifecycleRules",
                json!([]),
                expiring(30),
                "lets more expire, or sooner, by",
            ),
            (
                "lifecycleRules",
                expiring(30),
                expiring(1),
                "lets more expire, or sooner, by",
            ),
            (
                "ttl",
                json!({"enabled": false}),
                json!({"enabled": true, "attributeName": "at"}),
                "lets more expire, or sooner, by",
            ),
        ]);
    }

    #[test]
    fn everyday_changes_are_no_risk() {
        for (key, old, new) in [
            ("tags", json!({"a": "1", "b": "2"}), json!({"a": "2"})),
            ("readCapacity", json!(10), json!(5)),
            (
                "values",
                json!({"ingress": {"enabled": true}, "replicas": 3}),
                json!({"ingress": {"enabled": false}}),
            ),
            (
                "values",
                json!({"redis": {"metrics": {"enabled": true}}}),
                json!({"redis": {"metrics": {"enabled": false}}}),
            ),
            (
                "lifecycleRules",
                json!([]),
                json!([{"enabled": true, "transitions": [{"days": 30}]}]),
            ),
            (
                "versions",
                json!([{"name": "v1"}, {"name": "v2"}]),
                json!([{"name": "v2"}, {"name": "v1"}]),
            ),
        ] {
            assert_eq!(deed(key, &old, &new), "", "{key} {new}");
        }
    }
}
