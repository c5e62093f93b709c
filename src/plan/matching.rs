//! Which resources a rule's `match` and `targets` choose.

use std::collections::HashMap;

use semver::Version;

use super::engine::{Chosen, Engine};
use crate::error::Result;
use crate::recipe::Recipe;
use crate::recipe::rule::{Matcher, Rule};
use crate::state::State;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::select::Selection;
use crate::state::urn::{Urn, parse_version, version_in_name};

/// The version of each resource's provider, where the state records it.
pub struct Versions(HashMap<Urn, HashMap<String, Version>>);

impl Versions {
    pub fn of(state: &State) -> Self {
        let mut versions: HashMap<Urn, HashMap<String, Version>> = HashMap::new();
        for provider in state
            .resources
            .iter()
            .filter(|resource| resource.is_provider())
        {
            versions.entry(provider.urn.clone()).or_default().extend(
                provider
                    .own_version(&state.keys)
                    .map(|version| (provider.id.clone(), version)),
            );
        }
        Self(versions)
    }

    /// For a provider, its own version.
    pub fn get(&self, resource: &Resource) -> Option<Version> {
        let (urn, id) = match resource.link(Link::Provider) {
            Some(provider) if !resource.is_provider() => (&provider.urn, provider.id.as_deref()?),
            _ => (&resource.urn, resource.id.as_str()),
        };
        self.provider(urn, id)
    }

    pub fn provider(&self, urn: &Urn, id: &str) -> Option<Version> {
        self.0
            .get(urn)
            .and_then(|by_id| by_id.get(id))
            .cloned()
            .or_else(|| version_in_name(urn.name()))
    }
}

pub fn choose(
    engine: &mut Engine,
    recipe: &Recipe,
    rule: &Rule,
    scope: Option<&Chosen>,
) -> Result<Chosen> {
    let targets = Selection {
        targets: rule.targets.clone(),
        ..Selection::default()
    }
    .resolve(&engine.state);
    let targets = targets.map_err(|error| error.at(&recipe.name))?;
    let within = |resource: &Resource| {
        [scope.map(|scope| &scope.serials), targets.as_ref()]
            .iter()
            .flatten()
            .all(|set| set.contains(&resource.serial))
    };
    let chosen = matches(engine, &rule.matcher, within)?;
    if let Some(fixed_in) = recipe
        .about
        .fixed_in
        .as_ref()
        .filter(|_| !chosen.is_empty())
    {
        let versions = Versions::of(&engine.state);
        if let Some(version) = chosen
            .iter()
            .filter_map(|resource| versions.get(resource))
            .find(|version| version >= fixed_in)
        {
            engine.warn(format!(
                "The fault is fixed in provider version {fixed_in}, and this stack has {version}. The recipe ran because it was named; it is probably not the cure."
            ));
        }
    }
    Ok(Chosen {
        serials: chosen.iter().map(|resource| resource.serial).collect(),
        narrowed: scope.is_some_and(|scope| scope.narrowed)
            || targets.is_some()
            || !rule.matcher.is_open(),
    })
}

/// The resources, pending ones too, that are `within` reach and meet `matcher`.
pub fn matches(
    engine: &mut Engine,
    matcher: &Matcher,
    within: impl Fn(&Resource) -> bool,
) -> Result<Vec<Resource>> {
    let state = &engine.state;
    if let Some(range) = &matcher.cli_version
        && !parse_version(state.shell.cli_version()).is_some_and(|version| range.admits(&version))
    {
        return Ok(Vec::new());
    }
    let mut by_type: HashMap<&str, bool> = HashMap::new();
    let of_type = state.with_pending().filter(|resource| {
        *by_type
            .entry(&resource.token)
            .or_insert_with(|| matcher.admits_type(&resource.token))
    });
    let mut found: Vec<Resource> = of_type
        .filter(|resource| within(resource) && matcher.admits_identity(resource))
        .cloned()
        .collect();
    let versions = matcher
        .provider_version
        .as_ref()
        .filter(|_| !found.is_empty())
        .map(|range| (range, Versions::of(state)));
    if let Some((range, versions)) = &versions {
        let before = found.len();
        found.retain(|resource| {
            versions
                .get(resource)
                .is_none_or(|version| range.admits(&version))
        });
        if found.len() < before {
            engine.note(format!(
                "Resources whose provider version is not {} were left alone.",
                range.0
            ));
        }
    }
    engine.current().matched |= !found.is_empty();
    if let Some(condition) = &matcher.condition {
        let mut kept = Vec::new();
        for resource in found {
            let mut tree = resource.open(&engine.state.keys)?;
            let holds = condition.holds(&mut tree);
            engine.count_closed(&resource, &tree.stayed_closed())?;
            kept.extend(holds.then_some(resource));
        }
        found = kept;
    }
    if let Some((range, versions)) = &versions
        && found
            .iter()
            .any(|resource| versions.get(resource).is_none())
    {
        engine.warn(format!(
            "The state does not record the provider's version, so the guard {} was not checked.",
            range.0
        ));
    }
    Ok(found)
}
