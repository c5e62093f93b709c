//! A recipe's own test cases: each builds a small stack, runs the recipe on it twice, and compares.
//!
//! `stack` makes the state from a case's `before`, and `expected` holds the result to its `after`.

mod expected;
mod stack;

use self::expected::mismatches;
use self::stack::CaseStack;
use crate::error::Result;
use crate::json::Json;
use crate::plan::engine::planned::{Options, Plan, plan};
use crate::recipe::Recipe;
use crate::recipe::params::{ParamValue, Values};
use crate::recipe::yaml::Node;
use crate::state::State;
use crate::state::resource::Resource;

pub struct CaseResult {
    pub name: String,
    /// Whether the recipe changed the case, or as advice matched it.
    pub acted: bool,
    /// What went wrong, line by line; nothing if the case passed.
    pub failure: Vec<String>,
}

pub fn run(recipe: &Recipe) -> Vec<CaseResult> {
    let mut results = Vec::new();
    for case in recipe.node.items_at("tests") {
        let mut result = CaseResult {
            name: case.text_at("name").unwrap_or_default(),
            acted: false,
            failure: Vec::new(),
        };
        if let Err(error) = judge(recipe, case, &mut result) {
            result.failure = error.to_string().lines().map(str::to_owned).collect();
        }
        results.push(result);
    }
    for (at, error) in recipe.about.errors.iter().enumerate() {
        let failure = match error.validate() {
            Err(invalid) => vec![invalid.to_string()],
            Ok(()) if error.params_from(&error.sample()).is_none() => {
                vec!["the pattern does not match it".to_owned()]
            }
            Ok(()) => Vec::new(),
        };
        results.push(CaseResult {
            name: format!("the sample of error {}", at + 1),
            acted: true,
            failure,
        });
    }
    results
}

fn judge(recipe: &Recipe, case: &Node, result: &mut CaseResult) -> Result<()> {
    let values = values(case)?;
    let stack = CaseStack::build(case)?;
    let options = options(recipe, case, &stack)?;
    let run = |state: &State| -> Result<Plan> {
        let planned = plan(state, &[recipe.bind(&values)?], &options)?;
        let messages = planned.findings().map(|finding| finding.message.clone());
        planned
            .verdict
            .allow(false)
            .map_err(|error| error.with_details(messages))?;
        Ok(planned)
    };
    let first_run = run(&stack.state);
    let expected_error = case.text_at("error")?;
    if !expected_error.is_empty() {
        match first_run {
            Err(error) if error.to_string().contains(&expected_error) => {}
            Err(error) => return Err(error.at("another error than expected")),
            Ok(_) => result.failure.push(format!(
                "expected an error with `{expected_error}`, and there was none"
            )),
        }
        return Ok(());
    }
    let planned = first_run?;
    result.failure = mismatches(case, &stack, &planned.after)?;
    match run(&planned.after) {
        Ok(again) => {
            if let Some(change) = again.changes.into_iter().next() {
                let place = change.path.or(change.urn).unwrap_or_default();
                result
                    .failure
                    .push(format!("a second run changes {place} again"));
            }
        }
        // The first run may have deleted or renamed what the recipe is for.
        Err(error) if error.is_unmatched() => {}
        Err(error) => result
            .failure
            .push(format!("a second run fails: {}", error.message())),
    }
    let has_advised = recipe.about.is_advice() && planned.runs.iter().any(|run| run.matched);
    result.acted = has_advised || !planned.changes.is_empty();
    Ok(())
}

/// Each resource of the case before one run, and after it if it is still there.
pub fn outcome(recipe: &Recipe, case: &Node) -> Result<Vec<(Json, Option<Json>)>> {
    let stack = CaseStack::build(case)?;
    let after = plan(
        &stack.state,
        &[recipe.bind(&values(case)?)?],
        &options(recipe, case, &stack)?,
    )?
    .after;
    let both = |old: &Resource| {
        let new = after.resources.iter().find(|new| new.serial == old.serial);
        Ok((
            old.open(&stack.state.keys)?,
            new.map(|new| new.open(&after.keys)).transpose()?,
        ))
    };
    stack.own_resources().iter().map(both).collect()
}

fn values(case: &Node) -> Result<Values> {
    let mut values = Values::new();
    for (name, value) in case.pairs_at("set")? {
        values.insert(name.text()?.to_owned(), ParamValue::public(value.text()?));
    }
    Ok(values)
}

fn options(recipe: &Recipe, case: &Node, stack: &CaseStack) -> Result<Options> {
    let mut targets = case.texts_at("target")?;
    if targets.is_empty() && recipe.about.needs_target {
        targets.extend(
            stack
                .own_resources()
                .iter()
                .map(|resource| resource.urn.as_str()),
        );
    }
    let mut options = Options {
        show_secrets: true,
        ..Options::default()
    };
    options.selection.targets = targets.into_iter().map(str::to_owned).collect();
    Ok(options)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::about::Safety;
    use crate::recipe::embedded::EMBEDDED;

    /// Running a case also checks its result, and that a second run changes nothing.
    #[test]
    fn every_built_in_keeps_the_same_laws() {
        assert!(EMBEDDED.len() >= 25);
        for embedded in EMBEDDED {
            let recipe = embedded.load().unwrap();
            let name = embedded.name;
            let about = &recipe.about;
            let outcomes = run(&recipe);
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
            for case in outcomes.iter() {
                assert!(
                    case.failure.is_empty(),
                    "{name}: {}: {:#?}",
                    case.name,
                    case.failure
                );
            }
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
        for name in crate::check::codes::ALL
            .iter()
            .filter_map(|code| code.recipe)
        {
            drop(Recipe::builtin(name).unwrap());
        }
    }
}
