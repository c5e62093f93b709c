//! The recipes whose own patterns match an error.

use std::collections::HashMap;

use super::directory::Directory;
use super::failure::Failure;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::diagnose::suggest::{is_for, offer};
use crate::plan::engine::chosen::Serials;
use crate::plan::engine::probe::{self, Grounds};
use crate::recipe::error_pattern::{ErrorPattern, Reach};
use crate::recipe::params::{ParamValue, Values};
use crate::recipe::step::Step;
use crate::recipe::{Recipe, catalog};
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{package, provided_package};

pub struct Recipes<'a> {
    pub recipes: &'a [Recipe],
    pub state: Option<&'a State>,
    pub directory: &'a Directory<'a>,
    /// Where each recipe acts in the whole state, by its name and parameters.
    pub probed: HashMap<String, Serials>,
}

impl Recipes<'_> {
    /// The first recipe that explains `failure` names the finding, and each one is a cure.
    pub fn explain(&mut self, failure: &Failure<'_>) -> Option<Finding> {
        let mut found: Vec<(&Recipe, Cure)> = Vec::new();
        for recipe in self.recipes {
            found.extend(
                recipe
                    .about
                    .errors
                    .iter()
                    .find_map(|error| self.cure(recipe, error, failure))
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
        let mut finding = offer(Finding::new(&codes::KNOWN_ERROR, cause), first, cure);
        finding.cures.extend(
            found
                .into_iter()
                .skip(1)
                .filter(|(recipe, _)| !recipe.about.is_advice())
                .map(|(_, cure)| cure),
        );
        if self.state.is_none() {
            finding.cures.retain(|cure| !cure.targets.is_empty());
        }
        Some(finding)
    }

    /// The advice of a recipe that knows the message, where the state has nothing for it to change.
    pub fn without_cure(&self, failure: &Failure<'_>) -> Option<Finding> {
        let knows = |recipe: &&Recipe| {
            recipe.about.errors.iter().any(|error| {
                error.reach == Reach::All
                    && self.is_for_provider(error, failure)
                    && params_from(recipe, error, failure).is_some()
            })
        };
        // Of a resource that the state has, the recipe's silence shows that this is another fault.
        let is_beyond_state = failure.is_of_new_resource() && self.state.is_some();
        let recipe = self
            .recipes
            .iter()
            .filter(|it| is_beyond_state && !it.about.advice.is_empty())
            .find(knows)?;
        let fact = format!(
            "`{}` knows this message. The resource is not in the state, so the fault is in the \
             program or its configuration.",
            recipe.name
        );
        Some(Finding::new(&codes::KNOWN_ERROR, &fact).hinted(recipe.about.advice.trim()))
    }

    fn cure(
        &mut self,
        recipe: &Recipe,
        error: &ErrorPattern,
        failure: &Failure<'_>,
    ) -> Option<Cure> {
        if !self.is_for_provider(error, failure) {
            return None;
        }
        let params = params_from(recipe, error, failure)?;
        let mut cure = Cure {
            params,
            ..Cure::recipe(&recipe.name)
        }
        .labelled(format!("{}: {}", recipe.name, recipe.summary()));
        let Some(state) = self.state else {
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

        let directory = self.directory;
        let acts = self.probe(state, recipe, error, &cure.params);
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
                    error
                        .is_for(provided_package(&it.type_token).unwrap_or(package(&it.type_token)))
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
    fn is_for_provider(&self, error: &ErrorPattern, failure: &Failure<'_>) -> bool {
        if let Some(package) = &failure.package {
            return error.is_for(package);
        }
        let mut packages = self.directory.packages.iter();
        self.state.is_none() || error.is_for("") || packages.any(|package| error.is_for(package))
    }

    fn probe(
        &mut self,
        state: &State,
        recipe: &Recipe,
        error: &ErrorPattern,
        params: &[(String, String)],
    ) -> &Serials {
        self.probed
            .entry(format!("{} {} {params:?}", recipe.name, error.sample()))
            .or_insert_with(|| {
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
            })
    }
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
