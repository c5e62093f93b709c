//! A Pulumi project with a backend, a home and a cloud of its own.

use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::common::*;

const PLUGINS: [(&str, &str); 5] = [
    ("gcp", "6.67.1"),
    ("gcp", "8.2.0"),
    ("google-native", "0.32.0"),
    ("kubernetes", "3.21.4"),
    ("tls", "5.0.6"),
];
pub const CHECKPOINT: &str = "state/.pulumi/stacks/shop/dev.json";

/// The recipes that cure the drifted stack. Its refresh upper-cased the inputs too, so the program's spelling is given.
pub const THREE: &str = r#"-r strip-fingerprint-inputs -r restore-certificate-outputs -r match-location-case --set 'locations=["australia-southeast1","australia-southeast2"]'"#;

/// `make e2e` runs the tests on the oldest CLI, and then on the current one.
pub fn is_current_cli() -> bool {
    std::env::var_os("STACKMEND_CURRENT_CLI").is_some()
}

pub struct Rig(Place);

impl Deref for Rig {
    type Target = Place;

    fn deref(&self) -> &Place {
        &self.0
    }
}

impl Rig {
    /// The project, with no stack yet.
    pub fn new() -> Self {
        let tools =
            PathBuf::from(std::env::var_os("STACKMEND_TOOLS").expect("run this with `make e2e`"));
        let place = Place::empty().unlocked();
        let source = Path::new(ROOT).join("tests/rig");
        let python = tools.join("venv/bin/python");
        copy_folder(&source.join("shop"), &place.path(""));
        std::fs::create_dir(place.path("state")).unwrap();
        for (package, version) in PLUGINS {
            let plugin =
                format!("home/plugins/resource-{package}-v{version}/pulumi-resource-{package}");
            place.write(
                &plugin,
                format!(
                    "#!/bin/sh\nFAKE_VERSION={version} exec '{}' '{}'\n",
                    python.display(),
                    source.join("provider.py").display()
                ),
            );
            std::fs::set_permissions(place.path(&plugin), std::fs::Permissions::from_mode(0o755))
                .unwrap();
        }
        let current_cli = std::env::var("STACKMEND_CURRENT_CLI")
            .map(|folder| folder + ":")
            .unwrap_or_default();
        let path = format!(
            "{current_cli}{0}/venv/bin:{0}/bin:{1}:/usr/bin:/bin",
            tools.display(),
            Path::new(BINARY).parent().unwrap().display()
        );
        let home = place.path("home");
        let backend = format!("file://{}", place.path("state").display());
        let cloud = place.path("cloud.json");
        let place = place
            .env("PATH", path)
            .env("HOME", &home)
            .env("USER", "rig")
            .env("PULUMI_HOME", home)
            .env("PULUMI_BACKEND_URL", backend);
        let place = place
            .env("FAKE_CLOUD", cloud)
            .env("PULUMI_PYTHON_CMD", python)
            .env("PYTHONDONTWRITEBYTECODE", "1")
            // Pulumi starts sooner with fewer garbage collections.
            .env("GOGC", "400")
            .env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        Self(
            place
                .env("PULUMI_SKIP_UPDATE_CHECK", "true")
                .env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
        )
    }

    /// The stack `dev` after `up` and `refresh`, which is run once and copied.
    pub fn drifted() -> Self {
        static FILES: OnceLock<Vec<(PathBuf, Vec<u8>)>> = OnceLock::new();
        let files = FILES.get_or_init(|| {
            let rig = Self::new();
            rig.sh(
                "pulumi stack init dev && pulumi up --yes --skip-preview && pulumi refresh --yes \
                 --skip-preview",
            )
            .ok();
            let kept = files_under(&rig.path("state"))
                .into_iter()
                .chain(["cloud.json", "Pulumi.dev.yaml"].map(|name| rig.path(name)));
            kept.map(|file| {
                (
                    file.strip_prefix(rig.path("")).unwrap().to_owned(),
                    std::fs::read(&file).unwrap(),
                )
            })
            .collect()
        });
        let rig = Self::new();
        for (name, bytes) in files.iter() {
            rig.write(name.to_str().unwrap(), bytes);
        }
        rig.sh("pulumi stack select dev").ok();
        rig
    }

    /// The same stack with a clean preview.
    pub fn healthy() -> Self {
        let rig = Self::drifted();
        rig.pipe(THREE);
        rig
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.program("/bin/bash", "-o pipefail -c");
        command.arg(script);
        command
    }

    pub fn sh(&self, script: &str) -> Ran {
        Ran::of(self.shell(script), "")
    }

    #[track_caller]
    pub fn pipe(&self, arguments: &str) {
        self.sh(&format!(
            "pulumi stack export | stackmend apply - {arguments} | pulumi stack import"
        ))
        .ok();
    }

    /// How many resources the preview would change; `settings` are variables for the program.
    #[track_caller]
    pub fn changes(&self, settings: &str) -> u64 {
        let summary = self
            .sh(&format!("{settings} pulumi preview --json"))
            .ok()
            .json()["changeSummary"]
            .clone();
        summary
            .as_object()
            .unwrap()
            .iter()
            .filter(|(op, _)| *op != "same")
            .map(|(_, count)| count.as_u64().unwrap())
            .sum()
    }
}

/// Puts `script` in front of the real CLI, and returns the setting that does it.
pub fn wrapped(rig: &Rig, script: &str) -> String {
    rig.write("wrapper/pulumi", script);
    std::fs::set_permissions(
        rig.path("wrapper/pulumi"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    format!("PATH={}:$PATH", rig.path("wrapper").display())
}
