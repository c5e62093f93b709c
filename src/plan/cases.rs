//! A recipe's own test cases: each builds a small stack, runs the recipe on it twice, and compares.

use std::collections::HashMap;

use super::change::Change;
use super::{Options, Plan, plan};
use crate::error::{Error, Result};
use crate::recipe::params::{Given, Values};
use crate::recipe::yaml::Node;
use crate::recipe::{Recipe, Safety};
use crate::state::State;
use crate::state::json::{Json, Scope, differences};
use crate::state::mask::Mask;
use crate::state::path::PropertyPath;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts, package, provided_package};

/// A well-formed salt, so that a case may hold plaintext secrets. No key is ever derived from it.
const SALT: &str = "v1:AAAAAAAAAAA=:v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==";

pub struct Outcome {
    pub name: String,
    /// Whether the recipe changed the case, or as advice matched it.
    pub acted: bool,
    /// What went wrong, line by line; nothing if the case passed.
    pub failure: Vec<String>,
}

pub fn run(recipe: &Recipe) -> Vec<Outcome> {
    let outcome = |case: &Node| {
        let (acted, failure) = judge(recipe, case).unwrap_or_else(|error| {
            (
                false,
                error.to_string().lines().map(str::to_owned).collect(),
            )
        });
        Outcome {
            name: case.text_at("name").unwrap_or_default(),
            acted,
            failure,
        }
    };
    recipe
        .node
        .get("tests")
        .map_or(&[][..], Node::one_or_many)
        .iter()
        .map(outcome)
        .collect()
}

fn judge(recipe: &Recipe, case: &Node) -> Result<(bool, Vec<String>)> {
    let given = |(name, value): &(Node, Node)| {
        Ok((
            name.text()?.to_owned(),
            Given {
                text: value.text()?.to_owned(),
                secret: false,
            },
        ))
    };
    let values: Values = case
        .get("set")
        .map(Node::pairs)
        .transpose()?
        .unwrap_or_default()
        .iter()
        .map(given)
        .collect::<Result<_>>()?;
    let targets = case
        .get("target")
        .map_or(&[][..], Node::one_or_many)
        .iter()
        .map(Node::text)
        .collect::<Result<Vec<_>>>()?;
    let (state, first) = build(case)?;
    let own = state
        .resources
        .iter()
        .skip(first)
        .map(|resource| resource.urn.as_str());
    let targets = if targets.is_empty() && recipe.about.needs_target {
        own.collect()
    } else {
        targets
    };
    let options = Options {
        show_secrets: true,
        ..targets
            .into_iter()
            .fold(Options::default(), Options::target)
    };
    let run = |state: &State| {
        let planned = plan(state, &[recipe.bind(&values)?], &options)?;
        planned.verdict.allow(false).map_err(|error| {
            error.with_details(planned.findings().map(|finding| finding.message.clone()))
        })?;
        Ok::<Plan, Error>(planned)
    };
    let planned = match (run(&state), case.text_at("error")?) {
        (result, words) if words.is_empty() => result?,
        (Err(error), words) if error.to_string().contains(&words) => {
            return Ok((false, Vec::new()));
        }
        (Err(error), _) => return Err(error.at("another error than expected")),
        (Ok(_), words) => {
            return Ok((
                false,
                vec![format!(
                    "expected an error with `{words}`, and there was none"
                )],
            ));
        }
    };
    let mut failure = compare(case, &planned, first)?;
    // The target may be gone or renamed, which also means that nothing changes.
    if let Some(again) = run(&planned.after)
        .ok()
        .and_then(|again| again.changes.into_iter().next())
    {
        failure.push(format!(
            "a second run changes {} again",
            again.path.or(again.urn).unwrap_or_default()
        ));
    }
    let acted = !planned.changes.is_empty()
        || (recipe.about.safety == Safety::Advice && planned.runs.iter().any(|run| run.matched));
    Ok((acted, failure))
}

