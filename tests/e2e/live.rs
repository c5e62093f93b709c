//! `--stack` on the real CLI.

use std::path::Path;

use crate::common::*;
use crate::rig::{CHECKPOINT, Rig, THREE, is_current_cli, wrapped};

const SECRETS: [&str; 3] = ["hunter2", "not-a-real-key", "kind: Config"];

fn holds_no_plaintext(rig: &Rig) {
    let written = files_under(&rig.path(".stackmend"));
    assert!(!written.is_empty());
    for file in written {
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(
            SECRETS.iter().all(|secret| !text.contains(secret)),
            "{file:?}"
        );
    }
}

/// The current CLI logs each of its commands, and marks each plugin that it starts.
fn is_pulumis_own_trace(rig: &Rig, file: &Path) -> bool {
    let is_plugin_mark = file.starts_with(rig.path("home/plugins"))
        && file.extension().is_some_and(|ending| ending == "lastused");
    is_current_cli() && (is_plugin_mark || file.starts_with(rig.path("home/logs")))
}

#[test]
fn a_verified_repair_and_its_undo() {
    let rig = Rig::drifted();
    rig.run(&format!("apply --stack dev {THREE} --verify --yes"))
        .ok()
        .says("4 cured, 0 remaining, 0 new");
    // This encrypts every secret anew, and changes nothing else.
    rig.sh("pulumi stack export --show-secrets | pulumi stack import")
        .ok();
    rig.run("undo --stack dev --yes").ok();
    rig.run("check --stack dev --run-preview")
        .ok()
        .says("The preview has 4 changes");
    holds_no_plaintext(&rig);
}

#[test]
fn secrets_come_from_pulumi_when_only_it_has_the_key() {
    let rig = Rig::drifted();
    let script = format!(
        "#!/bin/sh\nPATH=${{PATH#*:}} PULUMI_CONFIG_PASSPHRASE={PASSPHRASE} exec pulumi \"$@\"\n"
    );
    rig.sh(&format!(
        "{} env -u PULUMI_CONFIG_PASSPHRASE stackmend apply --stack dev {THREE} --yes",
        wrapped(&rig, &script)
    ))
    .ok();
    assert_eq!(rig.changes(""), 0);
    holds_no_plaintext(&rig);
    if is_current_cli() {
        // Pulumi's log of an export or an import is compressed, not encrypted.
        let mut logs = rig
            .sh("gzip -dc home/logs/*stack_export.log home/logs/*stack_import.log")
            .ok();
        for secret in SECRETS {
            logs = logs.hides(secret);
        }
    }
}

#[test]
fn a_competing_write_between_plan_and_import_wins() {
    let rig = Rig::drifted();
    rig.sh("pulumi stack export | stackmend apply - -t index -e 'rename: theirs' -o theirs.json")
        .ok();
    let script = "#!/bin/sh\nPATH=${PATH#*:}\n[ \"$1\" != whoami ] || pulumi stack import --file \
                  theirs.json >&2\nexec pulumi \"$@\"\n";
    rig.sh(&format!(
        "{} stackmend apply --stack dev {THREE} --yes",
        wrapped(&rig, script)
    ))
    .refuses("changed after it was exported");
    rig.run("diff theirs.json --stack dev").ok();
}

#[test]
fn a_rehearsal_leaves_the_stack_the_project_and_the_login_alone() {
    let rig = Rig::drifted();
    let snapshot = || {
        let files = files_under(&rig.path("")).into_iter();
        files
            .map(|file| {
                (
                    std::fs::read(&file)
                        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                        .unwrap(),
                    file,
                )
            })
            .collect::<Vec<_>>()
    };
    rig.sh("pulumi stack export").ok();
    let before = snapshot();
    rig.run("apply --stack dev -r strip-fingerprint-inputs --rehearse --dry-run")
        .ok()
        .says("1 cured, 3 remaining, 0 new");
    rig.run("apply --stack dev -t core-vpc -e 'rename: oops' --rehearse --yes")
        .refuses("the stack was not touched")
        .says("new       delete oops");
    let changed: Vec<_> = snapshot()
        .into_iter()
        .filter(|file| !before.contains(file))
        .map(|(_, file)| file)
        .filter(|file| !is_pulumis_own_trace(&rig, file))
        .collect();
    assert_eq!(changed, Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_harmful_rename_is_rolled_back() {
    let rig = Rig::healthy();
    rig.sh("pulumi stack export --file before.json").ok();
    rig.run("apply --stack dev -t ci-editor -e 'rename: oops' --verify --yes")
        .refuses("rolled back");
    rig.run("diff before.json --stack dev").ok();
    holds_no_plaintext(&rig);
}

#[test]
fn of_five_stacks_a_locked_one_fails_alone_and_a_second_run_finishes() {
    let rig = Rig::drifted();
    for stack in ["a", "b", "c", "d"] {
        let copy = format!(
            "pulumi stack export -s dev | stackmend apply - -r rename-stack --set stack={stack} | \
             pulumi stack import -s {stack}"
        );
        rig.sh(&format!(
            "cp Pulumi.dev.yaml Pulumi.{stack}.yaml && pulumi stack init {stack} --no-select && \
             {copy}"
        ))
        .ok();
    }
    rig.write(
        "state/.pulumi/locks/organization/shop/dev/held.json",
        r#"{"pid":1,"username":"u","hostname":"h","timestamp":"2026-01-01T00:00:00Z"}"#,
    );
    let before = rig.read(CHECKPOINT);
    let apply = format!("apply --all-stacks {THREE} --yes");
    let ran = rig
        .run(&apply)
        .exits(3)
        .says("currently locked")
        .says("The stack is as it was");
    assert_eq!(
        (ran.out.matches(", written").count(), rig.read(CHECKPOINT)),
        (4, before)
    );
    rig.sh("pulumi cancel --yes").ok();
    assert_eq!(rig.run(&apply).ok().out.matches(", written").count(), 1);
    rig.run(&format!("apply --all-stacks {THREE} --expect-no-changes"))
        .ok();
    holds_no_plaintext(&rig);
}
