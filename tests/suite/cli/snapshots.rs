//! Both streams and the exit code of every command, in each format, and of the main refusals.
//!
//! After a change that is meant, `INSTA_UPDATE=always make test` rewrites the files in `snapshots/`.

use std::fmt::Write;

use regex::Regex;
use serde_json::{Value, json};

use crate::common::scripted::backend;
use crate::common::terminal::{DOWN, ENTER, Terminal, UP};
use crate::common::*;

const FORMATS: [&str; 3] = ["", " --json", " --format markdown"];
const NEVER_DEPLOYED: &str = "{\n    \"version\": 3,\n    \"deployment\": null\n}\n";
const GONE: &str = "urn:pulumi:dev::shop::a:b:C::gone";

/// What some commands printed, one after another.
#[derive(Default)]
struct Transcript(String);

impl Transcript {
    fn run(&mut self, place: &Place, line: &str) {
        self.add(line, &place.run(line));
    }

    fn run_all(&mut self, place: &Place, lines: &[&str]) {
        for line in lines {
            self.run(place, line);
        }
    }

    /// Runs `lines` once for each format, in a fresh place.
    fn in_each_format(&mut self, place: impl Fn() -> Place, lines: &[&str]) {
        for format in FORMATS {
            let place = place();
            for line in lines {
                self.run(&place, &format!("{line}{format}"));
            }
        }
    }

    fn add(&mut self, line: &str, ran: &Ran) {
        writeln!(self.0, "$ stackmend {line}\nexit {}", ran.code).unwrap();
        for (stream, text) in [("stdout", &ran.out), ("stderr", &ran.err)] {
            if !text.is_empty() {
                writeln!(self.0, "--- {stream}").unwrap();
            }
            for line in text.lines() {
                writeln!(self.0, "{}", with_sorted_keys(line)).unwrap();
            }
        }
        self.0.push('\n');
    }

    #[track_caller]
    fn is(self, name: &str) {
        let time = Regex::new(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ").unwrap();
        let text = time.replace_all(&self.0, "[time]");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

/// A JSON report with one key on each line. The order of its keys means nothing.
fn with_sorted_keys(line: &str) -> String {
    let Ok(Value::Object(report)) = serde_json::from_str(line) else {
        return line.to_owned();
    };
    let mut members: Vec<String> = report
        .iter()
        .map(|(key, value)| format!("{key:?}: {value}"))
        .collect();
    members.sort();
    format!("{{ {} }}", members.join(",\n  "))
}

/// The drifted stack as `s.json`, beside every other fixture.
fn drifted() -> Place {
    let place = Place::with("drifted.json");
    copy_folder(
        &std::path::Path::new(ROOT).join("fixtures"),
        &place.path(""),
    );
    place.write("new.json", NEVER_DEPLOYED);
    place
}

fn broken() -> Place {
    Place::damaged(|state| {
        named_mut(state, "assets")["protetc"] = json!(true);
        named_mut(state, "mesh")["dependencies"] = json!([GONE]);
        named_mut(state, "gn-west")["id"] = json!("other");
    })
}

fn live() -> Place {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/prod.json", fixture("drifted.json"));
    place.write("backend/new.json", NEVER_DEPLOYED);
    place.write("backend/listing", r#"[{"name": "dev"}, {"name": "prod"}]"#);
    place
}

#[test]
fn check() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "check s.json",
            "check s.json --preview preview.json --strict",
            "check --preview preview-broken-helm.json",
            "check healthy.json pending-create.json missing.json",
        ],
    );
    transcript.in_each_format(broken, &["check s.json"]);
    transcript.run_all(
        &drifted(),
        &[
            "check checkpoint.json",
            "check s.json --preview refresh-preview-legacy.json",
            "check --preview preview-with-refresh.json",
        ],
    );
    transcript.is("check");
}

#[test]
fn apply() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "apply s.json -r match-location-case -r refresh-noise --dry-run",
            "apply s.json -r match-location-case --expect-no-changes",
            "apply s.json -r match-location-case",
            "apply s.json -r match-location-case",
            "apply drifted-show-secrets.json -t core -e 'retype: a:b:C' -o out.json",
            "apply drifted.json healthy.json missing.json -r restore-certificate-outputs --dry-run",
        ],
    );
    transcript.in_each_format(broken, &["apply s.json -r fix-integrity"]);
    transcript.run_all(
        &drifted(),
        &[
            "apply s.json -t assets -e 'rename: media' --dry-run",
            "apply s.json -t assets -e 'remove: $.inputs.locaton' --dry-run",
            "apply s.json -t assets -e 'delete: {dependents: true}' --dry-run",
            "apply s.json -t assets -e 'mark-secret: $.inputs.name' --dry-run",
            "apply s.json -t ci-editor -e 'reparent: mesh' --dry-run",
            "apply s.json -r set-provider-version --set package=gcp --set to=8.0.0 --dry-run",
            "apply pending-create.json -r adopt-pending-create --set id=db/1 --dry-run",
            "apply checkpoint.json -o export.json --backup-dir kept",
        ],
    );
    let piped = "apply - -r match-location-case";
    let mut ran = drifted().feed(piped, &fixture("drifted.json"));
    ran.out = format!("({} bytes of state)", ran.out.len());
    transcript.add(piped, &ran);
    transcript.is("apply");
}

