//! Which recipes a state itself calls for.

use crate::check::codes::RECIPE_APPLIES;
use crate::check::cure::Cure;
use crate::check::verdict::{RecipeNotes, Verdict};
use crate::command::ShellCommand;
use crate::grouping::grouped;
use crate::plan::engine::chosen::Serials;
use crate::plan::engine::matching::{Versions, rules_out};
use crate::plan::engine::probe::{self, Grounds};
use crate::prose::{Prose, prose};
use crate::recipe::Recipe;
use crate::recipe::about::Evidence;
use crate::recipe::matcher::Matcher;
use crate::state::State;
use crate::state::resource::Resource;
use crate::words::{count, non_empty};

/// One note for each recipe that may be offered from the state alone and would change it.
pub fn suggestions(state: &State, recipes: &[Recipe]) -> Vec<Verdict> {
    let versions = Versions::of(state);
    // A recipe's globs are tried on each type once, and not on each resource.
    let types = grouped(&state.resources, |&resource| resource.type_token.as_str());
    let candidates = |recipe: &Recipe| -> Serials {
        let admits = |of_type: &&Vec<&Resource>| {
            let mut rules = recipe.rules.iter();
            rules.any(|rule| rule.matcher.admits_type(&of_type[0].type_token))
        };
        let is_affected = |resource: &Resource| {
            recipe.about.fixed_in.is_none() || !is_fixed(recipe, versions.get(resource).as_ref())
        };
        let resources = types.iter().filter(admits).flatten();
        resources
            .filter(|resource| may_match(recipe, resource) && is_affected(resource))
            .map(|resource| resource.serial)
            .collect()
    };
    recipes
        .iter()
        .filter_map(|recipe| {
            suggestion(
                state,
                recipe,
                recipe.about.suggest.as_ref()?,
                &candidates(recipe),
            )
        })
        .collect()
}

/// All that can be told without opening the resource.
fn may_match(recipe: &Recipe, resource: &Resource) -> bool {
    recipe
        .rules
        .iter()
        .any(|rule| !rules_out(&rule.matcher, resource))
        && is_for(recipe, resource)
}

fn suggestion(
    state: &State,
    recipe: &Recipe,
    narrower: &Matcher,
    candidates: &Serials,
) -> Option<Verdict> {
    if candidates.is_empty() {
        return None;
    }
    let is_candidate = |resource: &Resource| candidates.contains(&resource.serial);
    let scope = probe::matching(state, recipe, narrower, is_candidate);
    let probed = probe::probe(state, recipe, &scope, Grounds::StateOnly);
    let affected: Vec<&Resource> = state
        .resources
        .iter()
        .filter(|resource| probed.contains(&resource.serial))
        .collect();
    let fact = format!(
        "{} ({}).",
        recipe.summary(),
        count(affected.len(), "resource")
    );
    let mut cure = Cure::recipe(&recipe.name);
    cure.targets
        .extend(affected.iter().map(|resource| resource.urn.clone()));
    let verdict = Verdict::new(&RECIPE_APPLIES, &fact)
        .on(affected.first()?, "")
        .also_about(&cure.targets);
    Some(offer(verdict, recipe, cure))
}

/// Whether one of the recipe's rules is for this resource's type and identity.
pub fn is_for(recipe: &Recipe, resource: &Resource) -> bool {
    !resource.too_deep
        && recipe.rules.iter().any(|rule| {
            rule.matcher.admits_type(&resource.type_token) && rule.matcher.admits_identity(resource)
        })
}

/// Whether a provider of this version no longer has the recipe's fault.
pub fn is_fixed(recipe: &Recipe, version: Option<&semver::Version>) -> bool {
    recipe
        .about
        .fixed_in
        .as_ref()
        .zip(version)
        .is_some_and(|(fixed_in, version)| version >= fixed_in)
}

/// `finding` with `recipe` as its cure, and that recipe's risk and lasting fix. Advice cures nothing.
pub fn offer(verdict: Verdict, recipe: &Recipe, cure: Cure) -> Verdict {
    let mut verdict = verdict.cured_by([cure]);
    verdict.recipe_notes = RecipeNotes {
        risk: non_empty(&recipe.about.risk).map(Prose::template),
        advice: non_empty(&recipe.about.advice).map(Prose::template),
        evidence: recipe.about.evidence.map(Evidence::name),
    };
    if recipe.about.is_advice() {
        verdict.cures.clear();
        let show = ShellCommand::stackmend("recipes")
            .arg("show")
            .arg(&recipe.name);
        verdict.hint = prose!("Do not edit the state. {} explains.", show);
    }
    verdict
}
