//! What an error has to do with the failing entry's own values, and with the entries around it.

use super::context::{Context, Rule};
use super::failure::Failure;
use crate::check::codes;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::diagnose::message::words;
use crate::facts::marks::has_random_id;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::pattern::Pattern;
use crate::runs::transcript::Doing;
use crate::state::resource::Resource;
use crate::words::at_most;

pub const RULES: &[Rule] = &[in_use];
pub const AFTER_THE_WORDS: &[Rule] = &[quoted_values];

pub(super) static HELD: Pattern = Pattern::new(
    r"(?i)\bstill\b|\bin ?use|being used|used by|attached|associated|depend|referenced|not empty",
);

/// A delete is refused for what uses the object, and the state has entries that do.
fn in_use(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    if failure.doing != Some(Doing::Delete)
        || !HELD.is_in(&failure.bare)
        || failure.has_specific_family()
    {
        return None;
    }
    let copies = context.directory.copies(&failure.resource?.urn);
    let deleted = copies.iter().find(|it| it.delete).or(copies.first())?;
    let id = format!("\"{}\"", deleted.id);
    // An id that is a plain word may be anything's name.
    let is_unmistakable = failure.tree.as_ref().is_some_and(has_random_id);
    let depends = |it: &Resource| it.links.iter().any(|link| link.urn == deleted.urn);
    let holders = context.directory.referring_to(deleted).into_iter();
    let names = at_most(
        5,
        holders
            .filter(|it| it.text.contains(&id) && (is_unmistakable || depends(it)))
            .map(|it| it.urn.label()),
    );
    let fact = format!(
        "Its delete is refused, and its id is still stored in {}.",
        names.join(", ")
    );
    (!names.is_empty()).then(|| Verdict::new(&codes::IN_USE, &fact))
}

/// The message quotes both the stored input and the stored output of one key, so the cloud refuses to go from one to the other.
fn quoted_values(failure: &Failure<'_>, _: &Context<'_>) -> Option<Verdict> {
    let tree = failure.tree.as_ref()?;
    let is_quoted = |value: &Json| {
        let text = value.as_str().or(value.as_number());
        text.is_some_and(|text| words(failure.message).any(|word| word == text))
    };
    let outputs = tree.get("outputs")?;
    let mut inputs = tree.get("inputs")?.members().iter();
    let quoted = inputs.find(|input| {
        let output = outputs
            .get(&input.key)
            .filter(|output| **output != input.value);
        let is_name = failure
            .names
            .iter()
            .any(|name| input.value.as_str() == Some(name));
        !is_name && is_quoted(&input.value) && output.is_some_and(is_quoted)
    })?;
    let key = quoted.key.as_str();
    let fact = format!(
        "The message quotes both the stored input and the stored output of `{key}`. So the object has \
         moved on from the program's value, and the service will not go back."
    );
    let verdict = Verdict::new(&codes::OUTPUT_DIFFERS, &fact)
        .hinted("Do not edit the state. Put the output's value in the program, or have Pulumi ignore it.")
        .on(failure.resource?, &PropertyPath::of(&["outputs", key]))
        .ignoring(key);
    Some(Verdict {
        severity: Severity::Warning,
        ..verdict
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    const UNKNOWN: &str = "no-known-cause unknown None";

    #[test]
    fn an_object_is_in_use_only_if_its_delete_fails_and_another_entry_has_its_id() {
        let first = |held: &str, said: &str| {
            let group = entry("a:b:Group", "group", json!({}));
            let mut db = entry("a:b:Db", "db", json!({"group": held}));
            db["dependencies"] = json!([group["urn"]]);
            explained_error(&[group, db], said).remove(0)
        };
        let namesakes = [
            entry("a:b:Group", "group", json!({})),
            entry("a:b:Db", "db", json!({"label": "group-id"})),
        ];
        assert_eq!(
            explained_error(&namesakes, "deleting it: there are still members"),
            [UNKNOWN]
        );
        assert_eq!(
            first("group-id", "deleting it: there are still members"),
            "in-use likely None"
        );
        assert_eq!(
            first("other-id", "deleting it: there are still members"),
            UNKNOWN
        );
        assert_eq!(
            first("group-id", "updating it: there are still members"),
            UNKNOWN
        );
        assert_eq!(first("group-id", "deleting it: something broke"), UNKNOWN);
    }

    #[test]
    fn a_message_must_quote_both_values_of_one_key() {
        let mut cluster = entry("a:b:C", "x", json!({"release": "8.0.1"}));
        cluster["outputs"] = json!({"release": "8.0.2"});
        let first = |said| explained_error(std::slice::from_ref(&cluster), said).remove(0);
        assert_eq!(
            first("cannot go from 8.0.2 to 8.0.1"),
            "output-differs likely None"
        );
        assert_eq!(first("cannot go from 8.0.2 to 9.0.0"), UNKNOWN);
        assert_eq!(first("cannot go from 8.0.22 to 8.0.1"), UNKNOWN);
    }
}