#[test]
fn move_between_files() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "move s.json new.json -t assets --dest-stack prod --dry-run",
            "move s.json new.json -t assets --dest-stack web/prod",
        ],
    );
    let place = drifted();
    transcript.run_all(
        &place,
        &[
            "move s.json new.json -t assets --dest-stack prod",
            "undo new.json",
        ],
    );
    transcript.is("move");
}

#[test]
fn diff() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "diff s.json healthy.json",
            "diff s.json s.json",
            "diff healthy.json pending-create.json",
            "diff preview.json preview-broken-helm.json",
        ],
    );
    transcript.is("diff");
}

#[test]
fn list_and_show() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "list pending-create.json",
            "list s.json --type 'gcp:storage:*'",
            "show s.json assets",
            "show drifted-show-secrets.json cluster",
        ],
    );
    transcript.run(
        &drifted(),
        "show drifted-show-secrets.json shop-dev --show-secrets",
    );
    transcript.is("list-and-show");
}

#[test]
fn history_and_undo() {
    let edited = || {
        let place = Place::with("drifted-show-secrets.json");
        place.run("apply s.json -r match-location-case").ok();
        place.run("apply s.json -t assets -e 'rename: media'").ok();
        place
    };
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        edited,
        &["undo s.json", "history s.json", "history s.json --prune 1"],
    );
    transcript.run(&drifted(), "history s.json");
    transcript.is("history-and-undo");
}

#[test]
fn recipes() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        Place::empty,
        &[
            "recipes list mongodbatlas",
            "recipes show set-provider-version",
        ],
    );
    let place = Place::empty();
    transcript.run_all(
        &place,
        &[
            "recipes list",
            "recipes list zzzz",
            "recipes new mine",
            "recipes new mine",
            "recipes test mine.yaml fix-integrity",
        ],
    );
    place.write(
        "wrong.yaml",
        "{version: 1, name: wrong, rules: [{steps: [remove: $.inputs.a]}],
          tests: [{name: stays, before: {type: 'a:b:C', inputs: {a: 1}}}]}",
    );
    transcript.run(&place, "recipes test wrong.yaml");
    let mut schema = place.run("recipes schema");
    schema.out = parse(&schema.out).to_string();
    transcript.add("recipes schema", &schema);
    transcript.is("recipes");
}

#[test]
fn help() {
    let mut transcript = Transcript::default();
    let place = Place::empty();
    let commands = "check repair apply move diff list show history undo recipes completions man";
    transcript.run(&place, "--help");
    for command in commands.split(' ') {
        transcript.run(&place, &format!("{command} --help"));
    }
    transcript.is("help");
}

#[test]
fn live_stacks() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        live,
        &[
            "check --stack dev --run-preview",
            "apply --stack dev -r match-location-case",
            "apply --stack dev -r match-location-case --yes --verify",
            "history --stack dev",
            "undo --stack dev --yes",
            "apply --all-stacks -r match-location-case --yes",
            "move --stack dev --stack new -t ci-editor --yes",
        ],
    );
    transcript.is("live");
}

