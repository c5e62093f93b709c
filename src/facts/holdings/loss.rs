//! What the delete of one object loses. It is harmless only for a reason.

use std::collections::HashSet;

use super::files::{Label, OwnWord};
use super::kind::Kind;
use super::own::Holdings;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;

const UNDECLARED: &str = "values that the program does not supply";

/// An object that `up` would delete.
pub struct Going<'a> {
    pub token: &'a str,
    pub old: &'a Json,
    /// What takes its place, with the inputs that force that.
    pub replacement: Option<(&'a Json, Vec<&'a str>)>,
    /// The entry with its secrets open, and its outputs as a provider has just read them.
    pub stored: Option<&'a Json>,
    pub read_outputs: Option<&'a Json>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    None(Harmless),
    Data {
        /// The end of "It holds".
        holds: String,
        /// A sentence on what the entry says of its own delete.
        remark: Option<String>,
    },
    /// It holds nothing, and another object's data is less safe without it.
    Guard,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Harmless {
    HoldsNothing,
    Supplied,
    Rotation,
    /// By this option or input.
    Retained(&'static str),
    /// By the project's rule with this pattern.
    Exempted(String),
}

impl Loss {
    pub fn holds(&self) -> Option<&str> {
        match self {
            Self::Data { holds, .. } => Some(holds),
            _ => None,
        }
    }
}

impl Holdings {
    pub fn loss_of(&self, going: &Going<'_>) -> Loss {
        let kind = Kind::of(going.token);
        let loss = match self
            .rule_for(going.token)
            .filter(|rule| !rule.is_exemption())
        {
            Some(rule) => data(&rule.holds),
            None => going.by_labels(&kind),
        };
        let loss = match (going.retention(), loss) {
            (_, Loss::None(reason)) => Loss::None(reason),
            (Some(option), Loss::Data { holds, .. }) if going.replacement.is_some() => Loss::Data {
                holds,
                remark: Some(format!(
                    "`{option}` keeps the old object, but the stack would go on with a new one."
                )),
            },
            (Some(option), _) => Loss::None(Harmless::Retained(option)),
            (None, loss) => loss,
        };
        match (self.exemption_of(going.token), loss) {
            (_, Loss::None(reason)) => Loss::None(reason),
            (Some(rule), _) => Loss::None(Harmless::Exempted(rule.pattern.clone())),
            (None, loss) => loss,
        }
    }
}

fn data(holds: &str) -> Loss {
    Loss::Data {
        holds: holds.to_owned(),
        remark: None,
    }
}

impl Going<'_> {
    fn by_labels(&self, kind: &Kind<'_>) -> Loss {
        let label = kind.label();
        if let Some(word) = kind.words_of_loss().find(|word| self.says(word)) {
            return Loss::Data {
                holds: match label {
                    Some(Label::Holds(holds)) => holds,
                    _ => word.holds.clone(),
                },
                remark: Some(format!(
                    "By its `{}`, the delete takes {}.",
                    word.key, word.holds
                )),
            };
        }
        let keys = kind.content_keys();
        match label {
            None => Loss::Unknown,
            Some(_) if self.has_undeclared(keys) => data(UNDECLARED),
            Some(Label::Holds(_)) if self.is_rotation(kind) => Loss::None(Harmless::Rotation),
            Some(Label::Holds(_)) if self.is_supplied(keys) => Loss::None(Harmless::Supplied),
            Some(Label::Holds(holds)) => data(&holds),
            Some(Label::Guard) if self.replacement.is_none() => Loss::Guard,
            Some(_) => Loss::None(Harmless::HoldsNothing),
        }
    }

    /// A provider deletes by the outputs, so those count first.
    fn says(&self, word: &OwnWord) -> bool {
        let path = PropertyPath::parse(&word.key);
        let mut values = ["outputs", "inputs"]
            .iter()
            .filter_map(|it| self.old.get(it)?.at(&path));
        values.find(|value| !value.is_null()).is_some_and(|value| {
            let text = value.as_str().or(value.as_number()).unwrap_or_default();
            match word.is.as_slice() {
                [] => !value.is_empty() && value.as_bool() != Some(false),
                counting => counting.iter().any(|it| it == text),
            }
        })
    }

    /// The option or the input that keeps the object.
    pub fn retention(&self) -> Option<&'static str> {
        if self.old.has_flag("retainOnDelete") {
            return Some("retainOnDelete");
        }
        // A secret hides whether it is set.
        let is_plain = |word: &&OwnWord| {
            let mut values = self
                .old
                .properties()
                .filter_map(|(_, all)| all.get(&word.key));
            values.all(|value| !value.as_str().is_some_and(is_marker))
        };
        let mut words = Kind::of(self.token).file?.keeps.iter().filter(is_plain);
        words
            .find(|word| self.says(word))
            .map(|word| word.key.as_str())
    }

    fn is_rotation(&self, kind: &Kind<'_>) -> bool {
        let keys = kind.file.map_or(&[][..], |file| &file.rotated_by);
        self.replacement.as_ref().is_some_and(|(_, forcing)| {
            !forcing.is_empty() && forcing.iter().all(|it| keys.iter().any(|key| key == it))
        })
    }

    fn is_supplied(&self, keys: &[String]) -> bool {
        let supplies = |entry: &Json| contents(entry.get("inputs"), keys).next().is_some();
        supplies(self.old)
            && self
                .replacement
                .as_ref()
                .is_none_or(|(new, _)| supplies(new))
    }

    /// Whether the program leaves its contents to others, or the object is seen to have more than its inputs.
    fn has_undeclared(&self, keys: &[String]) -> bool {
        let new = self.replacement.as_ref().map(|(new, _)| *new);
        let entries = || [Some(self.old), self.stored].into_iter().flatten();
        let ignored = entries()
            .chain(new)
            .flat_map(|entry| entry.list("ignoreChanges"));
        let is_of_contents = |path: &str| {
            let top = PropertyPath::parse(path);
            keys.iter()
                .any(|key| path == "*" || PropertyPath::parse(key).field() == top.field())
        };
        if ignored.filter_map(Json::as_str).any(is_of_contents) {
            return true;
        }
        entries().any(|entry| {
            let mut outputs = entry.get("outputs").into_iter().chain(self.read_outputs);
            outputs.any(|outputs| has_more(outputs, entry.get("inputs"), keys))
        })
    }
}

