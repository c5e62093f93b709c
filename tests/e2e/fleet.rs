//! A reviewed run over three projects of four stacks, on the real CLI.

use serde_json::json;

use crate::common::stacks::{simple, with_provider};
use crate::common::{copy_folder, named, parse};
use crate::rig::{Rig, is_current_cli, wrapped};

const PROJECTS: [&str; 3] = ["data", "net", "web"];
const STACKS: [&str; 4] = ["dev", "qa", "stage", "prod"];
const APPLY: &str = "stackmend apply --recursive -r migrations --once";

/// It would show if it ran twice.
const GROW: &str = "version: 1\nname: grow\nrules:\n  - match: {name: a}\n    steps:\n      - \
                    replace: {path: $.inputs.marks, pattern: \"^\", with: x}\n";

/// Kills its caller once the import into `net`'s `stage` has succeeded.
const KILLER: &str = r#"#!/bin/sh
PATH=${PATH#*:}
pulumi "$@" || exit
case "$PWD $*" in */net" stack import"*--stack=stage*) kill -KILL $PPID ;; esac
"#;

fn add_project(rig: &Rig, project: &str, stacks: &[&str]) {
    rig.write(
        &format!("repository/{project}/Pulumi.yaml"),
        format!("name: {project}\nruntime: python\n"),
    );
    for stack in stacks {
        let mut state = parse(
            &with_provider([simple("a", json!({"marks": ""}))])
                .replace("dev", stack)
                .replace("shop", project),
        );
        state["deployment"]
            .as_object_mut()
            .unwrap()
            .shift_remove("secrets_providers");
        rig.write("new.json", state.to_string());
        rig.sh(&format!(
            "cd repository/{project} && pulumi stack init {stack} && pulumi stack import --file \
             ../../new.json"
        ))
        .ok();
    }
}

fn marks(rig: &Rig, project: &str, stack: &str) -> String {
    let state = rig
        .sh(&format!(
            "pulumi stack export --cwd repository/{project} --stack {stack}"
        ))
        .ok()
        .json();
    named(&state, "a")["inputs"]["marks"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_run_with_a_locked_stack_and_a_kill_is_finished_from_a_fresh_clone() {
    let rig = Rig::new();
    rig.write("repository/migrations/1-grow.yaml", GROW);
    if !is_current_cli() {
        add_project(&rig, "web", &["dev"]);
        rig.sh(&format!("cd repository && {APPLY} --yes"))
            .refuses("3.211.0 or later");
        return assert_eq!(marks(&rig, "web", "dev"), "");
    }
    for project in PROJECTS {
        add_project(&rig, project, &STACKS);
    }
    copy_folder(&rig.path("repository"), &rig.path("clone"));
    let review = rig
        .sh(&format!("cd repository && {APPLY} --dry-run"))
        .ok()
        .says("In all 12 states")
        .out;
    assert_eq!(review.matches("pending: grow").count(), 12);
    let run = format!("{APPLY} --yes {}", review.lines().last().unwrap());

    rig.write(
        "state/.pulumi/locks/organization/data/qa/held.json",
        r#"{"pid":1,"username":"u","hostname":"h","timestamp":"2026-01-01T00:00:00Z"}"#,
    );
    rig.sh(&format!(
        "cd repository && {} {run} --jobs 1; exit $?",
        wrapped(&rig, KILLER)
    ))
    .exits(137);
    assert_eq!(
        [
            ("data", "dev"),
            ("data", "qa"),
            ("net", "stage"),
            ("web", "dev")
        ]
        .map(|(project, stack)| marks(&rig, project, stack)),
        ["x", "", "x", ""]
    );

    rig.sh(&format!("cd clone && {run}"))
        .exits(3)
        .says("currently locked");
    rig.sh("cd clone/data && pulumi cancel --yes --stack qa")
        .ok();
    let last = rig.sh(&format!("cd clone && {run}")).ok().out;
    assert_eq!(last.matches("done already").count(), 11);
    for project in PROJECTS {
        assert_eq!(
            STACKS.map(|stack| marks(&rig, project, stack)),
            ["x"; 4],
            "{project}"
        );
    }

    rig.sh("cd clone/web && stackmend undo --stack prod --yes")
        .ok();
    let pending = rig
        .sh(&format!("cd repository && {APPLY} --stack prod --dry-run"))
        .ok()
        .out;
    assert_eq!(
        (
            pending.matches("pending: grow").count(),
            marks(&rig, "web", "prod").as_str()
        ),
        (1, "")
    );
}

#[test]
fn a_record_outlasts_an_update() {
    let rig = Rig::healthy();
    let first = rig.run("apply -r strip-fingerprint-inputs --once --yes");
    if !is_current_cli() {
        first.refuses("3.211.0 or later");
        return;
    }
    first.ok();
    rig.sh("pulumi up --yes --skip-preview").ok();
    assert_eq!(
        rig.run("apply -r strip-fingerprint-inputs --once --json")
            .ok()
            .json()["skipped"],
        true
    );
}
