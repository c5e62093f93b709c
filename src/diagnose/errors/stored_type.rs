//! A stored value that does not fit the provider's schema. The bridge names it by its Terraform path.

use std::collections::HashSet;

use super::context::{Context, Rule};
use super::failure::Failure;
use super::spelling::{is_spelling_of, places_named, spellings};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::remedy::{Operation, Remedy};
use crate::check::verdict::Verdict;
use crate::diagnose::suggest::is_for;
use crate::json::path::PropertyPath;
use crate::json::{Json, JsonType, Scope};
use crate::pattern::Pattern;
use crate::plan::engine::chosen::Serials;
use crate::plan::engine::trial::trial;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::resource::Resource;
use crate::words::{at_most, with_article};

pub const RULES: &[Rule] = &[explain];

static NAMES: Pattern =
    Pattern::new(r#"(?:failed on property|AttributeName\(|attribute) ?\\?"([\w-]+)\\?""#);
/// The older form, as in `rule.0.days: a number is required`.
static DOTTED: Pattern = Pattern::new(
    r"\b([a-z][a-z0-9_]*(?:(?:\.|\[)[a-z0-9_]+\]?)*): (?:must be|an? \w+ is required|\w+ required|expected type)",
);
static WANTED: Pattern = Pattern::new(concat!(
    r"(?i)(?:expected (?:an? |type ')?|must be an? )(number|int|float|string|bool|array|list|set|object|map)",
    r"|(number|string|bool|list|set|object|map|tuple)(?: of [a-z ]+?)?(?: is)? required|expected\W{1,2}(\[|\{)",
    r"|of type \*?(\[\]|map|string|bool|u?int|float)|, not (\[\]|map|string|bool|int|float)|convert \S+ to (number|string|bool|list|map)",
));

/// An object as Go prints it.
static QUOTED_OBJECT: Pattern = Pattern::new(r"map\[(\w+:.*)\]");
static ITEM: Pattern = Pattern::new(r"enc(?:List|Set|Map|Tuple) failed|ElementKey");

/// One resource with the fault: where, and what stands there.
struct Misfit<'a> {
    resource: &'a Resource,
    path: PropertyPath,
    values: Vec<Json>,
}

/// The cures that keep the value come first: one of `recipes`, then a conversion.
fn explain(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let (directory, recipes) = (context.directory, context.case.recipes);
    if failure.is_about_inputs() || ends_at_item(failure.message) {
        return None;
    }
    let wanted = wanted_type(failure.message)?;
    let Some(state) = directory.state else {
        let names = attribute_names(failure.message)?;
        let fact = format!(
            "The provider wants {} for `{}`. With the state, the stored value can be looked at.",
            with_article(wanted.name()),
            names.join(".")
        );
        return Some(Verdict::new(&codes::STORED_TYPE, &fact));
    };
    let names = attribute_names(failure.message).or_else(|| names_by_state(failure, wanted))?;
    let misfit = |resource| Misfit::find(resource, state, &names, wanted);
    let candidates = match failure.resource {
        Some(failing) => {
            misfit(failing).map(|_| directory.of_type(&failing.type_token).to_vec())?
        }
        None if failure.is_of_new_resource() => return None,
        None => directory.with_output(&spellings(names.first()?)),
    };
    let misfits: Vec<Misfit<'_>> = candidates.iter().copied().filter_map(misfit).collect();
    let is_first = |misfit: &&Misfit<'_>| {
        failure
            .resource
            .is_none_or(|failing| failing.serial == misfit.resource.serial)
    };
    let first = misfits.iter().find(is_first)?;
    let alike: Vec<&Misfit<'_>> = misfits
        .iter()
        .filter(|it| it.resource.type_token == first.resource.type_token && it.path == first.path)
        .collect();
    if failure.resource.is_none() && alike.len() < misfits.len() {
        return None;
    }
    let fitting = recipes
        .iter()
        .filter(|recipe| makes_fit(recipe, state, &alike, &names, wanted));
    let verdict = described(first, &alike, wanted)?;
    let cures = cures(fitting, &first.path, &alike, wanted);
    if failure.resource.is_some() && NAMES.is_in(failure.message) && failure.speaks_of_state() {
        return Some(verdict.shown().cured_by(cures));
    }
    let with_care = |cure: Cure| Cure {
        is_last_resort: matches!(&cure.remedy, Remedy::Steps(steps) if matches!(steps[..], [Operation::Remove { .. }])),
        ..cure
    };
    Some(verdict.cured_by(cures.into_iter().map(with_care)))
}