fn contents<'j>(
    properties: Option<&'j Json>,
    keys: &'j [String],
) -> impl Iterator<Item = &'j Json> {
    let values = keys
        .iter()
        .filter_map(move |key| properties?.at(&PropertyPath::parse(key)));
    values.filter(|value| !value.is_empty())
}

/// A map's values may be encoded otherwise among the outputs, so only its keys are compared. What a secret hides shows nothing.
fn has_more(outputs: &Json, inputs: Option<&Json>, keys: &[String]) -> bool {
    let is_hidden =
        |value: &Json| value.revealed().is_err() || value.as_str().is_some_and(is_marker);
    let declared: Vec<&Json> = contents(inputs, keys).collect();
    if declared.iter().any(|value| is_hidden(value)) {
        return false;
    }
    let members = declared.iter().flat_map(|value| value.members());
    let names: HashSet<&str> = members.map(|member| member.key.as_str()).collect();
    let texts: Vec<&str> = declared.iter().filter_map(|value| value.as_str()).collect();
    let mut shown = contents(Some(outputs), keys).filter(|value| !is_hidden(value));
    shown.any(|value| match value.as_str() {
        Some(text) => !texts.is_empty() && !texts.contains(&text),
        None => value
            .members()
            .iter()
            .any(|it| !names.contains(it.key.as_str())),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::json::Scope;

    fn loss(token: &str, old: &Value, replacement: Option<(Value, &str)>) -> Loss {
        let tree = |value: &Value| Json::parse(value.to_string(), Scope::default()).unwrap();
        let new = replacement.map(|(inputs, key)| (tree(&json!({"inputs": inputs})), key));
        Holdings::default().loss_of(&Going {
            token,
            old: &tree(old),
            replacement: new.as_ref().map(|(new, key)| (new, vec![*key])),
            stored: None,
            read_outputs: None,
        })
    }

    #[test]
    fn an_entrys_own_word_on_its_delete_counts() {
        let of =
            |token, outputs: Value| loss(token, &json!({"inputs": {}, "outputs": outputs}), None);
        let extension = "postgresql:index/extension:Extension";
        assert_eq!(
            of(extension, json!({"dropCascade": false})),
            Loss::None(Harmless::HoldsNothing)
        );
        assert!(
            of(extension, json!({"dropCascade": true}))
                .holds()
                .is_some()
        );
        let logs = "aws:cloudwatch/logGroup:LogGroup";
        assert_eq!(
            of(logs, json!({"skipDestroy": true})),
            Loss::None(Harmless::Retained("skipDestroy"))
        );
        for value in [json!(false), json!("[secret]")] {
            assert_eq!(
                of(logs, json!({"skipDestroy": value})).holds(),
                Some("logs")
            );
        }
        assert_eq!(
            of("acme:index:Thing", json!({"skipDestroy": true})),
            Loss::Unknown
        );
    }

    #[test]
    fn a_program_supplies_a_secret_only_if_it_declares_all_of_it() {
        let of =
            |old: Value, new: Value| loss("kubernetes:core/v1:Secret", &old, Some((new, "data")));
        let (one, two) = (
            json!({"stringData": {"a": "1"}}),
            json!({"data": {"a": "x", "b": "y"}}),
        );
        let own = json!({"inputs": one, "outputs": {"data": {"a": "MQ=="}}});
        assert_eq!(of(own.clone(), two.clone()), Loss::None(Harmless::Supplied));
        assert_eq!(of(own, json!({})).holds(), Some("secrets"));
        assert_eq!(
            of(json!({"inputs": {}}), two.clone()).holds(),
            Some("secrets")
        );
        for old in [
            json!({"inputs": one, "outputs": two}),
            json!({"inputs": one, "ignoreChanges": ["data.a"]}),
        ] {
            assert_eq!(of(old, one.clone()).holds(), Some(UNDECLARED));
        }
    }

    #[test]
    fn only_keepers_rotate() {
        let of = |key| {
            loss(
                "random:index/randomPassword:RandomPassword",
                &json!({}),
                Some((json!({}), key)),
            )
        };
        assert_eq!(of("keepers"), Loss::None(Harmless::Rotation));
        assert!(of("length").holds().is_some());
    }
}
