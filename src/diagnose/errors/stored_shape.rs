//! Outputs that are not shaped as the provider expects, as the resource's own inputs and its siblings show.

use super::by_recipe;
use super::context::{Context, Rule};
use super::failure::Failure;
use super::spelling::{is_spelling_of, keys_in};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::remedy::Operation;
use crate::check::verdict::Verdict;
use crate::facts::schema_version::RECORD;
use crate::json::path::PropertyPath;
use crate::json::{Json, Scope};
use crate::pattern::Pattern;
use crate::prose::prose;
use crate::words::with_article;

pub const AHEAD_OF_RECIPES: &[Rule] = &[ahead_of_recipe];
pub const RULES: &[Rule] = &[broken_record, missing_outputs];

static MISSES: Pattern =
    Pattern::new(r"(?i)missing|required|not (?:set|present|found)|\bnil\b|no attribute|undefined");
const MOST_SIBLINGS: usize = 20;

fn query(key: &str) -> String {
    PropertyPath::of(&["outputs", key]).to_query()
}

fn broken_record(failure: &Failure<'_>, _: &Context<'_>) -> Option<Verdict> {
    let (resource, record) = (
        failure.resource?,
        failure.tree.as_ref()?.get("outputs")?.get(RECORD)?,
    );
    let is_sound = record.revealed().is_err()
        || record.as_str().is_some_and(|text| {
            Json::parse(text, Scope::default()).is_ok_and(|it| it.as_object().is_some())
        });
    if is_sound || !failure.message.contains(RECORD) {
        return None;
    }
    let fact = format!(
        "`outputs.{RECORD}`, where the provider keeps its schema version, is no JSON object in a string."
    );
    let remove = Cure::steps(vec![Operation::remove(query(RECORD))])
        .on(&resource.urn)
        .labelled(
            "If no earlier copy has it, remove it; the provider then migrates from version 0",
        );
    let hint = prose!(
        "An earlier export has the right text: `stackmend restore STATE` takes it with {}.",
        format!("`--path outputs.{RECORD}`")
    );
    let verdict = Verdict::new(&codes::STORED_TYPE, &fact)
        .hinted(hint)
        .on(resource, &format!("outputs.{RECORD}"));
    Some(verdict.cured_by([Cure {
        is_last_resort: true,
        ..remove
    }]))
}

/// Keys that the message misses, and that others of the type have as outputs and not as inputs.
fn missing_outputs(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let directory = context.directory;
    let (resource, own) = (failure.resource?, failure.tree.as_ref()?.get("outputs")?);
    if !MISSES.is_in(&failure.bare) || failure.is_about_inputs() {
        return None;
    }
    let names = keys_in(failure.message);
    let others = directory
        .of_type(&resource.type_token)
        .iter()
        .filter(|other| other.serial != resource.serial);
    let mut missing: Vec<String> = Vec::new();
    for sibling in others
        .take(MOST_SIBLINGS)
        .filter_map(|other| directory.open(other))
    {
        for output in sibling.get("outputs").map_or(&[][..], Json::members) {
            let is_input = sibling
                .get("inputs")
                .is_some_and(|inputs| inputs.get(&output.key).is_some());
            let is_new =
                own.get(&output.key).is_none() && missing.iter().all(|key| *key != output.key);
            if is_new && !is_input && names.iter().any(|name| is_spelling_of(&output.key, name)) {
                missing.push(output.key.to_string());
            }
        }
    }
    let listed: Vec<String> = missing.iter().map(|key| format!("`{key}`")).collect();
    let fact = format!(
        "Its outputs lack {}, which others of its type have.",
        listed.join(" and ")
    );
    (!missing.is_empty())
        .then(|| Verdict::new(&codes::OUTPUT_MISSING, &fact).on(resource, "outputs"))
}

/// An output that is its own input, but for a list around one of them.
fn misshapen(failure: &Failure<'_>) -> Option<Verdict> {
    let (resource, tree) = (failure.resource?, failure.tree.as_ref()?);
    let outputs = tree.get("outputs")?;
    tree.get("inputs")?.members().iter().find_map(|input| {
        let output = outputs
            .get(&input.key)
            .filter(|output| !output.is_empty())?;
        let is_only_item = |list: &Json, item: &Json| {
            item.as_array().is_none()
                && matches!(list.items(), [only] if only.json_type() == item.json_type())
        };
        let (label, step) = if is_only_item(&input.value, output) {
            ("Put it into a list", Operation::Wrap(query(&input.key)))
        } else if is_only_item(output, &input.value) {
            (
                "Take it out of its list",
                Operation::Unwrap(query(&input.key)),
            )
        } else {
            return None;
        };
        let place = PropertyPath::of(&["outputs", &input.key]);
        let [stored, wanted] =
            [output, &input.value].map(|value| with_article(value.json_type().name()));
        let fact = format!("`{place}` is stored as {stored}, and its own input is {wanted}.");
        let cure = Cure::steps(vec![step]).on(&resource.urn).labelled(label);
        Some(
            Verdict::new(&codes::STORED_TYPE, &fact)
                .on(resource, &place)
                .cured_by([cure]),
        )
    })
}

/// A recipe that only drops the provider's record of the outputs' shape leaves a wrong shape in place.
fn ahead_of_recipe(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let verdict = misshapen(failure)?;
    let known = by_recipe::explain(failure, context)?;
    (known.recipe.as_deref() == Some("drop-raw-state-delta")).then_some(verdict)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    #[test]
    fn an_error_that_says_nothing_of_the_state_is_not_blamed_on_a_stored_shape() {
        let mut stored = entry("a:b:C", "x", json!({"rule": {"a": 1}, "maxAge": "1"}));
        stored["outputs"] = json!({"rule": [{"a": 1}], "maxAge": "1"});
        for said in [
            "something broke",
            "updating it: max_age is refused, got string",
        ] {
            assert_eq!(
                explained_error(std::slice::from_ref(&stored), said),
                ["no-known-cause unknown None"]
            );
        }
    }
}
