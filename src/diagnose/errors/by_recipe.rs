//! The recipes whose own patterns match an error.

use std::rc::Rc;

use super::context::{Context, Rule};
use super::failure::Failure;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::Verdict;
use crate::diagnose::suggest::{is_for, offer};
use crate::plan::engine::chosen::Serials;
use crate::plan::engine::probe::{self, Grounds};
use crate::prose::Prose;
use crate::recipe::error_pattern::{ErrorPattern, Reach};
use crate::recipe::params::{ParamValue, Values};
use crate::recipe::step::Step;
use crate::recipe::{Recipe, catalog};
use crate::runs::transcript::Doing;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{package, provided_package};

pub const RULES: &[Rule] = &[explain];
pub const AFTER_THE_WORDS: &[Rule] = &[without_cure];

/// The first recipe that explains `failure` names the finding, and each one is a cure.
pub fn explain(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let mut found: Vec<(&Recipe, Cure)> = Vec::new();
    for recipe in context.case.recipes {
        found.extend(
            recipe
                .about
                .errors
                .iter()
                .find_map(|error| cure(context, recipe, error, failure))
                .map(|cure| (recipe, cure)),
        );
    }
    let (first, cure) = found.first()?.clone();
    let cause = first
        .about
        .description
        .lines()
        .next()
        .unwrap_or(first.summary());
    let mut verdict = offer(Verdict::new(&codes::KNOWN_ERROR, cause), first, cure);
    verdict.cures.extend(
        found
            .into_iter()
            .skip(1)
            .filter(|(recipe, _)| !recipe.about.is_advice())
            .map(|(_, cure)| cure),
    );
    if context.case.state.is_none() {
        verdict.cures.retain(|cure| !cure.targets.is_empty());
    }
    Some(verdict)
}

/// The advice of a recipe that knows the message, where the state has nothing for it to change.
fn without_cure(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let knows = |recipe: &&Recipe| {
        recipe.about.errors.iter().any(|error| {
            error.reach == Reach::All
                && is_for_provider(context, error, failure)
                && params_from(recipe, error, failure).is_some()
        })
    };
    // Of a resource that the state has, the recipe's silence shows that this is another fault.
    let is_beyond_state = failure.is_of_new_resource() && context.case.state.is_some();
    let recipe = context
        .case
        .recipes
        .iter()
        .filter(|it| is_beyond_state && !it.about.advice.is_empty())
        .find(knows)?;
    let fact = format!(
        "`{}` knows this message. The resource is not in the state, so look in the \
             program and its configuration.",
        recipe.name
    );
    Some(
        Verdict::new(&codes::KNOWN_ERROR, &fact)
            .hinted(Prose::template(recipe.about.advice.trim())),
    )
}

