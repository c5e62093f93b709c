//! A stored value that does not fit the provider's schema. The bridge names it by its Terraform path.

use super::failure::{Directory, Failure};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::remedy::Operation;
use crate::check::remedy::Remedy;
use crate::diagnose::transcript::Pattern;
use crate::json::path::PropertyPath;
use crate::json::{Json, JsonType, Scope};
use crate::state::State;
use crate::state::resource::Resource;
use crate::words::at_most;

static NAMES: Pattern =
    Pattern::new(r#"(?:failed on property|AttributeName\(|attribute) ?\\?"([\w-]+)\\?""#);
/// The older form, as in `rule.0.days: a number is required`.
static DOTTED: Pattern = Pattern::new(
    r"\b([a-z][a-z0-9_]*(?:(?:\.|\[)[a-z0-9_]+\]?)*): (?:must be|an? \w+ is required|\w+ required|expected type)",
);
static WANTED: Pattern = Pattern::new(concat!(
    r"(?i)(?:expected (?:an? |type ')?|must be an? )(number|int|float|string|bool|array|list|set|object|map)",
    r"|(number|string|bool|list|set|object|map|tuple)(?: of [a-z ]+?)?(?: is)? required|expected\W{1,2}(\[|\{)",
));

/// One resource with the fault: where, and what stands there.
struct Misfit<'a> {
    resource: &'a Resource,
    path: PropertyPath,
    values: Vec<Json>,
}

pub fn explain(
    failure: &Failure<'_>,
    directory: &Directory<'_>,
    state: Option<&State>,
) -> Option<Finding> {
    let wanted = wanted_type(failure.message)?;
    let names = attribute_names(failure.message)?;
    let Some(state) = state else {
        let fact = format!(
            "The provider wants a {} for `{}`. With the state, the stored value can be looked at.",
            wanted.name(),
            names.join(".")
        );
        return Some(Finding::new(&codes::STORED_TYPE, &fact));
    };
    let is_alike = |resource: &&Resource| {
        failure
            .resource
            .is_none_or(|failing| failing.type_token == resource.type_token)
    };
    let candidates = directory.resources.iter().copied().filter(is_alike);
    let misfits: Vec<Misfit<'_>> = candidates
        .filter_map(|resource| Misfit::find(resource, state, &names, wanted))
        .collect();
    let is_first = |misfit: &&Misfit<'_>| {
        failure
            .resource
            .is_none_or(|failing| failing.serial == misfit.resource.serial)
    };
    let first = misfits
        .iter()
        .find(is_first)
        .filter(|_| !failure.is_of_new_resource())?;
    let found = first.values.first()?.json_type();
    let alike: Vec<&Misfit<'_>> = misfits
        .iter()
        .filter(|it| it.resource.type_token == first.resource.type_token && it.path == first.path)
        .collect();
    if failure.resource.is_none() && alike.len() < misfits.len() {
        return None;
    }

    let place = PropertyPath::of(&["outputs"])
        .join(&first.path)
        .to_string()
        .replace("[0]", "[*]");
    let mut fact = format!(
        "`{place}` is stored as a {}, and the provider wants a {}.",
        found.name(),
        wanted.name()
    );
    if alike.len() > 1 {
        fact += &format!(
            " {} of this type have it: {}.",
            alike.len(),
            at_most(8, alike.iter().map(|it| it.resource.urn.name().to_owned())).join(", ")
        );
    }
    let values: Vec<&Json> = alike.iter().flat_map(|it| &it.values).collect();
    let cure = |(label, step): (&str, Operation)| Cure {
        remedy: Remedy::Steps(vec![step]),
        targets: alike.iter().map(|it| it.resource.urn.clone()).collect(),
        ..Cure::default().labelled(label)
    };
    let finding = Finding::new(&codes::STORED_TYPE, &fact).on(first.resource, &place);
    Some(finding.cured_by(steps(&first.path, &values, wanted).into_iter().map(cure)))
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
        "number" | "int" | "float" => JsonType::Number,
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

/// Pulumi writes a Terraform name in camel case, and a list's in the plural.
fn is_spelling_of(key: &str, name: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let name = name.replace('_', "").to_ascii_lowercase();
    let plural = name.strip_suffix('y').map(|stem| format!("{stem}ies"));
    key.strip_prefix(&name)
        .is_some_and(|rest| matches!(rest, "" | "s" | "es"))
        || plural.is_some_and(|plural| plural == key)
}

impl<'a> Misfit<'a> {
    fn find(
        resource: &'a Resource,
        state: &State,
        names: &[String],
        wanted: JsonType,
    ) -> Option<Self> {
        let tree = resource.open(&state.keys).ok()?;
        let mut found = Vec::new();
        descend(
            tree.get("outputs")?,
            PropertyPath::default(),
            names,
            &mut found,
        );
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
    let mut only: Vec<JsonType> = values.iter().map(|value| value.json_type()).collect();
    only.sort_by_key(|kind| kind.name());
    only.dedup();
    steps.push((
        "Remove it, and let a refresh read it again",
        Operation::Remove {
            paths: vec![path()],
            only,
        },
    ));
    steps
}
