//! A Pulumi project whose program is data, with a backend and a home of its own.

use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::advice::texts;
use crate::common::{BINARY, Place, ROOT, Ran, copy_folder, parse};

pub const KUBECONFIG: &str = r#"clusters: [{name: lab, cluster: {server: "https://127.0.0.1:6443", insecure-skip-tls-verify: true}}]
users: [{name: lab, user: {token: lab-token}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
current-context: lab
"#;

pub struct Project(Place);

impl Deref for Project {
    type Target = Place;

    fn deref(&self) -> &Place {
        &self.0
    }
}

/// One of the programs in the rig's folder.
pub fn program(name: &str) -> Value {
    parse(&std::fs::read_to_string(Path::new(ROOT).join("tests/lab/rig").join(name)).unwrap())
}

impl Project {
    /// The stack `dev`, not yet deployed.
    pub fn new(program: &Value) -> Self {
        Self::within(&[], program)
    }

    /// The same, with the variables that lead to an account or a server.
    pub fn within(account: &[(&str, String)], program: &Value) -> Self {
        assert!(
            std::env::var_os("STACKMEND_LAB_IS_OFFLINE").is_some(),
            "run this with `make lab`"
        );
        let tools = PathBuf::from(std::env::var_os("STACKMEND_LAB").unwrap());
        let mut place = Place::empty().unlocked();
        copy_folder(&Path::new(ROOT).join("tests/lab/rig/shop"), &place.path(""));
        symlink(tools.join("providers"), place.path("providers")).unwrap();
        std::fs::create_dir(place.path("state")).unwrap();
        place.write("kubeconfig", KUBECONFIG);
        for (plugin, version) in [("terraform-provider", "1.0.0"), ("kubernetes", "4.24.1")] {
            let folder = place.path(&format!("home/plugins/resource-{plugin}-v{version}"));
            let file = format!("pulumi-resource-{plugin}");
            std::fs::create_dir_all(&folder).unwrap();
            symlink(tools.join("plugins").join(&file), folder.join(file)).unwrap();
        }

        let here = place.path("").display().to_string();
        let tools = tools.display();
        for (name, value) in [
            (
                "PATH",
                format!(
                    "{tools}/venv/bin:{tools}/bin:{}:/usr/bin:/bin",
                    Path::new(BINARY).parent().unwrap().display()
                ),
            ),
            ("HOME", format!("{here}home")),
            ("PULUMI_HOME", format!("{here}home")),
            ("PULUMI_BACKEND_URL", format!("file://{here}state")),
            ("PULUMI_PYTHON_CMD", format!("{tools}/venv/bin/python")),
            ("KUBECONFIG", format!("{here}kubeconfig")),
        ] {
            place = place.env(name, value);
        }
        for (name, value) in [
            ("USER", "lab"),
            ("PYTHONDONTWRITEBYTECODE", "1"),
            ("PULUMI_SKIP_UPDATE_CHECK", "true"),
            ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
            ("AWS_ENDPOINT_URL", "http://127.0.0.1:5000"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            (
                "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
                "http://127.0.0.1:5001/storage/v1/",
            ),
            (
                "GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT",
                "http://127.0.0.1:5001/v1/",
            ),
            // The Google provider asks who it is, and retries for minutes unless something refuses.
            ("HTTPS_PROXY", "http://127.0.0.1:5001"),
            ("NO_PROXY", "127.0.0.1,localhost"),
        ] {
            place = place.env(name, value);
        }
        place.write("other-kubeconfig", KUBECONFIG.replace("6443", "6444"));
        let mut project = Self(place);
        project.log_in(account);
        project.declare(program);
        project.sh("pulumi stack init dev").ok();
        project
    }

    /// The stack after `up`. An explicit bridged provider gets its version only from a second one.
    pub fn deployed(program: &Value) -> Self {
        Self::deployed_within(&[], program)
    }

    pub fn deployed_within(account: &[(&str, String)], program: &Value) -> Self {
        let project = Self::within(account, program);
        project.up().ok();
        if program.get("packages").is_some() {
            project.up().ok();
        }
        project
    }

    pub fn log_in(&mut self, account: &[(&str, String)]) {
        let variables = account
            .iter()
            .map(|(name, value)| ((*name).to_owned(), value.into()));
        self.0.env.extend(variables);
    }

    pub fn redeclare(&self, change: impl FnOnce(&mut Value)) {
        let mut program = self.json("program.json");
        change(&mut program["resources"]);
        self.declare(&program);
    }

    /// A stack with a resource of each of many types. `unique` keeps its names apart from another test's.
    pub fn wide(unique: &str) -> Self {
        Self::deployed(&parse(
            &program("wide.json").to_string().replace("UNIQUE", unique),
        ))
    }

    pub fn revealed(&self) -> Value {
        self.sh("pulumi stack export --show-secrets --file r.json")
            .ok();
        self.json("r.json")
    }

    pub fn import(&self, state: &Value) {
        self.write("i.json", state.to_string());
        self.sh("pulumi stack import --file i.json").ok();
    }

    /// The names of the resources that a preview would change, or fails on.
    pub fn troubled(&self) -> Vec<String> {
        let ran = self.sh("pulumi preview --json");
        let preview = ran.json();
        let all = |key: &str| preview[key].as_array().cloned().unwrap_or_default();
        let changing = all("steps").into_iter().filter(|step| step["op"] != "same");
        let failing = all("diagnostics")
            .into_iter()
            .filter(|said| said["severity"] == "error");
        let mut names: Vec<String> = changing
            .chain(failing)
            .filter_map(|it| Some(it["urn"].as_str()?.rsplit("::").next()?.to_owned()))
            .filter(|name| name != "shop-dev")
            .collect();
        names.sort();
        names.dedup();
        assert!(ran.code == 0 || !names.is_empty(), "{}", ran.all());
        names
    }

    pub fn declare(&self, program: &Value) {
        self.write("program.json", program.to_string());
    }

    /// The bridge leaves its providers running, each with much memory, so those of this project are ended afterwards.
    pub fn sh(&self, script: &str) -> Ran {
        let mut command = self.program("/bin/bash", "-o pipefail -c");
        command.arg(format!(
            "({script}); status=$?; for process in /proc/[0-9]*; do [ $process/cwd -ef . ] && [[ \
             $(readlink $process/exe) == *terraform-provider* ]] && kill -KILL \
             ${{process#/proc/}}; done 2>/dev/null; exit $status"
        ));
        Ran::of(command, "")
    }

    pub fn mend(&self, arguments: &str) -> Ran {
        self.sh(&format!("stackmend {arguments}"))
    }

    pub fn up(&self) -> Ran {
        self.sh("pulumi up --yes --skip-preview")
    }

    pub fn refresh(&self) -> Ran {
        self.sh("pulumi refresh --yes --skip-preview")
    }

    pub fn state(&self) -> Value {
        self.sh("pulumi stack export --file s.json").ok();
        self.json("s.json")
    }

    /// Puts a fault into the stack that no provider here makes by itself.
    pub fn plant(&self, damage: impl FnOnce(&mut Value)) {
        let mut state = self.state();
        damage(&mut state);
        // Import would drop pending operations, so the backend's own file is written.
        let file = "state/.pulumi/stacks/shop/dev.json";
        let mut checkpoint = self.json(file);
        checkpoint["checkpoint"]["latest"] = state["deployment"].take();
        self.write(file, checkpoint.to_string());
    }

    /// Each operation of the preview but `same`, with its resource's name. The preview is left in `p.json`.
    #[track_caller]
    pub fn changes(&self) -> Vec<String> {
        self.sh("pulumi preview --json > p.json || { cat p.json; false; }")
            .ok();
        let preview = self.json("p.json");
        let steps = preview["steps"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|step| step["op"] != "same");
        let mut changes: Vec<String> = steps
            .map(|step| {
                format!(
                    "{} {}",
                    step["op"].as_str().unwrap(),
                    step["urn"].as_str().unwrap().rsplit("::").next().unwrap()
                )
            })
            .collect();
        changes.sort();
        changes
    }

    #[track_caller]
    pub fn previews_clean(&self) {
        assert_eq!(self.changes(), [""; 0]);
    }

    /// Runs a Pulumi command that must fail, and returns the report of `check` on what it printed.
    #[track_caller]
    pub fn diagnose_failure(&self, name: &str, command: &str) -> Value {
        let failed = self.sh(&format!("{command} > error.txt 2>&1"));
        assert_ne!(failed.code, 0, "{}", self.read("error.txt"));
        self.state();
        self.record(name, &["s.json", "error.txt"]);
        self.run("check s.json --log error.txt --json").json()
    }

    /// Returns the report of `check` on the preview, which may fail.
    pub fn diagnose_preview(&self, name: &str) -> Value {
        self.sh("pulumi preview --json --show-sames > p.json");
        self.state();
        self.record(name, &["s.json", "p.json"]);
        self.run("check s.json --preview p.json --json").json()
    }

    /// Runs the first cure of the finding with this code or recipe on the export, and imports the result.
    #[track_caller]
    pub fn cure(&self, report: &Value, what: &str, extra: &str) {
        let mut findings = report["findings"].as_array().unwrap().iter();
        let finding = findings
            .find(|finding| finding["code"] == what || finding["recipe"] == what)
            .unwrap_or_else(|| panic!("no {what} in {report}"));
        let args = texts(&finding["cures"][0]["args"]);
        assert!(!args.is_empty(), "{finding}");
        self.run(&format!(
            "{} {extra}",
            shlex::try_join(args.iter().map(String::as_str)).unwrap()
        ))
        .ok();
        self.sh("pulumi stack import --file s.json").ok();
    }

    /// With and without the passphrase, `check` has nothing to say.
    #[track_caller]
    pub fn checks_clean(&self, name: &str) {
        self.state();
        self.record(name, &["s.json"]);
        for unset in ["", "env -u PULUMI_CONFIG_PASSPHRASE"] {
            let ran = self
                .sh(&format!("{unset} stackmend check s.json --json"))
                .ok();
            assert_eq!(ran.findings("code"), [""; 0], "{}", ran.out);
        }
    }

    /// For `make lab-fixtures`.
    fn record(&self, name: &str, files: &[&str]) {
        if std::env::var_os("STACKMEND_RECORD").is_none() {
            return;
        }
        let folder = Path::new(ROOT).join("fixtures/lab").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        let tools = std::env::var("STACKMEND_LAB").unwrap();
        let real_tools = Path::new(&tools)
            .canonicalize()
            .unwrap()
            .display()
            .to_string();
        for file in files {
            let text = self
                .read(file)
                .replace(&self.path("").display().to_string(), "/project/");
            let text = text
                .replace(&tools, "/tools")
                .replace(&real_tools, "/tools")
                .replace(real_tools.trim_start_matches("/tmp"), "/tools");
            // Most of these files would be indentation.
            let text = if file.ends_with(".json") {
                let mut document = parse(&text);
                drop_foreign_positions(&mut document);
                format!("{document}\n")
            } else {
                text
            };
            std::fs::write(
                folder.join(
                    file.replace("s.json", "state.json")
                        .replace("p.json", "preview.json"),
                ),
                text,
            )
            .unwrap();
        }
    }
}

/// The codes of a report's findings.
pub fn codes(report: &Value) -> Vec<&str> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

pub fn remove(resources: &mut Value, name: &str) {
    resources
        .as_object_mut()
        .unwrap()
        .shift_remove(name)
        .unwrap();
}

/// `program` with these resources alone.
pub fn part_of(program: &Value, names: &[&str]) -> Value {
    let mut part = program.clone();
    let resources = part["resources"].as_object_mut().unwrap();
    resources.retain(|name, _| names.contains(&name.as_str()));
    part
}

/// Gives the resource `old` of a program another key, and so another name, in the same place.
pub fn rename(program: &mut Value, old: &str, new: &str) {
    program["resources"][old]["name"] = new.into();
}

/// A position outside the project names a folder of the machine that made the recording.
fn drop_foreign_positions(value: &mut Value) {
    if let Some(object) = value.as_object_mut() {
        object.retain(|key, value| {
            key != "stackTrace"
                && !value
                    .as_str()
                    .is_some_and(|text| text.starts_with("project:///../"))
        });
        object.values_mut().for_each(drop_foreign_positions);
    } else if let Some(items) = value.as_array_mut() {
        items.iter_mut().for_each(drop_foreign_positions);
    }
}