/// The stack `dev` of the project `test`, with a root and the providers that the case lacks.
/// Also returns the position of the case's first resource.
fn build(case: &Node) -> Result<(State, usize)> {
    let urn = |token: &str, name: &str| {
        UrnParts {
            stack: "dev",
            project: "test",
            chain: token,
            name,
        }
        .join()
        .to_string()
    };
    let mut made = vec![Json::object([
        ("urn", Urn::root("dev", "test").as_str().into()),
        ("type", ROOT_TYPE.into()),
    ])];
    let (mut given, mut providers) = (Vec::new(), HashMap::new());
    for (at, node) in case.require("before")?.one_or_many().iter().enumerate() {
        let token = node.require("type")?.text()?;
        let mut resource = node.to_plain_json()?;
        let custom = resource
            .get("custom")
            .and_then(Json::as_bool)
            .unwrap_or(true);
        let mut defaults = vec![
            ("urn", urn(token, &format!("r{}", at + 1)).into()),
            ("custom", custom.into()),
        ];
        defaults.extend(custom.then(|| ("id", format!("id-{}", at + 1).into())));
        if custom && provided_package(token).is_none() && resource.get("provider").is_none() {
            let kind = format!("pulumi:providers:{}", package(token));
            let version = Json::object(
                case.get("provider-version")
                    .map(Node::text)
                    .transpose()?
                    .map(|version| ("version", version.into())),
            );
            let reference = providers.entry(kind.clone()).or_insert_with(|| {
                let fields = [
                    ("urn", urn(&kind, "default").into()),
                    ("custom", true.into()),
                    ("id", "p".into()),
                    ("type", kind.as_str().into()),
                ];
                made.push(Json::object(
                    fields.into_iter().chain([("inputs", version)]),
                ));
                format!("{}::p", urn(&kind, "default"))
            });
            defaults.push(("provider", reference.as_str().into()));
        }
        defaults.retain(|(key, _)| resource.get(key).is_none());
        defaults
            .into_iter()
            .for_each(|(key, value): (&str, Json)| resource.insert(key, value));
        given.push(resource);
    }
    let first = made.len();
    let secrets = Json::object([
        ("type", "passphrase".into()),
        ("state", Json::object([("salt", SALT.into())])),
    ]);
    let mut deployment = Json::object([
        ("manifest", Json::object([])),
        ("secrets_providers", secrets),
        ("resources", [made, given].concat().into()),
    ]);
    overlay(&mut deployment, case.get("deployment"))?;
    let export = Json::object([("version", 3_i64.into()), ("deployment", deployment)]).compact();
    Ok((State::from_bytes(export.into_bytes())?, first))
}

/// Puts the fields of `node` over those of `base`; a null takes the field away.
fn overlay(base: &mut Json, node: Option<&Node>) -> Result<()> {
    for (key, value) in node.map(Node::pairs).transpose()?.unwrap_or_default() {
        match value.to_plain_json()? {
            value if value.is_null() => base.remove_all([&PropertyPath::of(&[key.text()?])]),
            value => base.insert(key.text()?, value),
        }
    }
    Ok(())
}