#[test]
fn live_failures() {
    let harmful = || {
        let place = live();
        place.write("backend/preview.2", fixture("preview-broken-helm.json"));
        place
    };
    let locked = || {
        let place = live();
        place.write("backend/dev.locked", "");
        place
    };
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        harmful,
        &["apply --stack dev -r match-location-case --yes --verify"],
    );
    transcript.in_each_format(
        locked,
        &[
            "apply --all-stacks -r match-location-case --yes",
            "move --stack dev --stack new -t ci-editor --yes",
            "check --stack nope",
        ],
    );
    transcript.run_all(
        &backend(&fixture("pending-create.json")),
        &[
            "apply --stack dev -r clear-pending-operations --yes",
            "undo --stack dev",
        ],
    );
    transcript.is("live-failures");
}

#[test]
fn refusals() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "apply s.json -t asets -e 'rename: x'",
            "apply s.json -r no-such-recipe",
            "apply s.json -r match-location-case --expect 5",
        ],
    );
    transcript.run_all(
        &drifted(),
        &[
            "check",
            "check preview.json",
            "check s.json healthy.json --preview preview.json",
            "check s.json --run-preview",
            "apply s.json",
            "apply s.json -e 'rename: x'",
            "apply s.json -t assets -e 'renam: x'",
            "apply s.json -t assets -e 'remove: $.urn'",
            "apply s.json -t assets -e 'each: {path: $.inputs, steps: [rename: x]}'",
            "apply s.json -t assets -e '{rename: x, only: string}'",
            "apply s.json -t assets -e 'delete: {}'",
            "apply s.json -t issuer-key -e 'delete: {dependents: true}'",
            "apply s.json -t assets -e 'remove: $.id'",
            "apply s.json -r strip-fingerprint-inputs",
            "apply s.json -r set-provider-version --set package=gcp",
            "apply s.json -r fix-integrity --set other=1",
            "apply s.json -r fix-integrity --rehearse",
            "apply s.json -r fix-integrity --expect-sha256 0",
            "apply s.json healthy.json -r fix-integrity -o out.json",
            "apply pending-create.json -r fix-integrity --force",
            "apply checkpoint.json -t assets -e 'rename: x'",
            "move s.json new.json -t assets",
            "move s.json new.json -t mesh --dest-stack prod",
            "move s.json - -t assets",
            "move s.json nothing.json -t assets",
            "diff s.json preview.json",
            "show s.json",
            "show s.json asets",
            "undo s.json",
            "undo -",
            "history nothing.json",
            "repair s.json",
        ],
    );
    transcript.is("refusals");
}

#[test]
fn everyday() {
    let mut transcript = Transcript::default();
    transcript.in_each_format(
        drifted,
        &[
            "find hunter2 drifted-show-secrets.json",
            "find shop-assets s.json healthy.json",
            "restore faults/history-now.json --from faults/history-old.checkpoint.json -t data \
             --dry-run",
            "redact s.json -o copy.json",
            "refactor reports/six-components/state.json --preview \
             reports/six-components/preview.json --dry-run",
        ],
    );
    transcript.run_all(
        &drifted(),
        &[
            "list s.json --graph dot",
            "list s.json --type 'gcp:*' --graph mermaid",
        ],
    );
    transcript.is("everyday");
}

/// The report goes to standard output, and the questions to the terminal.
#[test]
fn repair() {
    let place = Place::with("drifted-show-secrets.json");
    place.write("p.json", fixture("preview.json"));
    let line = "repair s.json --preview p.json -o out.json --save-recipe saved.yaml";
    Terminal::open(&place, &format!("{line} >report"))
        .at("Which way?", ENTER)
        .at("2 changes to 1 resource?", &format!("{UP}{ENTER}"))
        .at("1 change to 1 resource?", ENTER)
        .at("2 changes to 1 resource?", ENTER)
        .at("What next?", &format!("{DOWN}{ENTER}"))
        .at("Which resource?", "ci-editor\r")
        .at("Which property?", "inputs.role\r")
        .at("Remove it", &format!("{DOWN}{ENTER}"))
        .at("New text", "roles/viewer\r")
        .at("1 change to 1 resource?", ENTER)
        .writes();
    let report = place.read("report");
    let saved = place.read("saved.yaml");
    Transcript(format!(
        "$ stackmend {line}\n{report}--- saved.yaml\n{saved}"
    ))
    .is("repair");
}
