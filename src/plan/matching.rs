//! Which resources a rule's `match` and `targets` choose.

use std::collections::HashMap;

use semver::Version;

use super::chosen::{Chosen, Serials};
use super::workspace::Workspace;
use crate::error::Result;
use crate::recipe::matcher::Matcher;
use crate::recipe::{Recipe, Rule};
use crate::state::State;
use crate::state::graph::references::Link;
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
    workspace: &mut Workspace,
    recipe: &Recipe,
    rule: &Rule,
    scope: Option<&Chosen>,
) -> Result<Chosen> {
    let targets = Selection::of_targets(rule.targets.clone()).resolve(workspace.state());
    let targets = targets.map_err(|error| error.at(&recipe.name))?;
    let within = |resource: &Resource| {
        [scope.map(|scope| &scope.serials), targets.as_ref()]
            .iter()
            .flatten()
            .all(|set| set.contains(&resource.serial))
    };
    let chosen = matches(workspace, &rule.matcher, within)?;
    if !chosen.is_empty()
        && let Some(fixed_in) = &recipe.about.fixed_in
    {
        let versions = Versions::of(workspace.state());
        if let Some(version) = chosen
            .iter()
            .filter_map(|resource| versions.get(resource))
            .find(|version| version >= fixed_in)
        {
            workspace.warn(format!(
                "The fault is fixed in provider version {fixed_in}, and this stack has {version}. The recipe ran because it was named; it is probably not the cure."
            ));
        }
    }
    Ok(Chosen {
        serials: chosen.iter().map(|resource| resource.serial).collect(),
        narrowed: scope.is_some_and(|scope| scope.narrowed)
            || targets.is_some()
            || !rule.matcher.is_open(),
        by_id: scope.is_some_and(|scope| scope.by_id),
    })
}

/// The resources, pending ones too, that are `within` reach and meet `matcher`.
pub fn matches(
    workspace: &mut Workspace,
    matcher: &Matcher,
    within: impl Fn(&Resource) -> bool,
) -> Result<Vec<Resource>> {
    let mut found = by_header(workspace.state(), matcher, within);
    let mut unversioned = Serials::new();
    if !found.is_empty()
        && let Some(range) = &matcher.provider_version
    {
        let versions = Versions::of(workspace.state());
        let before = found.len();
        found.retain(|resource| match versions.get(resource) {
            Some(version) => range.admits(&version),
            None => {
                unversioned.insert(resource.serial);
                true
            }
        });
        if found.len() < before {
            workspace.note(format!(
                "Resources whose provider version is not {} were left alone.",
                range.0
            ));
        }
    }
    workspace.current().matched |= !found.is_empty();
    if let Some(condition) = &matcher.condition {
        for resource in std::mem::take(&mut found) {
            let mut tree = resource.open(&workspace.state().keys)?;
            let holds = condition.holds(&mut tree);
            workspace.count_closed(&resource, &tree.stayed_closed());
            if holds {
                found.push(resource);
            }
        }
    }
    if let Some(range) = &matcher.provider_version
        && found
            .iter()
            .any(|resource| unversioned.contains(&resource.serial))
    {
        workspace.warn(format!(
            "The state does not record the provider's version, so the guard {} was not checked.",
            range.0
        ));
    }
    Ok(found)
}

/// What can be told of a match without opening a resource.
fn by_header(
    state: &State,
    matcher: &Matcher,
    within: impl Fn(&Resource) -> bool,
) -> Vec<Resource> {
    let mut found = Vec::new();
    if let Some(range) = &matcher.cli_version
        && !parse_version(state.skeleton.cli_version())
            .is_some_and(|version| range.admits(&version))
    {
        return found;
    }
    let mut admitted_types: HashMap<&str, bool> = HashMap::new();
    for resource in state.with_pending() {
        let token = resource.type_token.as_str();
        let has_type = *admitted_types
            .entry(token)
            .or_insert_with(|| matcher.admits_type(token));
        if has_type && within(resource) && matcher.admits_identity(resource) {
            found.push(resource.clone());
        }
    }
    found
}