fn described(first: &Misfit<'_>, alike: &[&Misfit<'_>], wanted: JsonType) -> Option<Verdict> {
    let place = PropertyPath::of(&["outputs"])
        .join(&first.path)
        .to_string()
        .replace("[0]", "[*]");
    let [found, expected] =
        [first.values.first()?.json_type(), wanted].map(|kind| with_article(kind.name()));
    let mut fact = format!("`{place}` is stored as {found}, and the provider wants {expected}.");
    if alike.len() > 1 {
        let names = at_most(8, alike.iter().map(|it| it.resource.urn.name().to_owned()));
        fact += &format!(
            " {} of this type have it: {}.",
            alike.len(),
            names.join(", ")
        );
    }
    Some(Verdict::new(&codes::STORED_TYPE, &fact).on(first.resource, &place))
}

fn cures<'r>(
    recipes: impl Iterator<Item = &'r Recipe>,
    path: &PropertyPath,
    alike: &[&Misfit<'_>],
    wanted: JsonType,
) -> Vec<Cure> {
    let values: Vec<&Json> = alike.iter().flat_map(|it| &it.values).collect();
    let by_recipe = recipes.map(|recipe| {
        Cure::recipe(&recipe.name).labelled(format!("{}: {}", recipe.name, recipe.summary()))
    });
    let by_step = steps(path, &values, wanted)
        .into_iter()
        .map(|(label, step)| Cure::steps(vec![step]).labelled(label));
    let aimed = |cure| Cure {
        targets: alike.iter().map(|it| it.resource.urn.clone()).collect(),
        ..cure
    };
    by_recipe.chain(by_step).map(aimed).collect()
}

/// Whether `recipe` is written for the type of the misfits, and leaves each with a value that fits.
fn makes_fit(
    recipe: &Recipe,
    state: &State,
    alike: &[&Misfit<'_>],
    names: &[String],
    wanted: JsonType,
) -> bool {
    let is_for_any_type = recipe.rules.iter().all(|rule| rule.matcher.admits_type(""));
    if is_for_any_type
        || recipe.required_params().next().is_some()
        || !alike.iter().all(|it| is_for(recipe, it.resource))
    {
        return false;
    }
    let scope: Serials = alike.iter().map(|it| it.resource.serial).collect();
    let Some(tried) = trial(state, std::slice::from_ref(recipe), Some(scope.clone())) else {
        return false;
    };
    let after = &tried.after;
    let fits = |resource: &&Resource| {
        let values = values_at(resource, after, names);
        values.iter().any(|(_, value)| value.json_type() == wanted)
            && Misfit::find(resource, after, names, wanted).is_none()
    };
    let edited = after
        .resources
        .iter()
        .filter(|it| scope.contains(&it.serial));
    edited.filter(fits).count() == alike.len()
}

/// For a message about the state, of any wording: the keys that lead to the one stored value that it names, and that is not of the type it wants.
fn names_by_state(failure: &Failure<'_>, wanted: JsonType) -> Option<Vec<String>> {
    if !failure.speaks_of_state() {
        return None;
    }
    let mut places = places_named(failure.tree.as_ref()?.get("outputs")?, failure.message);
    places.retain(|(_, value)| {
        ![wanted, JsonType::Null, JsonType::ClosedSecret].contains(&value.json_type())
    });
    if let Some(quoted) = QUOTED_OBJECT.captures(failure.message) {
        places = places
            .iter()
            .flat_map(|(path, value)| objects_quoted(path, value, &quoted[1]))
            .collect();
    }
    let mut names: Vec<Vec<String>> = places
        .iter()
        .map(|(path, _)| {
            path.iter()
                .filter_map(|segment| segment.key())
                .map(str::to_owned)
                .collect()
        })
        .collect();
    names.dedup();
    (names.len() == 1).then(|| names.pop())?
}

/// The outermost objects at or below `path` all of whose keys stand in `quoted`.
fn objects_quoted<'j>(
    path: &PropertyPath,
    value: &'j Json,
    quoted: &str,
) -> Vec<(PropertyPath, &'j Json)> {
    let mut found = Vec::new();
    value.walk(&mut path.clone(), &mut |path, part| {
        let keys = part.members();
        let is_quoted = !keys.is_empty()
            && keys
                .iter()
                .all(|it| quoted.contains(&format!("{}:", it.key)));
        if is_quoted {
            found.push((path.clone(), part));
        }
        !is_quoted
    });
    found
}

