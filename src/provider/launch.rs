//! From a state's provider entry to the program that serves it, with its parameter and its settings.

use crate::facts::Facts;
use crate::json::path::PropertyPath;
use crate::secrets::keyring::Opener;
use crate::state::graph::references::Link;
use crate::state::urn::provided_package;
use std::env;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use semver::Version;

use super::bridge::{BRIDGE, bridged_program, with_release};
use super::choice::{PluginChoice, Release};
use super::location::{NoLaunch, ProjectPlugin, find, find_exactly, is_plain_name};
use super::messages::ParametersValue;
use crate::json::{Json, SecretError};
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::{Urn, parse_version};

const INTERNAL: &str = "__internal";

/// The project in which plugins run.
#[derive(Clone, Default)]
pub struct Site {
    pub folder: PathBuf,
    pub project: String,
    /// Its language, or empty.
    pub runtime: String,
    pub plugins: Vec<ProjectPlugin>,
    /// What is started in place of the state's version.
    pub choice: Option<PluginChoice>,
    /// What Pulumi or SST would add to each plugin's environment.
    pub variables: Vec<(String, String)>,
    /// Why those could not be had. Without them, a plugin may look in another account.
    pub closed_environment: Option<NoLaunch>,
    /// Whether dynamic providers may be started.
    pub runs_stored_code: bool,
}

/// All that is needed to start one provider.
#[derive(Clone)]
pub struct Launch {
    pub urn: Urn,
    pub id: String,
    pub token: String,
    pub package: String,
    pub plugin: String,
    pub version: Option<Version>,
    pub program: PathBuf,
    /// The program that the plugin starts in turn.
    pub inner_program: Option<PathBuf>,
    pub folder: PathBuf,
    pub variables: Vec<(String, std::ffi::OsString)>,
    pub(super) parameter: Option<ParametersValue>,
    pub(super) extensions: Vec<ParametersValue>,
    /// Without them it is not configured, and can be asked only about settings.
    pub settings: Option<Json>,
}

fn plugin_name<'a>(internal: &'a Json, package: &'a str) -> Result<&'a str, NoLaunch> {
    let name = internal
        .get("name")
        .and_then(Json::as_str)
        .unwrap_or(package);
    if is_plain_name(name) {
        Ok(name)
    } else {
        Err(NoLaunch::damaged("a name that no plugin can have"))
    }
}

impl Launch {
    pub fn of(provider: &Resource, state: &State, site: &Site) -> Result<Self, NoLaunch> {
        let package = provided_package(&provider.type_token).unwrap_or_default();
        refuse_start(package, site)?;
        let tree = provider
            .open(&state.keys)
            .map_err(|_| NoLaunch::damaged("too deep a value"))?;
        let inputs = tree.get("inputs").cloned().unwrap_or_default();

        let internal = inputs.get(INTERNAL).cloned().unwrap_or_default();
        let plugin = plugin_name(&internal, package)?;
        let own_version = provider.own_version(&state.keys);
        let mut parameter = parameter(&internal, package, own_version.as_ref())?;
        let mut version = if parameter.is_some() {
            parse_version(internal.text("version"))
        } else {
            own_version
        };
        let mut settings = without_internals(&inputs);
        let origin = [&internal, &inputs]
            .into_iter()
            .find_map(|it| it.get("pluginDownloadURL")?.as_str());
        let choice = site.choice.as_ref().filter(|it| it.package == package);
        let program = match choice.map(|choice| (choice, &mut parameter)) {
            None => find(plugin, version.as_ref(), origin, &site.plugins)?,
            Some((choice, Some(parameter))) => {
                choose_parameter(parameter, plugin, choice, site)?;
                find(plugin, version.as_ref(), origin, &site.plugins)?
            }
            Some((choice, None)) => find_exactly(
                plugin,
                version.insert(chosen_version(choice)?),
                &site.plugins,
            )?,
        };
        if let Some(Release::Version(chosen)) = choice.map(|it| &it.release) {
            settings.insert("version", chosen.to_string().as_str());
        }
        Ok(Self {
            urn: provider.urn.clone(),
            id: provider.id.clone(),
            token: provider.type_token.clone(),
            package: package.to_owned(),
            plugin: plugin.to_owned(),
            version,
            program,
            inner_program: parameter
                .as_ref()
                .filter(|_| plugin == BRIDGE)
                .map(|it| bridged_program(&it.value, &site.folder))
                .transpose()?,
            folder: Path::new(".").join(&site.folder),
            variables: variables(&internal, package, site),
            parameter,
            extensions: extensions(provider, state)?,
            settings: Some(settings),
        })
    }

    pub fn with_settings(&self, settings: Option<Json>) -> Self {
        Self {
            settings,
            ..self.clone()
        }
    }

    /// The settings that it is configured with: those under which that changes nothing in the cloud.
    pub(super) fn read_only_settings(&self) -> Option<Json> {
        let mut settings = self.settings.clone()?;
        if let Some(start) = Facts::read_only_start(&self.package) {
            let unset: Vec<PropertyPath> = start
                .unset
                .iter()
                .map(|key| PropertyPath::of(&[key]))
                .collect();
            settings.remove_all(&unset);
            for (key, flag) in &start.set {
                settings.insert(key, *flag);
            }
        }
        Some(settings)
    }

