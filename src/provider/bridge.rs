//! The plugin that serves any Terraform provider. Its parameter names the one that it is to run.

use std::env;
use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;

use super::choice::{PluginChoice, Release};
use super::location::{NoLaunch, is_plain_name, pulumi_home};
use crate::pattern::Pattern;

pub const BRIDGE: &str = "terraform-provider";

static VERSION: Pattern = Pattern::new(r"\d+\.\d+\.\d+");

/// The Terraform provider that the bridge would run. It must be here already, or the bridge would fetch it.
pub fn bridged_program(parameter: &[u8], project: &Path) -> Result<PathBuf, NoLaunch> {
    let parameter: Value = serde_json::from_slice(parameter).unwrap_or_default();
    let text = |pointer: &str| parameter.pointer(pointer).and_then(Value::as_str);
    let (place, hint) = match (
        text("/local/path"),
        text("/remote/url"),
        text("/remote/version"),
    ) {
        (Some(path), None, None) => (
            project.join(path),
            "Run this in the project's folder, or name that with `--cwd`.",
        ),
        (None, Some(url), Some(version)) if url.split('/').chain([version]).all(is_plain_name) => (
            cache().join(url.to_lowercase()).join(version),
            "stackmend downloads nothing. Run `pulumi install` in the project's folder.",
        ),
        _ => return Err(names_none()),
    };
    if place.exists() {
        return Ok(place.components().collect());
    }
    Err(NoLaunch::new(
        format!("Its Terraform provider is not at {}.", place.display()),
        hint,
    ))
}

/// `parameter` with the chosen release in place of its own, which must be here too.
pub fn with_release(
    parameter: &[u8],
    choice: &PluginChoice,
    project: &Path,
) -> Result<Vec<u8>, NoLaunch> {
    let Ok(Value::Object(mut parameter)) = serde_json::from_slice(parameter) else {
        return Err(names_none());
    };
    let own_file = parameter.shift_remove("local");
    let own_file = own_file.as_ref().and_then(|it| it.get("path")?.as_str());
    let mut hint = format!(
        "Name the other version's file, from the project's folder: `--upgrade {}@./PATH`.",
        choice.package
    );
    let file = match (&choice.release, parameter.get_mut("remote")) {
        (Release::File(path), _) => Some(path.clone()),
        (Release::Version(version), Some(Value::Object(remote))) => {
            remote.insert("version".to_owned(), version.to_string().into());
            hint = format!(
                "stackmend downloads nothing. `pulumi package get-schema {BRIDGE} {} {version}` fetches it, and changes no project.",
                remote
                    .get("url")
                    .and_then(Value::as_str)
                    .unwrap_or_default()
            );
            None
        }
        (Release::Version(version), _) => Some(
            own_file
                .and_then(|path| beside(path, version))
                .ok_or_else(|| {
                    NoLaunch::new(
                        "Its Terraform provider is a file with no version in its path.",
                        &hint,
                    )
                })?,
        ),
    };
    if let Some(path) = file {
        parameter.shift_remove("remote");
        parameter.insert("local".to_owned(), serde_json::json!({"path": path}));
    }
    let parameter = Value::Object(parameter).to_string().into_bytes();
    bridged_program(&parameter, project).map_err(|missing| NoLaunch {
        hint: hint.into(),
        ..missing
    })?;
    Ok(parameter)
}

/// Terraform keeps each version under a path that has its number.
fn beside(path: &str, version: &Version) -> Option<String> {
    let own = VERSION.all(path).last()?.get(0)?.as_str();
    Some(path.replace(own, &version.to_string()))
}

fn cache() -> PathBuf {
    let given = env::var_os("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").filter(|it| !it.is_empty());
    given.map_or_else(|| pulumi_home().join("dynamic_tf_plugins"), PathBuf::from)
}

fn names_none() -> NoLaunch {
    NoLaunch::damaged("a parameter that names no Terraform provider")
}
