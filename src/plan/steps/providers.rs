//! The steps about providers: `use-provider`, `replace-lost-provider` and `provider-version`.

use std::collections::HashMap;

use semver::Version;

use super::forget;
use super::place;
use super::relink::{self, Identity};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::recipe::step::graph::ProviderStep;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::{Resource, Serial};
use crate::state::select;
use crate::state::urn::{
    ProviderRef, Urn, UrnParts, default_provider_name, provided_package, version_in_name,
};

pub fn run(workspace: &mut Workspace, chosen: &Chosen, step: &ProviderStep) -> Result<()> {
    match step {
        ProviderStep::Use(provider) => repoint(workspace, chosen, provider, false),
        ProviderStep::ReplaceLost(provider) => repoint(workspace, chosen, provider, true),
        ProviderStep::SetVersion(version) => set_version(workspace, chosen, version),
    }
}

/// With `only_lost`, resources of other packages are passed over; a chosen provider stands for its
/// users; and with no selection, only resources without a usable provider are taken.
fn repoint(
    workspace: &mut Workspace,
    chosen: &Chosen,
    target: &str,
    only_lost: bool,
) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let graph = Graph::new(&resources);
    let provider = &resources[select::one(&resources, target)?];
    let served = served_package(provider)?;
    let new = ProviderRef {
        urn: provider.urn.clone(),
        id: provider.id.clone(),
    }
    .to_string();
    for (at, resource) in resources
        .iter()
        .enumerate()
        .filter(|(_, resource)| !resource.is_provider())
    {
        let current = graph
            .target(at, Link::Provider)
            .map(|provider| &resources[provider]);
        let is_lost = current.is_none_or(|current| {
            (current.delete && !resource.delete) || current.type_token != provider.type_token
        });
        let wanted = match (only_lost, chosen.narrowed) {
            (true, false) => is_lost,
            (true, true) => {
                chosen.has(resource) || current.is_some_and(|current| chosen.has(current))
            }
            (false, _) => chosen.has(resource),
        };
        if !wanted || !(resource.custom || resource.link(Link::Provider).is_some()) {
            continue;
        }
        if resource.provider_package() == served {
            workspace.edit(at, |tree| {
                place::put(tree, &PropertyPath::of(&["provider"]), new.as_str().into())
            })?;
        } else if !only_lost || (chosen.narrowed && chosen.has(resource)) {
            return Err(Error::refused(format!(
                "{} cannot use a `{served}` provider",
                resource.urn.label()
            ))
            .hint("Choose a provider of its own package, or narrow the selection."));
        }
    }
    if workspace.has_changed() {
        relink::restore_order(workspace);
        let name = provider.urn.name();
        let in_program = if provider.urn.is_default_provider() {
            format!(
                "These resources must have no `provider` option in the program, and the SDK \
                 version of `{name}`"
            )
        } else {
            format!("The program must give these resources the provider `{name}` too")
        };
        workspace.note(format!("{in_program}, or the next `up` may replace them."));
    }
    Ok(())
}

fn served_package(provider: &Resource) -> Result<&str> {
    match provided_package(&provider.type_token) {
        Some(package) if !provider.delete => Ok(package),
        _ => Err(
            Error::refused(format!("{} is not a live provider", provider.urn.label()))
                .hint("`stackmend list STATE --type 'pulumi:providers:*'` shows the providers."),
        ),
    }
}

fn set_version(workspace: &mut Workspace, chosen: &Chosen, version: &Version) -> Result<()> {
    let resources = workspace.state().resources.clone();
    let providers: Vec<usize> = chosen
        .positions(&resources)
        .into_iter()
        .filter(|at| resources[*at].is_provider())
        .collect();
    if providers.is_empty() && !chosen.serials.is_empty() {
        return Err(
            Error::refused("`provider-version` acts on providers, and none is selected")
                .hint("Select one with `--type pulumi:providers:PACKAGE`."),
        );
    }
    let mut urns = HashMap::new();
    for at in providers {
        let provider = &resources[at];
        let old = resources[at].own_version(&workspace.state().keys);
        workspace.edit(at, |tree| write_version(tree, old.as_ref(), version))?;
        urns.extend(default_urn(provider, old.as_ref(), version).map(|urn| (provider.serial, urn)));
    }
    merge_twins(workspace, &urns)?;
    let all = workspace.state().all_resources();
    let identities: Vec<Option<Identity>> = all
        .iter()
        .map(|resource| urns.get(&resource.serial).cloned().map(Identity::with_urn))
        .collect();
    if identities.iter().any(Option::is_some) {
        relink::reidentify(workspace, &Graph::new(&all), &identities, |_| None)?;
    }
    if workspace.has_changed() {
        workspace.note(format!(
            "Use version {version} of the provider's SDK in the program too, or the next `up` \
             changes it back."
        ));
    }
    Ok(())
}

