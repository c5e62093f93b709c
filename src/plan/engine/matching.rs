//! Which resources a rule's `match` and `targets` choose.

use crate::state::urn::provided_package;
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
    let targets =
        resolve_targets(workspace, &rule.targets).map_err(|error| error.at(&recipe.name))?;
    let limits: Vec<&Serials> = scope
        .map(|scope| &scope.serials)
        .into_iter()
        .chain(&targets)
        .collect();
    let within = |resource: &Resource| limits.iter().all(|limit| limit.contains(&resource.serial));
    let state = workspace.state();
    let candidates = match limits.iter().min_by_key(|limit| limit.len()) {
        Some(fewest) => by_header(
            state,
            &rule.matcher,
            workspace
                .positions(fewest)
                .into_iter()
                .filter_map(|at| state.at(at))
                .filter(|it| within(it)),
        ),
        None => by_header(state, &rule.matcher, state.with_pending()),
    };
    let chosen = narrow(workspace, &rule.matcher, candidates)?;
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
                "The fault is fixed in provider version {fixed_in}, and this stack has {version}. \
                 The recipe ran because it was named; it is probably not the cure."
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
    let state = workspace.state();
    let candidates = by_header(
        state,
        matcher,
        state.with_pending().filter(|resource| within(resource)),
    );
    narrow(workspace, matcher, candidates)
}

fn resolve_targets(workspace: &Workspace, targets: &[String]) -> Result<Option<Serials>> {
    let state = workspace.state();
    let mut serials = Serials::new();
    for target in targets {
        let Some(found) = workspace.index().by_target(state, target) else {
            return Selection::of_targets(targets.to_vec()).resolve(state);
        };
        serials.extend(found.iter().map(|resource| resource.serial));
    }
    Ok((!targets.is_empty()).then_some(serials))
}

/// Those of `found` that also meet the parts of `matcher` which need more than a header.
fn narrow(
    workspace: &mut Workspace,
    matcher: &Matcher,
    mut found: Vec<Resource>,
) -> Result<Vec<Resource>> {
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
    if matcher.newest_provider {
        keep_newest(workspace, &mut found);
    }
    workspace.current().matched |= !found.is_empty();
    if let Some(condition) = &matcher.condition {
        found.retain(|resource| !rules_out(matcher, resource));
        for resource in std::mem::take(&mut found) {
            let mut tree = resource.open(&workspace.state().keys)?;
            let holds = workspace
                .budget
                .meter(resource.text.len(), || Ok(condition.holds(&mut tree)));
            let holds = holds.map_err(|error| error.at(resource.urn.label()))?;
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

/// Whether the resource's text alone shows that the matcher's filter does not hold. A secret may hide a key.
pub fn rules_out(matcher: &Matcher, resource: &Resource) -> bool {
    let is_readable = !resource.needs_inspection && !resource.too_deep;
    is_readable
        && matcher
            .condition
            .as_ref()
            .is_some_and(|it| it.rules_out(&resource.text))
}

/// Leaves out the resources that stay behind on an older major version of their provider.
fn keep_newest(workspace: &mut Workspace, found: &mut Vec<Resource>) {
    let versions = Versions::of(workspace.state());
    let mut newest: HashMap<String, u64> = HashMap::new();
    for provider in &workspace.state().resources {
        if let Some((package, version)) =
            provided_package(&provider.type_token).zip(versions.get(provider))
        {
            let major = newest.entry(package.to_owned()).or_default();
            *major = version.major.max(*major);
        }
    }
    let before = found.len();
    found.retain(|resource| {
        versions
            .get(resource)
            .zip(newest.get(resource.provider_package()))
            .is_none_or(|(own, newest)| own.major >= *newest)
    });
    if found.len() < before {
        workspace.note("Resources on an older version of their provider were left alone.");
    }
}

/// What can be told of a match without opening a resource.
fn by_header<'s>(
    state: &State,
    matcher: &Matcher,
    resources: impl Iterator<Item = &'s Resource>,
) -> Vec<Resource> {
    let mut found = Vec::new();
    if let Some(range) = &matcher.cli_version
        && !parse_version(state.skeleton.cli_version())
            .is_some_and(|version| range.admits(&version))
    {
        return found;
    }
    let mut admitted_types: HashMap<&str, bool> = HashMap::new();
    for resource in resources {
        let token = resource.type_token.as_str();
        let has_type = *admitted_types
            .entry(token)
            .or_insert_with(|| matcher.admits_type(token));
        if has_type && matcher.admits_identity(resource) {
            found.push(resource.clone());
        }
    }
    found
}
