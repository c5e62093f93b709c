//! SST, through a stand-in; and checkpoints that stay checkpoints.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::stacks::{PREFIX, ROOT_URN};
use crate::common::terminal::Terminal;
use crate::common::*;

const EDIT: &str = "-t gn-west -e rename:\\ gn-east";
const FINGERPRINTS: &str = "-r strip-fingerprint-inputs";

fn deployment(is_of_sst: bool) -> Value {
    let mut state = parse(&fixture("drifted.json"));
    if is_of_sst {
        let urn = format!("{PREFIX}sst:aws:Bucket::Files");
        let component =
            json!({"urn": urn, "custom": false, "type": "sst:aws:Bucket", "parent": ROOT_URN});
        resources(&mut state).push(component);
    }
    state["deployment"].take()
}

fn checkpoint(is_of_sst: bool) -> String {
    let holder = json!({"stack": "organization/shop/dev", "config": {"shop:a": "1"}, "latest": deployment(is_of_sst)});
    format!("{:#}\n", json!({"version": 3, "checkpoint": holder}))
}

fn app() -> Place {
    let place = Place::empty().unlocked();
    place.write("home/dev.json", checkpoint(true));
    let bare = json!({"stack": "organization/shop/dev", "latest": deployment(true)});
    place.write("home/dev.export", format!("{bare:#}\n"));
    std::fs::create_dir(place.path("bin")).unwrap();
    symlink(
        Path::new(ROOT).join("tests/common/sst.sh"),
        place.path("bin/sst"),
    )
    .unwrap();
    symlink(BINARY, place.path("bin/stackmend")).unwrap();
    let path = format!("{}:/usr/bin:/bin", place.path("bin").display());
    place.env("PATH", path)
}

fn sh(place: &Place, script: &str) -> Ran {
    let mut command = place.program("/bin/sh", "-c");
    command.arg(script);
    Ran::of(command, "")
}

fn line_with<'t>(text: &'t str, words: &str) -> &'t str {
    let found = text.lines().find(|line| line.contains(words));
    found
        .unwrap_or_else(|| panic!("no `{words}` in {text}"))
        .trim()
}

fn is_cured(place: &Place) -> bool {
    let line = format!("apply home/dev.json {FINGERPRINTS} --expect-no-changes");
    place.json("home/dev.json")["checkpoint"]["config"]["shop:a"] == "1"
        && place.run(&line).code == 0
}

#[test]
fn a_kept_checkpoint_keeps_every_byte_outside_the_edit() {
    let pretty = checkpoint(false);
    let forms = [
        pretty.replace("\n          \"custom\"", "\n\t\"custom\""),
        pretty.replace('\n', "\r\n"),
        parse(&pretty).to_string(),
        format!("{:#}", parse(&pretty)["checkpoint"]),
        pretty,
    ];
    for text in forms {
        let place = Place::empty();
        place.write("stacks/dev.json", &text);
        place
            .run(&format!("apply stacks/dev.json {EDIT}"))
            .refuses("--keep-checkpoint");
        place
            .run(&format!("apply stacks/dev.json {EDIT} --keep-checkpoint"))
            .ok()
            .hides("pulumi stack import");
        assert_eq!(
            place.read("stacks/dev.json"),
            text.replace("::gn-west", "::gn-east")
        );
        assert_eq!(files_under(&place.path("stacks")).len(), 1);
        place.run("undo stacks/dev.json").ok();
        assert_eq!(place.read("stacks/dev.json"), text);
        let piped = place.feed(&format!("apply - {EDIT} --keep-checkpoint"), &text);
        assert_eq!(piped.ok().out, text.replace("::gn-west", "::gn-east"));
    }
}

#[test]
fn a_result_that_the_checkpoint_cannot_hold_is_refused() {
    let place = Place::holding(checkpoint(false)).unlocked();
    let newer = json!({"version": 4, "features": ["taint"], "deployment": deployment(true)});
    place.write("newer.json", newer.to_string());
    place
        .run("restore s.json --from newer.json --keep-checkpoint")
        .refuses("than the checkpoint declares");
    assert_eq!(place.read("s.json"), checkpoint(false));
}

#[test]
fn a_guided_repair_is_the_whole_job_and_its_backup_survives() {
    let place = app();
    let shown = Terminal::of_script(
        &place,
        "EDITOR='stackmend repair --keep-checkpoint' sst state edit",
    )
    .takes_the_last_of_four()
    .writes();
    assert!(is_cured(&place), "{shown}");
    assert!(files_under(&place.path(".sst")).is_empty());
    let way_back = line_with(&shown, "stackmend undo");
    assert_eq!(
        way_back,
        "EDITOR='stackmend undo --keep-checkpoint' sst state edit --stage dev"
    );
    sh(&place, way_back).ok();
    assert_eq!(place.read("home/dev.json"), checkpoint(true));
    sh(&place, line_with(&shown, "stackmend apply")).ok();
    assert!(is_cured(&place));
}