/// Providers that are about to get one URN, from `urns`, become one provider.
fn merge_twins(workspace: &mut Workspace, urns: &HashMap<Serial, Urn>) -> Result<()> {
    let edited = workspace.state().resources.clone();
    let graph = Graph::new(&edited);
    let mut twins = HashMap::new();
    let mut owners = HashMap::new();
    for (at, provider) in edited
        .iter()
        .enumerate()
        .filter(|(_, provider)| !provider.delete)
    {
        let Some(urn) = urns.get(&provider.serial) else {
            continue;
        };
        let owner = *owners.entry(urn).or_insert_with(|| {
            graph
                .find(urn)
                .filter(|there| !edited[*there].delete)
                .unwrap_or(at)
        });
        if owner != at {
            refuse_unequal(workspace, provider, &edited[owner])?;
            twins.insert(at, owner);
        }
    }
    forget::merge(workspace, &twins)
}

fn write_version(tree: &mut Json, old: Option<&Version>, new: &Version) -> Result<()> {
    if old == Some(new)
        && tree
            .at(&PropertyPath::of(&["inputs", "version"]))
            .and_then(Json::as_str)
            .is_some_and(|text| text.trim_start_matches('v') == new.to_string())
    {
        return Ok(());
    }
    if tree
        .at(&PropertyPath::of(&[
            "inputs",
            "__internal",
            "parameterization",
        ]))
        .is_some()
    {
        return Err(Error::refused(
            "it is a parameterized provider, whose stored parameters belong to its version",
        )
        .hint(
            "Change it with `pulumi package add` and `pulumi up`. Its plugin's version is \
             `$.inputs.__internal.version`, which the `set` step can change.",
        ));
    }
    for side in ["inputs", "outputs"] {
        let side = PropertyPath::of(&[side]);
        place::put(tree, &side.key("version"), new.to_string().into())?;
        for holder in [side.key("__internal"), side] {
            // Checksums, and a download URL that names the version, are wrong for any other.
            tree.remove_all([&holder.key("pluginChecksums")]);
            let url = holder.key("pluginDownloadURL");
            if let Some((text, old)) = tree.at(&url).and_then(Json::as_str).zip(old) {
                let text = text.replace(&old.to_string(), &new.to_string());
                place::put(tree, &url, text.into())?;
            }
        }
    }
    Ok(())
}

/// The new URN of a default provider, whose name holds its version and then its download URL.
fn default_urn(provider: &Resource, old: Option<&Version>, new: &Version) -> Option<Urn> {
    let parts = provider.urn.parts()?;
    let stems = [old.cloned(), version_in_name(parts.name)]
        .into_iter()
        .flatten()
        .map(|version| default_provider_name(&version));
    // Without a version, anything after `default` is a download URL; else the name is the program's own.
    let is_bare =
        parts.name == "default" || (old.is_none() && provider.text.contains("pluginDownloadURL"));
    let rest = stems
        .chain(is_bare.then(|| "default".to_owned()))
        .find_map(|stem| {
            parts
                .name
                .strip_prefix(&stem)
                .filter(|rest| rest.is_empty() || rest.starts_with('_'))
        })?;
    let rest = old.map_or(rest.to_owned(), |old| {
        rest.replace(&old.to_string(), &new.to_string())
    });
    let urn = UrnParts {
        name: &format!("{}{rest}", default_provider_name(new)),
        ..parts
    }
    .join();
    (urn != provider.urn).then_some(urn)
}

/// Whether two providers, each opened with its own state's keys, have the same settings.
pub fn same_settings(a: &Json, b: &Json) -> bool {
    let settings = |provider: &Json| {
        let all = provider.get("inputs").map_or(&[][..], Json::members).iter();
        // Some CLI versions write an empty `__internal` and others none.
        Json::object(
            all.filter(|member| member.key != "__internal" || !member.value.is_empty())
                .map(|member| (member.key.as_str(), member.value.clone())),
        )
    };
    settings(a) == settings(b)
}

fn refuse_unequal(workspace: &Workspace, provider: &Resource, other: &Resource) -> Result<()> {
    let keys = &workspace.state().keys;
    if same_settings(&provider.open(keys)?, &other.open(keys)?) {
        return Ok(());
    }
    Err(Error::refused(format!(
        "{} would merge with {}, and their settings differ or are encrypted",
        provider.urn.label(),
        other.urn.label()
    ))
    .hint(format!(
        "To compare secret settings, {}. To keep the second anyway: `-r repoint-provider -t \
         FIRST --set to=SECOND`, then delete the first.",
        keys.opener().advice("use a `--show-secrets` export")
    )))
}