/// Whether the path's last step is an item, so that the type which is wanted is not its holder's.
fn ends_at_item(message: &str) -> bool {
    let last = NAMES.all(message).pop();
    last.and_then(|found| found.get(0))
        .is_some_and(|name| ITEM.is_in(&message[name.end()..]))
}

fn wanted_type(message: &str) -> Option<JsonType> {
    let found = WANTED.all(message).pop()?;
    let word = found
        .iter()
        .skip(1)
        .flatten()
        .next()?
        .as_str()
        .to_lowercase();
    Some(match word.as_str() {
        "number" | "int" | "uint" | "float" => JsonType::Number,
        "string" => JsonType::String,
        "bool" => JsonType::Boolean,
        "object" | "map" | "{" => JsonType::Object,
        _ => JsonType::List,
    })
}

fn attribute_names(message: &str) -> Option<Vec<String>> {
    let mut names: Vec<String> = NAMES
        .all(message)
        .iter()
        .map(|found| found[1].to_owned())
        .collect();
    if names.is_empty() {
        let parts = DOTTED
            .captures(message)?
            .get(1)?
            .as_str()
            .split(['.', '[', ']']);
        names.extend(
            parts
                .filter(|part| part.starts_with(char::is_alphabetic))
                .map(str::to_owned),
        );
    }
    Some(names)
}

impl<'a> Misfit<'a> {
    fn find(
        resource: &'a Resource,
        state: &State,
        names: &[String],
        wanted: JsonType,
    ) -> Option<Self> {
        let mut found = values_at(resource, state, names);
        found.retain(|(_, value)| {
            ![wanted, JsonType::Null, JsonType::ClosedSecret].contains(&value.json_type())
        });
        let path = found.first()?.0.clone();
        Some(Self {
            resource,
            values: found
                .into_iter()
                .filter(|(other, _)| *other == path)
                .map(|(_, value)| value)
                .collect(),
            path,
        })
    }
}

fn values_at(resource: &Resource, state: &State, names: &[String]) -> Vec<(PropertyPath, Json)> {
    let mut found = Vec::new();
    let tree = resource.open(&state.keys).unwrap_or_default();
    if let Some(outputs) = tree.get("outputs") {
        descend(outputs, PropertyPath::default(), names, &mut found);
    }
    found
}

/// The step that makes maps of `lists`, if each item has a name of its own.
fn keyed(path: String, lists: &[&Json]) -> Option<Operation> {
    let is_keyed_by = |key: &&str| {
        lists.iter().all(|list| {
            let names: HashSet<&str> = list
                .items()
                .iter()
                .filter_map(|item| item.get(key)?.as_str())
                .collect();
            list.as_array().is_some() && names.len() == list.items().len()
        })
    };
    let key = ["key", "name"].into_iter().find(is_keyed_by)?;
    let mut items = lists.iter().flat_map(|list| list.items()).peekable();
    items.peek()?;
    let are_pairs = items.all(|item| item.members().len() == 2 && item.get("value").is_some());
    Some(Operation::ListToMap {
        path,
        key,
        value: are_pairs.then_some("value"),
    })
}

