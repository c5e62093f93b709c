//! Which recipes a state itself calls for.

use super::engine::{Chosen, Engine, Serials};
use super::matching::{self, Versions};
use crate::check::codes::RECIPE_APPLIES;
use crate::check::finding::{Cure, Finding};
use crate::recipe::{Recipe, Safety};
use crate::state::State;
use crate::state::resource::Resource;
use crate::words::count;

/// One note for each recipe that may be offered from the state alone and would change it.
pub fn suggestions(state: &State, recipes: &[Recipe]) -> Vec<Finding> {
    let versions = Versions::of(state);
    // One resource of each type tells which recipes need to look at the state at all.
    let tokens: std::collections::HashSet<&str> = state
        .resources
        .iter()
        .map(|resource| resource.token.as_str())
        .collect();
    let concerned = |recipe: &&Recipe| {
        recipe
            .rules
            .iter()
            .any(|rule| tokens.iter().any(|token| rule.matcher.admits_type(token)))
    };
    recipes
        .iter()
        .filter(concerned)
        .filter_map(|recipe| suggestion(state, recipe, &versions))
        .collect()
}

fn suggestion(state: &State, recipe: &Recipe, versions: &Versions) -> Option<Finding> {
    let narrower = recipe.about.suggest.as_ref()?;
    let mut engine = prober(state, recipe);
    let candidate = |resource: &Resource| {
        is_for(recipe, resource) && !is_fixed(recipe, versions.get(resource).as_ref())
    };
    let scope = matching::matches(&mut engine, narrower, candidate).ok()?;
    let probed = probe(
        state,
        recipe,
        &scope.iter().map(|resource| resource.serial).collect(),
        false,
    );
    let affected: Vec<&Resource> = state
        .resources
        .iter()
        .filter(|resource| probed.contains(&resource.serial))
        .collect();
    let fact = format!(
        "{} ({}).",
        summary(recipe),
        count(affected.len(), "resource")
    );
    let cure = affected
        .iter()
        .fold(Cure::recipe(&recipe.name), |cure, resource| {
            cure.on(&resource.urn)
        });
    Some(offer(
        Finding::new(&RECIPE_APPLIES, &fact).on(affected.first()?, ""),
        recipe,
        cure,
    ))
}

/// Whether one of the recipe's rules is for this resource's type and identity.
pub fn is_for(recipe: &Recipe, resource: &Resource) -> bool {
    !resource.too_deep
        && recipe.rules.iter().any(|rule| {
            rule.matcher.admits_type(&resource.token) && rule.matcher.admits_identity(resource)
        })
}

fn prober(state: &State, recipe: &Recipe) -> Engine {
    let mut engine = Engine::new(state.clone());
    engine.probed = Some(Serials::new());
    engine.begin(recipe);
    engine
}

/// Those of `scope` that `recipe` would change, or as advice would match.
pub fn probe(state: &State, recipe: &Recipe, scope: &Serials, has_evidence: bool) -> Serials {
    let mut engine = prober(state, recipe);
    engine.has_evidence = has_evidence;
    let ran = !scope.is_empty()
        && engine
            .run(recipe, Some(&Chosen::named(scope.clone())))
            .is_ok();
    engine
        .probed
        .into_iter()
        .flatten()
        .filter(|serial| ran && scope.contains(serial))
        .collect()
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

pub fn summary(recipe: &Recipe) -> &str {
    if recipe.about.summary.is_empty() {
        &recipe.name
    } else {
        recipe.about.summary.trim_end_matches('.')
    }
}

/// `finding` with `recipe` as its cure, and that recipe's risk and lasting fix. Advice cures nothing.
pub fn offer(finding: Finding, recipe: &Recipe, cure: Cure) -> Finding {
    let some = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let mut finding = finding.cured_by([cure]);
    finding.extra.risk = some(&recipe.about.risk);
    finding.extra.advice = some(&recipe.about.advice);
    if recipe.about.safety == Safety::Advice {
        finding.cures.clear();
        finding.hint = format!(
            "Do not edit the state. `stackmend recipes show {}` explains.",
            crate::words::quoted(&recipe.name)
        );
    }
    finding
}
