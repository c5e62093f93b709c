//! From a state's provider entry to the program that serves it, found where Pulumi looks.

use crate::secrets::keyring::Opener;
use crate::state::urn::provided_package;
use std::env;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use semver::Version;

use super::messages::ParametersValue;
use crate::json::{Json, SecretError};
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::{Urn, parse_version};

/// Their code is in the state, and would run with the user's credentials.
const DYNAMIC: [&str; 2] = ["pulumi-nodejs", "pulumi-python"];
/// The plugin that serves any Terraform provider, and downloads one that it lacks.
const BRIDGE: &str = "terraform-provider";
const INTERNAL: &str = "__internal";

/// The project in which plugins run.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub folder: PathBuf,
    pub project: String,
    pub plugins: Vec<ProjectPlugin>,
}

/// One of `plugins.providers` in Pulumi.yaml.
#[derive(Clone, Debug)]
pub struct ProjectPlugin {
    pub name: String,
    pub version: Option<Version>,
    pub folder: PathBuf,
}

/// All that is needed to start one provider.
pub struct Launch {
    pub urn: Urn,
    pub id: String,
    pub token: String,
    pub package: String,
    pub plugin: String,
    pub program: PathBuf,
    /// The program that the plugin starts in turn.
    pub inner_program: Option<PathBuf>,
    pub folder: PathBuf,
    pub variables: Vec<(String, std::ffi::OsString)>,
    pub(super) parameter: Option<ParametersValue>,
    pub settings: Json,
}

/// Why a provider cannot be started, and what to do about it.
pub struct NoLaunch {
    pub cause: String,
    pub hint: String,
}

impl NoLaunch {
    fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            hint: hint.into(),
        }
    }

    fn damaged(what: &str) -> Self {
        Self::new(
            format!("Its entry has {what}."),
            "Take the entry from an earlier export.",
        )
    }
}

impl Launch {
    pub fn of(provider: &Resource, state: &State, site: &Site) -> Result<Self, NoLaunch> {
        let package = provided_package(&provider.type_token).unwrap_or_default();
        if DYNAMIC.contains(&package) {
            return Err(NoLaunch::new(
                "It is a dynamic provider, whose code is in the state, so it is never started.",
                "Only `pulumi preview` can try its resources.",
            ));
        }
        let tree = provider
            .open(&state.keys)
            .map_err(|_| NoLaunch::damaged("too deep a value"))?;
        let inputs = tree.get("inputs").cloned().unwrap_or_default();

        let internal = inputs.get(INTERNAL).cloned().unwrap_or_default();
        let plugin = internal
            .get("name")
            .and_then(Json::as_str)
            .unwrap_or(package);
        if !is_plain_name(plugin) {
            return Err(NoLaunch::damaged("a name that no plugin can have"));
        }
        let own_version = provider.own_version(&state.keys);
        let parameter = parameter(&internal, package, own_version.as_ref())?;
        let version = if parameter.is_some() {
            parse_version(internal.text("version"))
        } else {
            own_version
        };
        let settings = inputs
            .members()
            .iter()
            .filter(|member| member.key != INTERNAL);
        Ok(Self {
            urn: provider.urn.clone(),
            id: provider.id.clone(),
            token: provider.type_token.clone(),
            package: package.to_owned(),
            plugin: plugin.to_owned(),
            program: find(plugin, version.as_ref(), site)?,
            inner_program: parameter
                .as_ref()
                .filter(|_| plugin == BRIDGE)
                .map(|it| bridged_program(&it.value, site))
                .transpose()?,
            folder: Path::new(".").join(&site.folder),
            variables: variables(&internal, site),
            parameter,
            settings: Json::object(
                settings.map(|member| (member.key.as_str(), member.value.clone())),
            ),
        })
    }