/// The values that `names` lead to, through every item of a list. Index 0 stands for any item.
fn descend(
    node: &Json,
    path: PropertyPath,
    names: &[String],
    found: &mut Vec<(PropertyPath, Json)>,
) {
    let Some((name, rest)) = names.split_first() else {
        return found.push((path, node.clone()));
    };
    for item in node.items() {
        descend(item, path.index(0), names, found);
    }
    for member in node
        .members()
        .iter()
        .filter(|member| is_spelling_of(&member.key, name))
    {
        descend(&member.value, path.key(&member.key), rest, found);
    }
}

/// The steps that make `values` fit, best first, each with its label.
fn steps(
    path: &PropertyPath,
    values: &[&Json],
    wanted: JsonType,
) -> Vec<(&'static str, Operation)> {
    let segments: String = path
        .iter()
        .map(|segment| {
            segment
                .key()
                .map_or("[*]".to_owned(), |key| format!(".{key}"))
        })
        .collect();
    let path = || format!("$.outputs{segments}");
    let is_scalar = |value: &Json| {
        matches!(
            value.json_type(),
            JsonType::String | JsonType::Number | JsonType::Boolean
        )
    };
    let spells = |value: &Json| {
        value.as_str().is_some_and(|text| {
            text.is_empty()
                || Json::parse(text, Scope::default()).is_ok_and(|it| it.json_type() == wanted)
        })
    };
    let unwraps = |value: &Json| {
        value.as_array().is_some_and(|items| {
            items.len() < 2 && items.iter().all(|item| item.json_type() == wanted)
        })
    };
    let all = |test: &dyn Fn(&Json) -> bool| values.iter().all(|value| test(value));

    let mut steps = Vec::new();
    let convert = (
        "Convert it",
        Operation::Convert {
            path: path(),
            to: wanted,
        },
    );
    match wanted {
        JsonType::Number | JsonType::Boolean if all(&spells) => steps.push(convert),
        JsonType::String if all(&is_scalar) => steps.push(convert),
        JsonType::List if !all(&Json::is_empty) => {
            steps.push(("Put it into a list", Operation::Wrap(path())))
        }
        _ if all(&unwraps) => steps.push(("Take it out of its list", Operation::Unwrap(path()))),
        _ => {}
    }
    if wanted == JsonType::Object {
        steps.extend(keyed(path(), values).map(|step| ("Make a map of the list", step)));
    }
    let mut only: Vec<JsonType> = values.iter().map(|value| value.json_type()).collect();
    only.sort_by_key(|kind| kind.name());
    only.dedup();
    steps.push((
        "If the cloud holds it, remove it, and let a refresh read it again",
        Operation::Remove {
            paths: vec![path()],
            only,
        },
    ));
    steps
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    #[test]
    fn a_stored_type_is_shown_only_by_a_message_about_the_state() {
        let state = [entry("a:b:C", "x", json!({"settings": {"a": 1}}))];
        for (said, expected) in [
            (
                r#"failed to get current raw state: [AttributeName("settings")] string required"#,
                "stored-type shown None",
            ),
            (
                r#"attribute "settings": must be a string"#,
                "stored-type likely None",
            ),
            (
                r#"updating it: 400 Invalid value for attribute "settings": must be a string"#,
                "no-known-cause unknown None",
            ),
            (
                "cannot unmarshal number into Go struct field C.settings of type string",
                "no-known-cause unknown None",
            ),
            (
                r#"failed on property "settings": encMap failed on a: Expected a String ("1")"#,
                "no-known-cause unknown None",
            ),
        ] {
            assert_eq!(explained_error(&state, said), [expected]);
        }
    }
}