fn cure(
    context: &Context<'_>,
    recipe: &Recipe,
    error: &ErrorPattern,
    failure: &Failure<'_>,
) -> Option<Cure> {
    // These run with the program's settings, so an edit of the stored ones would change nothing.
    let is_beyond_edit = error.reach == Reach::Provider
        && matches!(failure.doing, Some(Doing::Create | Doing::Update))
        && catalog::is_builtin(recipe);
    if is_beyond_edit || !is_for_provider(context, error, failure) {
        return None;
    }
    let params = params_from(recipe, error, failure)?;
    let mut cure = Cure {
        params,
        ..Cure::recipe(&recipe.name)
    }
    .labelled(format!("{}: {}", recipe.name, recipe.summary()));
    let Some(state) = context.case.state else {
        cure.targets.extend(
            failure
                .urn
                .clone()
                .filter(|_| error.reach == Reach::Resource),
        );
        return Some(cure);
    };
    let mut steps = recipe.rules.iter().flat_map(|rule| &rule.steps);
    if steps.any(Step::is_stack_wide) {
        return Some(cure);
    }

    let directory = context.directory;
    let acts = probe(context, state, recipe, error, &cure.params);
    if failure.resource.is_some_and(|failing| {
        error.reach == Reach::All && is_for(recipe, failing) && !acts.contains(&failing.serial)
    }) {
        return None;
    }
    let all = directory
        .resources
        .iter()
        .copied()
        .filter(|resource| acts.contains(&resource.serial));
    let mut targets: Vec<&Resource> = match (error.reach, failure.resource) {
        (Reach::All, _) => all.collect(),
        (Reach::Resource, Some(resource)) => vec![resource],
        (Reach::Provider, Some(resource)) if resource.is_provider() => vec![resource],
        (Reach::Provider, Some(resource)) => Vec::from_iter(
            resource
                .link(Link::Provider)
                .and_then(|provider| directory.get(&provider.urn)),
        ),
        // A create uses the program's settings, and none that are stored.
        (_, None) if failure.is_of_new_resource() => return None,
        (_, None) => all
            .filter(|it| {
                error.is_for(provided_package(&it.type_token).unwrap_or(package(&it.type_token)))
            })
            .collect(),
    };
    targets.retain(|resource| acts.contains(&resource.serial));
    let is_guess = error.reach != Reach::All && targets.len() > 1;
    if targets.is_empty() || is_guess {
        return None;
    }
    cure.targets = targets.iter().map(|it| it.urn.clone()).collect();
    Some(cure)
}

/// Where the failure names no provider, any of the state's will do.
fn is_for_provider(context: &Context<'_>, error: &ErrorPattern, failure: &Failure<'_>) -> bool {
    if let Some(package) = &failure.package {
        return error.is_for(package);
    }
    let mut packages = context.directory.packages.iter();
    context.case.state.is_none()
        || error.is_for("")
        || packages.any(|package| error.is_for(package))
}

fn probe(
    context: &Context<'_>,
    state: &State,
    recipe: &Recipe,
    error: &ErrorPattern,
    params: &[(String, String)],
) -> Rc<Serials> {
    let mut probed = context.probed.borrow_mut();
    let key = format!("{} {} {params:?}", recipe.name, error.sample());
    Rc::clone(
        probed
            .entry(key)
            .or_insert_with(|| Rc::new(where_it_acts(state, recipe, error, params))),
    )
}

fn where_it_acts(
    state: &State,
    recipe: &Recipe,
    error: &ErrorPattern,
    params: &[(String, String)],
) -> Serials {
    let mut values: Values = params
        .iter()
        .map(|(name, text)| (name.clone(), ParamValue::public(text)))
        .collect();
    for param in recipe.required_params() {
        values
            .entry(param.name.clone())
            .or_insert_with(|| param.stand_in());
    }
    let Ok(bound) = recipe.bind(&values) else {
        return Serials::new();
    };
    let scope = probe::matching(state, &bound, &error.matcher, |resource| {
        is_for(&bound, resource)
    });
    // A step that forgets may be refused for all together, and be right for one.
    let has_graph_step = bound
        .rules
        .iter()
        .flat_map(|rule| &rule.steps)
        .any(|step| matches!(step, Step::Graph(_)));
    if has_graph_step && recipe.about.needs_target {
        return bound
            .rules
            .iter()
            .flat_map(|rule| {
                probe::matching(state, &bound, &rule.matcher, |it| {
                    scope.contains(&it.serial)
                })
            })
            .collect();
    }
    probe::probe(state, &bound, &scope, Grounds::Symptom)
}

/// A built-in pattern must match without the resource's names too. A team's own may go by them.
fn params_from(
    recipe: &Recipe,
    error: &ErrorPattern,
    failure: &Failure<'_>,
) -> Option<Vec<(String, String)>> {
    let params = error.params_from(&failure.text)?;
    let rests_on_a_name = params.is_empty() && error.params_from(&failure.unnamed).is_none();
    (!rests_on_a_name || !catalog::is_builtin(recipe)).then_some(params)
}
