//! Findings about providers that import does not look at.

use crate::check::codes::{BAD_PROVIDER_VERSION, NO_PROVIDER, WRONG_PROVIDER};
use crate::check::cure::Cure;
use crate::check::verdict::{Verdict, Verdicts};
use crate::json::path::PropertyPath;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{package, parse_version, provided_package};

pub fn check(state: &State, graph: &Graph<'_>, found: &mut Verdicts) {
    let providers = graph.providers();
    for provider in &providers {
        found.extend(bad_version(state, provider));
    }
    // Where `type` and the URN disagree, that is the finding, and the package is anyone's guess.
    let managed = |resource: &&Resource| {
        resource.custom
            && !resource.borrows_provider
            && package(&resource.type_token) != "pulumi"
            && resource.type_token == resource.urn.type_token()
    };
    for resource in graph.resources.iter().filter(managed) {
        let own = package(&resource.type_token);
        let (code, fact) = match resource
            .link(Link::Provider)
            .map(|provider| provided_package(provider.urn.type_token()))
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
        let cures = repointing(
            &providers,
            resource,
            Cure::recipe("repoint-provider").on(&resource.urn),
        );
        found.merge(
            &fact,
            Verdict::new(code, &fact)
                .on(resource, "provider")
                .cured_by(cures),
        );
    }
}

fn bad_version(state: &State, provider: &Resource) -> Option<Verdict> {
    let path = PropertyPath::of(&["inputs", "version"]);
    let tree = provider.open(&state.keys.without_deriving()).ok()?;
    let version = tree.at(&path)?;
    if version.as_secret().is_some() || version.as_str().and_then(parse_version).is_some() {
        return None;
    }
    let fact = format!(
        "`{}` is not a version.",
        version.as_str().unwrap_or(version.type_name())
    );
    let package = provided_package(&provider.type_token).unwrap_or_default();
    let cure = Cure::recipe("set-provider-version")
        .on(&provider.urn)
        .with("package", package);
    Some(
        Verdict::new(&BAD_PROVIDER_VERSION, &fact)
            .on(provider, &path)
            .cured_by([cure]),
    )
}

/// `cure` once for each of `providers` that is live and serves `resource`'s package.
pub fn repointing(providers: &[&Resource], resource: &Resource, cure: Cure) -> Vec<Cure> {
    let own_package = resource.provider_package();
    let fitting = providers.iter().filter(|provider| {
        !provider.delete && provided_package(&provider.type_token) == Some(own_package)
    });
    let mut cures = Vec::new();
    for provider in fitting.take(8) {
        let label = format!("Use the provider {}", provider.urn.name());
        cures.push(
            cure.clone()
                .with("to", provider.urn.as_str())
                .labelled(label),
        );
    }
    if cures.is_empty() { vec![cure] } else { cures }
}