/// `after` has one entry for each resource of `before`, or `deleted`; further entries are new resources.
fn compare(case: &Node, planned: &Plan, first: usize) -> Result<Vec<String>> {
    let (before, after) = (&planned.before, &planned.after);
    let mut failure = Vec::new();
    let mut differ =
        |what: &str, mut expected: Json, changed: Option<&Node>, actual: &Json| -> Result<()> {
            overlay(&mut expected, changed)?;
            let expected = Json::parse(
                expected.write(&before.keys, &Default::default())?,
                Scope::with_keys(&before.keys),
            )
            .unwrap_or_default();
            for difference in differences(&expected, actual) {
                let shown = Change::masked(None, &difference, &Mask::new("", true), |_| true);
                let secrecy = |value: &Option<Json>| {
                    if value
                        .as_ref()
                        .is_some_and(|value| value.as_secret().is_some())
                    {
                        " (secret)"
                    } else {
                        ""
                    }
                };
                failure.push(format!("{what}{}", difference.path));
                failure.push(format!(
                    "- expected {}{}",
                    shown.before().unwrap_or("nothing"),
                    secrecy(&difference.before)
                ));
                failure.push(format!(
                    "+ got      {}{}",
                    shown.after().unwrap_or("nothing"),
                    secrecy(&difference.after)
                ));
            }
            Ok(())
        };
    let entries = case.get("after").map_or(&[][..], Node::one_or_many);
    let olds = &before.resources[first.min(before.resources.len())..];
    let mut news = after
        .resources
        .iter()
        .filter(|new| !before.resources.iter().any(|old| old.serial == new.serial));
    let mut fates = Vec::new();
    for at in 0..olds.len().max(entries.len()) {
        let (old, entry) = (olds.get(at), entries.get(at));
        let actual = old.map_or_else(
            || news.next(),
            |old| after.resources.iter().find(|new| new.serial == old.serial),
        );
        let what = if olds.len() > 1 {
            format!("resource {}: ", at + 1)
        } else {
            String::new()
        };
        match (
            actual,
            entry.is_some_and(|entry| entry.text().is_ok_and(|word| word == "deleted")),
        ) {
            (None, true) => {}
            (Some(actual), false) => {
                let base = old.unwrap_or(actual).open(&before.keys)?;
                differ(&what, base, entry, &actual.open(&after.keys)?)?;
            }
            (None, false) => fates.push(format!("resource {} is not in the result", at + 1)),
            (Some(_), true) => fates.push(format!("resource {} was not deleted", at + 1)),
        }
    }
    let deployment = |state: &State| {
        let text = state
            .shell
            .document
            .field("deployment")
            .map(Json::compact)
            .unwrap_or_default();
        Json::parse(text, Scope::with_keys(&before.keys)).unwrap_or_default()
    };
    differ(
        "deployment.",
        deployment(before),
        case.get("deployment-after"),
        &deployment(after),
    )?;
    fates.extend(news.map(|new| format!("{} is new, and was not expected", new.urn.label())));
    Ok([failure, fates].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::catalog::EMBEDDED;

    /// Running a case also checks its result, and that a second run changes nothing.
    #[test]
    fn every_built_in_keeps_the_same_laws() {
        assert!(EMBEDDED.len() >= 25);
        for embedded in EMBEDDED {
            let (recipe, name) = (embedded.load().unwrap(), embedded.name);
            let (about, outcomes) = (&recipe.about, run(&recipe));
            assert_eq!(recipe.name, name);
            assert_eq!(
                EMBEDDED.iter().filter(|other| other.name == name).count(),
                1,
                "{name}"
            );
            assert!(
                [&about.summary, &about.description, &about.advice]
                    .iter()
                    .all(|text| !text.is_empty()),
                "{name}"
            );
            assert!(!about.references.is_empty(), "{name} has no references");
            assert!(
                about.safety != Safety::Review || !about.risk.is_empty(),
                "{name} states no risk"
            );
            outcomes.iter().for_each(|case| {
                assert!(
                    case.failure.is_empty(),
                    "{name}: {}: {:#?}",
                    case.name,
                    case.failure
                )
            });
            assert!(
                outcomes.iter().any(|case| case.acted),
                "{name} has no case that it repairs"
            );
            assert!(
                outcomes.iter().any(|case| !case.acted),
                "{name} has no near miss"
            );
        }
    }

    #[test]
    fn every_recipe_that_a_finding_names_exists() {
        crate::check::codes::ALL
            .iter()
            .filter_map(|code| code.recipe)
            .for_each(|name| drop(Recipe::builtin(name).unwrap()));
    }
}
