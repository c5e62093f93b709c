//! Findings about providers that import does not look at.

use super::codes::{BAD_PROVIDER_VERSION, NO_PROVIDER, WRONG_PROVIDER};
use super::finding::{Cure, Finding, Findings};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::path::PropertyPath;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{Urn, package, parse_version, provided_package};

pub fn check(state: &State, graph: &Graph<'_>, found: &mut Findings) {
    let providers: Vec<usize> = (0..graph.resources.len())
        .filter(|at| graph.resources[*at].is_provider())
        .collect();
    for provider in providers.iter().map(|at| &graph.resources[*at]) {
        let path = PropertyPath::of(&["inputs", "version"]);
        let Ok(tree) = provider.open(&state.keys.without_deriving()) else {
            continue;
        };
        if let Some(version) = tree
            .at(&path)
            .filter(|version| version.as_secret().is_none())
            && version.as_str().and_then(parse_version).is_none()
        {
            let shown = version.as_str().unwrap_or(version.type_name());
            let cure = Cure::recipe("set-provider-version").on(&provider.urn).with(
                "package",
                provided_package(&provider.token).unwrap_or_default(),
            );
            found.push(
                Finding::new(
                    &BAD_PROVIDER_VERSION,
                    &format!("`{shown}` is not a version."),
                )
                .on(provider, &path)
                .cured_by([cure]),
            );
        }
    }
    // Where `type` and the URN disagree, that is the finding, and the package is anyone's guess.
    let managed = |resource: &&Resource| {
        resource.custom
            && !resource.borrows_provider
            && package(&resource.token) != "pulumi"
            && resource.token == resource.urn.token()
    };
    for resource in graph.resources.iter().filter(managed) {
        let own = package(&resource.token);
        let (code, fact) = match resource
            .link(Link::Provider)
            .map(|provider| provided_package(provider.urn.token()))
        {
            // Version 1 has no providers.
            None if state.version > 1 => (
                &NO_PROVIDER,
                format!("This `{own}` resource names no provider."),
            ),
            Some(Some(other)) if other != own => (
                &WRONG_PROVIDER,
                format!("This `{own}` resource names a `{other}` provider."),
            ),
            _ => continue,
        };
        let cures = repointing(graph, &providers, resource, Some(&resource.urn));
        found.merge(
            &fact,
            Finding::new(code, &fact)
                .on(resource, "provider")
                .cured_by(cures),
        );
    }
}

/// One cure for each live provider of `resource`'s package, among the positions `providers`.
pub fn repointing(
    graph: &Graph<'_>,
    providers: &[usize],
    resource: &Resource,
    target: Option<&Urn>,
) -> Vec<Cure> {
    let cure = || {
        target
            .into_iter()
            .fold(Cure::recipe("repoint-provider"), Cure::on)
    };
    let fits = |provider: &&Resource| {
        !provider.delete && provided_package(&provider.token) == Some(package(&resource.token))
    };
    let to = |provider: &Resource| {
        cure()
            .with("to", provider.urn.as_str())
            .labelled(format!("Use the provider {}", provider.urn.name()))
    };
    let cures: Vec<Cure> = providers
        .iter()
        .map(|at| &graph.resources[*at])
        .filter(fits)
        .take(8)
        .map(to)
        .collect();
    if cures.is_empty() {
        vec![cure()]
    } else {
        cures
    }
}