#[test]
fn an_export_of_sst_is_cured_by_the_commands_that_are_printed() {
    let place = app();
    let checked = sh(
        &place,
        "sst state export >state.json && stackmend check state.json",
    )
    .ok()
    .hides("not checked")
    .says("`EDITOR='stackmend repair --keep-checkpoint' sst state edit --stage dev`");
    let cure = line_with(&checked.out, FINGERPRINTS).replace("--dry-run", "--json");
    let report = sh(&place, &cure).ok().json();
    assert_eq!(place.json("export.json")["version"], 3);
    sh(&place, report["import"].as_str().unwrap()).ok();
    assert!(is_cured(&place));
}

/// The lines of a run, as SST prints them, around its `events`.
fn run_of(command: &str, stage: &str, events: &str) -> String {
    format!(
        "SST 3.19.0  ready!\n\n➜  App:        shop\n   Stage:      {stage}\n\n~  {command}\n\n{events}"
    )
}

#[test]
fn its_output_is_read_and_answered_with_its_commands() {
    let place = app();
    let check = |log: String| {
        place.write("sst.log", log);
        place.run("check home/dev.export --log sst.log --json")
    };
    let of_log = |ran: &Ran, code: &str| {
        let report = ran.json();
        let all = report["findings"].as_array().unwrap().iter();
        let found: Vec<Value> = all.filter(|it| it["code"] == code).cloned().collect();
        assert_eq!(found.len(), 1, "{report:#}");
        found[0].clone()
    };
    let locked = "|  Locked      A concurrent update was detected on the app. Run `sst unlock` to remove the lock and try again.\n";
    let finding = of_log(&check(run_of("Deploy", "dev", locked)), "stack-locked");
    assert!(
        finding["hint"]
            .as_str()
            .unwrap()
            .contains("`sst unlock --stage dev`")
    );

    let error = "Files sst:aws:Bucket → assets gcp:storage:Bucket\nsomething new went wrong\n";
    let failed = format!(
        "|  Error       {error}|  Updated     index gcp:storage:BucketObject (1.2s)\n\n✕  Failed    \n\n{error}\n"
    );
    let finding = of_log(&check(run_of("Refresh", "dev", &failed)), "no-known-cause");
    assert!(finding["urn"].as_str().unwrap().ends_with("::assets"));
    assert!(
        finding["message"]
            .as_str()
            .unwrap()
            .contains("“something new went wrong”")
    );

    check(run_of("Deploy", "prod", &failed)).refuses("the log is of `prod`");
    let then = |events: &str| {
        let later = run_of("Deploy", "dev", &format!("{events}\n✓  Complete    \n"));
        check(run_of("Deploy", "dev", &failed) + &later)
    };
    then("|  Updated     Files sst:aws:Bucket → assets gcp:storage:Bucket (1.2s)\n")
        .ok()
        .hides("something new");
    // It may have had `--target`.
    then("|  Updated     index gcp:storage:BucketObject\n").says("something new");
    for ending in ["", "\n✕  Interrupted    \n"] {
        let events = format!("|  Created     index gcp:storage:BucketObject\n{ending}");
        of_log(&check(run_of("Deploy", "dev", &events)), "interrupted-run");
    }
}

#[test]
fn no_advice_for_its_reports_names_a_command_of_pulumi() {
    for (folder, symptom) in [
        ("reports/sst-state-lost-entries", "--log error.txt"),
        ("reports/sst-deleted-by-hand", "--preview p.json"),
    ] {
        recorded(folder)
            .run(&format!("check s.json {symptom}"))
            .hides("`pulumi ");
    }
}

#[test]
fn its_diff_is_a_preview() {
    let urn = format!("{PREFIX}sst:aws:Bucket$aws:s3/bucket:Bucket::FilesBucket");
    let old = json!({"type": "aws:s3/bucket:Bucket", "urn": urn, "custom": true, "id": "files", "inputs": {}});
    let place = Place::holding(format!(
        "{:#}",
        json!([{"op": "delete", "urn": urn, "old": old, "new": null}])
    ));
    place
        .run("check --preview s.json --gate")
        .exits(1)
        .says("FilesBucket");
    place.write("s.json", "[]\n");
    place
        .run("check --preview s.json --gate")
        .exits(1)
        .says("when it fails");
}

#[test]
fn each_command_of_a_finding_is_ssts_and_a_name_that_looks_like_one_stays() {
    let place = Place::empty();
    let mut state = json!({"version": 3, "deployment": deployment(true)});
    let urn = format!("{PREFIX}a:b:C::pulumi up");
    let old = json!({"urn": urn, "type": "a:b:C", "custom": true, "id": "x", "parent": ROOT_URN, "taint": true});
    resources(&mut state).push(old.clone());
    place.write("s.json", state.to_string());
    let steps = json!([{"op": "replace", "urn": urn, "oldState": old, "newState": old}]);
    place.write("p.json", json!({"steps": steps}).to_string());
    place
        .run("check s.json --preview p.json --gate")
        .says("`pulumi up` (`a:b:C`)");

    place.write(
        "up.log",
        "error: Missing required configuration variable 'shop:size'",
    );
    let report = place.run("check s.json --log up.log --json");
    report.says(r#""settled_by":"sst diff --stage dev""#);
}