    /// Refuses settings that could not be sent whole.
    pub fn unless_closed(self) -> Result<Self, NoLaunch> {
        if let Some(settings) = &self.settings
            && settings.any(|part| part.revealed().is_err())
        {
            let is_pulumis =
                |part: &Json| matches!(part.revealed(), Err(SecretError::OtherProvider));
            let opener = if settings.any(is_pulumis) {
                Opener::Pulumi
            } else {
                Opener::Passphrase
            };
            return Err(NoLaunch::new(
                "Its settings hold a secret that cannot be opened.",
                opener.hint("use `--stack NAME` or a `--show-secrets` export"),
            ));
        }
        Ok(self)
    }
}

/// A provider's inputs or outputs, without what the engine keeps there for itself.
pub fn without_internals(properties: &Json) -> Json {
    let own = properties.members().iter().filter(|it| it.key != INTERNAL);
    Json::object(own.map(|member| (member.key.as_str(), member.value.clone())))
}

fn chosen_version(choice: &PluginChoice) -> Result<Version, NoLaunch> {
    match &choice.release {
        Release::Version(version) => Ok(version.clone()),
        Release::File(_) => Err(NoLaunch::new(
            "Its plugin is Pulumi's own, and a path is only for a Terraform provider.",
            format!("Give a version: `--upgrade {}@VERSION`.", choice.package),
        )),
    }
}

fn choose_parameter(
    parameter: &mut ParametersValue,
    plugin: &str,
    choice: &PluginChoice,
    site: &Site,
) -> Result<(), NoLaunch> {
    if plugin != BRIDGE {
        return Err(NoLaunch::new(
            format!(
                "The plugin {plugin} makes it from a parameter, which only `pulumi package add` can write for another version."
            ),
            "Upgrade on a branch, and run `stackmend check --run-preview --gate` there.",
        ));
    }
    parameter.value = with_release(&parameter.value, choice, &site.folder)?;
    if let Release::Version(version) = &choice.release {
        parameter.version = version.to_string();
    }
    Ok(())
}

fn parameter(
    internal: &Json,
    package: &str,
    version: Option<&Version>,
) -> Result<Option<ParametersValue>, NoLaunch> {
    let Some(encoded) = internal.get("parameterization").and_then(Json::as_str) else {
        return Ok(None);
    };
    Ok(Some(ParametersValue {
        name: package.to_owned(),
        version: version.unwrap_or(&Version::new(0, 0, 0)).to_string(),
        value: STANDARD
            .decode(encoded)
            .map_err(|_| NoLaunch::damaged("a parameter that is not Base64"))?,
    }))
}

fn variables(internal: &Json, package: &str, site: &Site) -> Vec<(String, std::ffi::OsString)> {
    let mappings = internal
        .get("envVarMappings")
        .map_or(&[][..], Json::members);
    let of_stack = site
        .variables
        .iter()
        .map(|(name, value)| (name.clone(), value.into()));
    let mut variables: Vec<(String, std::ffi::OsString)> = of_stack.collect();
    let value_of = |name: &str| {
        let own = site.variables.iter().rfind(|(own, _)| own == name);
        own.map(|(_, value)| value.into())
            .or_else(|| env::var_os(name))
    };
    let mapped = mappings.iter();
    variables
        .extend(mapped.filter_map(|it| Some((it.value.as_str()?.to_owned(), value_of(&it.key)?))));
    for name in ["PULUMI_PROJECT", "PULUMI_NODEJS_PROJECT"] {
        variables.push((name.to_owned(), site.project.as_str().into()));
    }
    variables.push((
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION".to_owned(),
        "true".into(),
    ));
    let harmless = Facts::read_only_start(package)
        .into_iter()
        .flat_map(|it| &it.variables);
    variables.extend(harmless.map(|(name, value)| (name.clone(), value.into())));
    variables
}

fn refuse_start(package: &str, site: &Site) -> Result<(), NoLaunch> {
    if Facts::of_package(package).manages_anything() && !site.runs_stored_code {
        return Err(NoLaunch::new(
            "It is a dynamic provider, whose code is in the state, so it is started only on request.",
            "If you trust that code, add `--run-stored-code`.",
        ));
    }
    site.closed_environment.clone().map_or(Ok(()), Err)
}

/// The extensions that the resources of `provider` need.
fn extensions(provider: &Resource, state: &State) -> Result<Vec<ParametersValue>, NoLaunch> {
    let all = state
        .skeleton
        .get("extensions")
        .map_or(&[][..], Json::members);
    let is_needed = |reference: &str| {
        state.resources.iter().any(|it| {
            it.link(Link::Provider)
                .is_some_and(|link| link.urn == provider.urn)
                && it
                    .open(&state.keys)
                    .is_ok_and(|tree| tree.text("extensionRef") == reference)
        })
    };
    let parameter = |extension: &Json| {
        Ok(ParametersValue {
            name: extension.text("name").to_owned(),
            version: extension.text("version").to_owned(),
            value: STANDARD
                .decode(extension.text("value"))
                .map_err(|_| NoLaunch::damaged("an extension that is not Base64"))?,
        })
    };
    all.iter()
        .filter(|it| is_needed(&it.key))
        .map(|it| parameter(&it.value))
        .collect()
}
