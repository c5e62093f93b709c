//! The output in the guide and in the README's picture is what the commands print. `make docs` rewrites both.

use std::path::Path;

use serde_json::json;

use crate::cli::picture;
use crate::common::scripted::backend;
use crate::common::stacks::deletes_and_creates;
use crate::common::terminal::{ENTER, Terminal};
use crate::common::{Place, ROOT, copy_folder, fixture, parse};
use crate::diagnose::upgrade::typed;

pub const COLUMNS: u16 = 100;

fn is_current(name: &str, text: &str) {
    let path = Path::new(ROOT).join("docs").join(name);
    if std::env::var_os("STACKMEND_WRITE_DOCS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "docs/{name} is out of date: run `make docs`"
    );
}

/// What `line` prints on a terminal. Standard error goes through a file, so that no spinner is drawn.
fn screen(place: &Place, line: &str) -> String {
    let shown = Terminal::of_size(place, &format!("{line} 2>stderr"), COLUMNS, 50).screen();
    let notes = place.read("stderr");
    assert!(!notes.contains("error"), "{line}: {notes}");
    notes + shown.trim_end() + "\n"
}

pub fn scene(name: &str) -> Place {
    let without = |steps: &str| {
        Place::with("healthy.json")
            .unlocked()
            .run(&format!("apply s.json {steps} -o -"))
            .ok()
            .out
    };
    let healthy = fixture("healthy.json");
    match name {
        "lost" => {
            let lost = without("-t assets -e 'delete: {dependents: true}'");
            let later = lost.replace("roles/editor", "roles/viewer");
            with_history(&[&healthy, &lost, &later], &later)
        }
        "healthy" => {
            let place = Place::empty().unlocked();
            place.write("state.json", healthy);
            place
        }
        "interrupted" => {
            let cloud = serde_json::json!({"jobs": {"name": "jobs", "size": 9, "arn": "arn:jobs"}});
            let place = crate::adoption::adopt::interrupted(&["jobs", "mail"], cloud);
            let state = place
                .read("s.json")
                .replace("a:b:C", "acme:index:Queue")
                .replace("providers:a", "providers:acme");
            place.write("state.json", state);
            let cloud = place.json("cloud.json");
            crate::asking::plugin::with_plugin(place, "acme", &cloud)
        }
        "renamed-volume" => renamed_volume(),
        "upgrade" => upgrade(),
        "asked" => {
            let place = crate::asking::answers::stack(
                serde_json::json!({"size": "7 GB"}),
                serde_json::json!({}),
            );
            let rename = |text: String| {
                text.replace("a:b:C", "acme:index:Disk")
                    .replace("providers:a", "providers:acme")
                    .replace("::x", "::data")
            };
            place.write("state.json", rename(place.read("s.json")));
            let cloud = place.json("cloud.json");
            crate::asking::plugin::with_plugin(place, "acme", &cloud)
        }
        folder => {
            let place = Place::empty().unlocked();
            copy_folder(
                &Path::new(ROOT).join("fixtures").join(folder),
                &place.path(""),
            );
            place
        }
    }
}

/// The selected stack of Pulumi Cloud, which holds `now` after updates that left `states`.
fn with_history(states: &[&str], now: &str) -> Place {
    let place = backend(now).unlocked();
    place.write("backend/url", "https://app.example.com/me");
    place.write("backend/listing", r#"[{"name": "dev", "current": true}]"#);
    let mut history = Vec::new();
    for (version, state) in (1..).zip(states) {
        place.write(&format!("backend/version.{version}"), state);
        let time = format!("2026-03-0{version}T09:00:00Z");
        history.push(json!({"version": version, "kind": "update", "result": "succeeded", "startTime": time, "resourceChanges": {"same": 1}}));
    }
    place.write("backend/history", json!(history).to_string());
    place
}

fn renamed_volume() -> Place {
    let claim = |name| {
        let mut claim = typed(
            "C",
            name,
            json!({"metadata": {"name": "orders"}}),
            json!({}),
        );
        claim["sourcePosition"] = json!("project:///index.ts#12,5");
        claim
    };
    let mut preview = parse(&deletes_and_creates(
        &[claim("data")],
        &[claim("orders-data")],
    ));
    preview["changeSummary"] = json!({"create": 1, "delete": 1});
    let place = Place::empty();
    place.write(
        "preview.json",
        preview
            .to_string()
            .replace("a:b:C", "kubernetes:core/v1:PersistentVolumeClaim"),
    );
    place
}

fn upgrade() -> Place {
    let resources = vec![
        typed("Disk", "data", json!({}), json!({"size": 7})),
        typed("Queue", "jobs", json!({"legacy": true}), json!({})),
    ];
    let state = crate::diagnose::upgrade::state(resources, json!({}));
    let place = crate::diagnose::upgrade::with_both(Place::empty(), "acme", &state);
    let text = state.to_string().replace("a:b:", "acme:index:");
    place.write("state.json", text.replace("providers:a", "providers:acme"));
    place
}

#[test]
fn the_guides_output_is_current() {
    let guide = std::fs::read_to_string(Path::new(ROOT).join("docs/guide.md")).unwrap();
    let mut parts = guide.split("<!-- scene: ");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (name, rest) = part.split_once(" -->\n```console\n").unwrap();
        let (block, prose) = rest.split_once("```\n").unwrap();
        let place = scene(name);
        let lines = block
            .lines()
            .filter_map(|line| line.strip_prefix("$ stackmend "));
        let runs: Vec<String> = lines
            .map(|line| format!("$ stackmend {line}\n{}", screen(&place, line)))
            .collect();
        text += &format!(
            "<!-- scene: {name} -->\n```console\n{}```\n{prose}",
            runs.join("\n")
        );
    }
    assert!(text.matches("$ stackmend").count() >= 8);
    is_current("guide.md", &text);
}

#[test]
fn the_readmes_picture_is_current() {
    let place = scene("asked");
    let line = "repair state.json";
    let shown = Terminal::of_size(&place, &format!("{line} --color always"), COLUMNS, 50)
        .at("(y/n)", "y\r")
        .at("Skip", ENTER)
        .at("(y/n)", "y\r")
        .screen();
    is_current(
        "run.svg",
        &picture::svg(
            &format!("\x1b[1m$ stackmend {line}\x1b[0m\n{shown}"),
            COLUMNS.into(),
        ),
    );
}
