//! Finding a plugin's program where Pulumi looks.

use crate::prose::Prose;
use std::env;
use std::path::{Path, PathBuf};

use semver::Version;

/// One of `plugins.providers` in Pulumi.yaml.
#[derive(Clone, Debug)]
pub struct ProjectPlugin {
    pub name: String,
    pub version: Option<Version>,
    pub folder: PathBuf,
}

/// Why a provider cannot be started, and what to do about it.
#[derive(Clone)]
pub struct NoLaunch {
    pub cause: String,
    pub hint: Prose,
}

impl NoLaunch {
    pub fn new(cause: impl Into<String>, hint: impl Into<Prose>) -> Self {
        Self {
            cause: cause.into(),
            hint: hint.into(),
        }
    }

    pub(super) fn damaged(what: &str) -> Self {
        Self::new(
            format!("Its entry has {what}."),
            "Take the entry from an earlier export.",
        )
    }
}

/// A name from a state must not lead out of the folders in which plugins are looked for.
pub(super) fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

pub(super) fn pulumi_home() -> PathBuf {
    let given = env::var_os("PULUMI_HOME").filter(|home| !home.is_empty());
    given.map_or_else(
        || env::home_dir().unwrap_or_default().join(".pulumi"),
        PathBuf::from,
    )
}

/// In Pulumi's order: the project's own plugins, PATH, and the installed ones.
pub(super) fn find(
    plugin: &str,
    version: Option<&Version>,
    download_url: Option<&str>,
    own_plugins: &[ProjectPlugin],
) -> Result<PathBuf, NoLaunch> {
    let fits = |own: &&ProjectPlugin| {
        own.name == plugin
            && own
                .version
                .as_ref()
                .zip(version)
                .is_none_or(|(own, wanted)| own == wanted)
    };
    let mut folders: Vec<PathBuf> = own_plugins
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
    folders.extend(
        match download_url.and_then(|url| url.strip_prefix("git://")) {
            Some(address) => cloned(address, version),
            None => installed(plugin, version),
        },
    );
    program_in(&folders, plugin, version)
}

/// One on PATH, or a project's own that states no version, could be any version.
pub(super) fn find_exactly(
    plugin: &str,
    version: &Version,
    own_plugins: &[ProjectPlugin],
) -> Result<PathBuf, NoLaunch> {
    let own = own_plugins
        .iter()
        .filter(|own| own.name == plugin && own.version.as_ref() == Some(version));
    let mut folders: Vec<PathBuf> = own.map(|own| own.folder.clone()).collect();
    folders.extend(installed(plugin, Some(version)));
    program_in(&folders, plugin, Some(version))
}

fn program_in(
    folders: &[PathBuf],
    plugin: &str,
    version: Option<&Version>,
) -> Result<PathBuf, NoLaunch> {
    let endings: &[&str] = if cfg!(windows) {
        &[".exe", ".cmd"]
    } else {
        &[""]
    };
    let mut candidates = folders.iter().flat_map(|folder| {
        endings
            .iter()
            .map(|ending| folder.join(format!("pulumi-resource-{plugin}{ending}")))
    });
    if let Some(program) = candidates.find(|program| program.is_file()) {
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

/// The home that SST gives to the Pulumi that it runs.
pub fn sst_home() -> PathBuf {
    let home = env::home_dir().unwrap_or_default();
    let given = |name| {
        env::var_os(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let configuration = match env::consts::OS {
        "macos" => home.join("Library/Application Support"),
        "windows" => given("AppData").unwrap_or(home),
        _ => given("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")),
    };
    configuration.join("sst")
}

/// A plugin from git is installed under its address, and lies in that address's folder of the repository.
fn cloned(address: &str, version: Option<&Version>) -> Option<PathBuf> {
    let parts: Vec<&str> = address.trim_end_matches('/').split('/').collect();
    let marked = parts.iter().position(|part| part.ends_with(".git"));
    let (repository, inner) = parts.split_at_checked(marked.map_or(3, |at| at + 1))?;
    if !parts.iter().all(|part| is_plain_name(part)) {
        return None;
    }
    let repository = repository.join("_");
    let repository = format!("{}.git", repository.trim_end_matches(".git"));
    let name = [&[repository.as_str()], inner].concat().join("_");
    Some(installed(&name, version)?.join(inner.join("/")))
}

/// The folder of just that version; or, if none is named, of the latest.
fn installed(plugin: &str, wanted: Option<&Version>) -> Option<PathBuf> {
    installed_in(&pulumi_home(), plugin, wanted)
        .or_else(|| installed_in(&sst_home(), plugin, wanted))
}

fn installed_in(home: &Path, plugin: &str, wanted: Option<&Version>) -> Option<PathBuf> {
    let plugins = home.join("plugins");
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