    /// Refuses settings that could not be sent whole.
    pub fn unless_closed(self) -> Result<Self, NoLaunch> {
        if self.settings.any(|part| part.revealed().is_err()) {
            let is_pulumis =
                |part: &Json| matches!(part.revealed(), Err(SecretError::OtherProvider));
            let opener = if self.settings.any(is_pulumis) {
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

/// A name from a state must not lead out of the folders in which plugins are looked for.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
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

fn variables(internal: &Json, site: &Site) -> Vec<(String, std::ffi::OsString)> {
    let mappings = internal
        .get("envVarMappings")
        .map_or(&[][..], Json::members);
    let mut variables: Vec<_> = mappings
        .iter()
        .filter_map(|member| Some((member.value.as_str()?.to_owned(), env::var_os(&member.key)?)))
        .collect();
    variables.push(("PULUMI_PROJECT".to_owned(), site.project.as_str().into()));
    variables.push((
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION".to_owned(),
        "true".into(),
    ));
    variables
}

fn pulumi_home() -> PathBuf {
    let given = env::var_os("PULUMI_HOME").filter(|home| !home.is_empty());
    given.map_or_else(
        || env::home_dir().unwrap_or_default().join(".pulumi"),
        PathBuf::from,
    )
}

/// In Pulumi's order: the project's own plugins, PATH, and the installed ones.
fn find(plugin: &str, version: Option<&Version>, site: &Site) -> Result<PathBuf, NoLaunch> {
    let fits = |own: &&ProjectPlugin| {
        own.name == plugin
            && own
                .version
                .as_ref()
                .zip(version)
                .is_none_or(|(own, wanted)| own == wanted)
    };
    let mut folders: Vec<PathBuf> = site
        .plugins
        .iter()
        .filter(fits)
        .map(|own| own.folder.clone())
        .collect();
    if !env::var("PULUMI_IGNORE_AMBIENT_PLUGINS")
        .is_ok_and(|flag| flag == "1" || flag.eq_ignore_ascii_case("true"))
    {
        folders.extend(
            env::split_paths(&env::var_os("PATH").unwrap_or_default())
                .filter(|folder| folder.is_absolute()),
        );
    }
    folders.extend(installed(plugin, version));
    let file = format!("pulumi-resource-{plugin}{}", env::consts::EXE_SUFFIX);
    if let Some(program) = folders
        .iter()
        .map(|folder| folder.join(&file))
        .find(|program| program.is_file())
    {
        return Ok(std::path::absolute(&program).unwrap_or(program));
    }
    if folders
        .iter()
        .any(|folder| folder.join("PulumiPlugin.yaml").is_file())
    {
        return Err(NoLaunch::new(
            "Its plugin is source code, which only Pulumi can run.",
            "Only `pulumi preview` can try its resources.",
        ));
    }
    let wanted = version.map_or(plugin.to_owned(), |version| format!("{plugin} {version}"));
    Err(NoLaunch::new(
        format!("Its plugin, {wanted}, is not installed."),
        format!("stackmend downloads nothing. Run `pulumi plugin install resource {wanted}`."),
    ))
}

/// The folder of just that version; or, if none is named, of the latest.
fn installed(plugin: &str, wanted: Option<&Version>) -> Option<PathBuf> {
    let plugins = pulumi_home().join("plugins");
    let prefix = format!("resource-{plugin}-v");
    let versions = plugins.read_dir().ok()?.filter_map(|entry| {
        Version::parse(entry.ok()?.file_name().to_str()?.strip_prefix(&prefix)?).ok()
    });
    let best = versions
        .filter(|version| wanted.is_none_or(|wanted| wanted == version))
        .filter(|version| !plugins.join(format!("{prefix}{version}.partial")).exists())
        .max_by_key(|version| (version.pre.is_empty(), version.clone()))?;
    Some(plugins.join(format!("{prefix}{best}")))
}

/// The Terraform provider that the bridge would run. It must be here already, or the bridge would fetch it.
fn bridged_program(parameter: &[u8], site: &Site) -> Result<PathBuf, NoLaunch> {
    let parameter: serde_json::Value = serde_json::from_slice(parameter).unwrap_or_default();
    let text = |pointer: &str| {
        parameter
            .pointer(pointer)
            .and_then(serde_json::Value::as_str)
    };
    let (place, hint) = match (
        text("/local/path"),
        text("/remote/url"),
        text("/remote/version"),
    ) {
        (Some(path), None, None) => (
            site.folder.join(path),
            "Run this in the project's folder, or name that with `--cwd`.",
        ),
        (None, Some(url), Some(version)) if url.split('/').chain([version]).all(is_plain_name) => {
            let cache =
                env::var_os("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").filter(|cache| !cache.is_empty());
            let cache =
                cache.map_or_else(|| pulumi_home().join("dynamic_tf_plugins"), PathBuf::from);
            (
                cache.join(url.to_lowercase()).join(version),
                "stackmend downloads nothing. Run `pulumi install` in the project's folder.",
            )
        }
        _ => {
            return Err(NoLaunch::damaged(
                "a parameter that names no Terraform provider",
            ));
        }
    };
    if place.exists() {
        return Ok(place.components().collect());
    }
    Err(NoLaunch::new(
        format!("Its Terraform provider is not at {}.", place.display()),
        hint,
    ))
}
