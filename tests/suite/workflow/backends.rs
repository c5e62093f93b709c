//! A bucket's own objects: its history, its locks, and the copies of a lost stack. The lab has real ones.

use serde_json::{Value, json};

use crate::asking::answers::resource;
use crate::asking::plugin::{with_plugin, with_program};
use crate::common::scripted::backend;
use crate::common::stacks::{simple, with_provider};
use crate::common::terminal::Terminal;
use crate::common::{Place, files_under, named, parse};

pub const LOST: &str = "checkpoint-lost";

/// Of the resources `r0` to below `r{count}`, written at that minute.
fn checkpoint(count: usize) -> String {
    let all = (0..count).map(|at| simple(&format!("r{at}"), json!({})));
    let mut deployment = parse(&with_provider(all))["deployment"].take();
    deployment["manifest"]["time"] = json!(format!("2026-01-01T00:{:02}:00Z", count % 60));
    json!({"version": 3, "checkpoint": {"stack": "dev", "latest": deployment}}).to_string()
}

fn put(place: &Place, key: &str, bytes: impl AsRef<[u8]>) {
    place.write(&format!("backend/bucket/.pulumi/{key}"), bytes);
}

/// A stack whose checkpoint is cut short, after three updates.
fn damaged() -> Place {
    let place = backend(&with_provider([]));
    place.write("backend/dev.damaged", "");
    put(&place, "stacks/shop/dev.json", &checkpoint(4)[..90]);
    put(&place, "stacks/shop/dev.json.bak", checkpoint(3));
    for count in 1..=2 {
        put(
            &place,
            &format!("backups/shop/dev/dev.{count}.json"),
            checkpoint(count),
        );
    }
    put(&place, "backups/shop/dev/dev.3.json", "");
    place
}

#[test]
fn log_reads_a_bucket_where_pulumi_does_and_fetches_one_state_more_than_it_shows() {
    let place = backend(&with_provider([]));
    place.write(
        "backend/url",
        "s3://one?endpoint=minio%3A9000&disableSSL=true&profile=ops",
    );
    for at in 1..=500 {
        put(
            &place,
            &format!("history/shop/dev/dev-{at}.checkpoint.json"),
            checkpoint(at % 7),
        );
        put(
            &place,
            &format!("history/shop/dev/dev-{at}.history.json"),
            r#"{"kind": "refresh"}"#,
        );
    }
    let report = place.run("log --stack dev --limit 5 --json").ok().json();
    assert_eq!(
        (&report["searched"], &report["updates"][1]["kind"]),
        (&json!(5), &json!("refresh"))
    );
    let calls = place.read("backend/service-calls");
    assert_eq!(calls.matches(".checkpoint.json -").count(), 6);
    assert!(
        calls
            .lines()
            .all(|it| it.contains("--profile=ops --endpoint-url=http://minio:9000"))
    );
    place.run("restore --stack dev --from 3 -t r2 --yes").ok();
    named(&place.json("backend/dev.json"), "r2");
}

#[test]
fn a_tool_that_is_missing_or_refused_is_named_and_no_password_is_on_its_command_line() {
    for (url, tool) in [
        ("s3://one", "aws"),
        ("gs://one", "gcloud"),
        ("azblob://one", "az"),
        ("postgres://me:swordfish@db/state", "psql"),
    ] {
        let place = backend(&with_provider([]));
        place.write("backend/url", url);
        place
            .run("log --stack dev")
            .refuses(&format!("`{tool}` could not read the backend"))
            .hides("swordfish");
        assert!(!place.read("backend/service-calls").contains("swordfish"));
    }
    let place = backend(&with_provider([]));
    place.write("backend/url", "ftp://one");
    place
        .run("log --stack dev")
        .refuses("cannot read a `ftp` backend");
}

#[test]
fn a_lost_checkpoint_is_named_with_its_good_copies_and_restored_after_they_are_saved() {
    let place = damaged();
    place.run("list --stack dev").refuses("Import nothing yet");
    place.run("check --stack dev --run-preview --gate").exits(2);
    let report = place.run("check --stack dev --json").exits(1).json();
    let finding = &report["findings"][0];
    assert_eq!(finding["code"], LOST);
    assert!(
        finding["message"]
            .as_str()
            .unwrap()
            .contains("dev.json` has 90 bytes")
    );
    let cures = finding["cures"].as_array().unwrap();
    let copies: Vec<&Value> = cures.iter().map(|it| &it["args"][4]).collect();
    let expected = [
        "stacks/shop/dev.json.bak",
        "backups/shop/dev/dev.2.json",
        "backups/shop/dev/dev.1.json",
    ];
    assert_eq!(
        json!(copies),
        json!(expected.map(|key| format!("backend:.pulumi/{key}")))
    );
    assert!(
        cures[2]["summary"]
            .as_str()
            .unwrap()
            .ends_with("without r1, r2")
    );

    let restore = format!("restore --stack dev --from {}", copies[0]);
    place
        .run(&format!("{restore} -t r1"))
        .refuses("the whole stack is lost");
    place
        .run(&format!("{restore} --verify --yes"))
        .refuses("no state to roll back to");
    place.run(&format!("{restore} --dry-run")).ok();
    assert!(!place.path(".stackmend/rescued").exists());
    place.run(&format!("{restore} --yes")).ok().hides("Backup:");
    named(&place.json("backend/dev.json"), "r2");
    let saved = files_under(&place.path(".stackmend/rescued"));
    let mut saved: Vec<String> = saved
        .iter()
        .map(|it| std::fs::read_to_string(it).unwrap())
        .collect();
    saved.sort_by_key(String::len);
    assert_eq!(saved, [&checkpoint(4)[..90], &checkpoint(3)]);
    place
        .run("undo --stack dev --yes")
        .refuses("the stack was lost");
}

#[test]
fn a_removed_stack_is_not_made_again_without_its_passphrase_nor_from_another_project() {
    let place = damaged();
    for file in ["dev.json", "bucket/.pulumi/stacks/shop/dev.json"] {
        std::fs::remove_file(place.path(&format!("backend/{file}"))).unwrap();
    }
    put(&place, "stacks/other/dev.json", checkpoint(1));
    let restore = |key: &str| {
        place.run(&format!(
            "restore --stack dev --from backend:.pulumi/{key} --yes"
        ))
    };
    restore("stacks/shop/dev.json.bak").refuses("passphrase");
    restore("stacks/other/dev.json").refuses("a key of this project");
    assert!(!place.read("backend/calls").contains("stack init"));
}

#[test]
fn our_own_last_import_is_a_copy_too() {
    let place = damaged();
    std::fs::remove_file(place.path("backend/dev.damaged")).unwrap();
    let third = "restore --stack dev --from backend:.pulumi/stacks/shop/dev.json.bak --yes";
    place.run(third).ok();
    place
        .run("apply --stack dev -t r2 -e 'rename: newest' --yes")
        .ok();
    place.write("backend/dev.damaged", "");
    let report = place.run("check --stack dev --json").json();
    let summaries = [0, 1].map(|at| report["findings"][0]["cures"][at]["summary"].to_string());
    assert!(
        summaries[0].contains("stackmend's last import") && summaries[1].contains("without newest"),
        "{summaries:?}"
    );
}

#[test]
fn a_whole_checkpoint_that_pulumi_refuses_is_not_taken_for_lost_nor_is_a_misspelt_stack() {
    let place = damaged();
    put(
        &place,
        "stacks/shop/dev.json",
        r#"{"version": 9, "checkpoint": {}}"#,
    );
    for stack in ["dev", "deb"] {
        place
            .run(&format!("check --stack {stack}"))
            .exits(2)
            .hides(LOST);
    }
}

#[test]
fn one_broken_stack_does_not_hide_its_siblings() {
    let place = damaged();
    place.write(
        "backend/prod.json",
        with_provider([]).replace("dev", "prod"),
    );
    put(&place, "stacks/shop/prod.json", checkpoint(0));
    let ran = place.run("check --all-stacks").exits(1);
    ran.says("stack prod  no problems found").says(LOST);
}

#[test]
fn a_lock_comes_first_and_is_released_only_on_a_yes_and_never_under_a_live_process() {
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let locked = |host: &str, pid: u32| {
        let place = backend(&with_provider([]));
        let lock = json!({"pid": pid, "username": "kim", "hostname": host.trim(), "timestamp": "2026-01-01T00:00:00Z"});
        put(
            &place,
            "locks/organization/shop/dev/1.json",
            lock.to_string(),
        );
        place
    };
    for (host, pid, life, keys, is_released) in [
        ("runner-7", 5, "cannot be seen from here", "y\r", true),
        (
            &host,
            i32::MAX as u32,
            "the process has ended",
            "n\r",
            false,
        ),
        (&host, std::process::id(), "still running here", "", false),
    ] {
        let place = locked(host, pid);
        place
            .run("check --stack dev")
            .says("kim locked this stack on")
            .says("days ago")
            .says(life);
        let mut terminal = Terminal::open(&place, "repair --stack dev --yes");
        if !keys.is_empty() {
            terminal = terminal.at("`pulumi cancel`?", keys);
        }
        terminal.at("It runs your program.", "\x03").ends(2);
        assert_eq!(
            place.read("backend/calls").contains("cancel"),
            is_released,
            "{life}"
        );
    }
}

#[test]
fn plugins_get_the_variables_of_the_stacks_environments_or_are_not_started() {
    let state = with_provider([resource("x", json!({}))]);
    let script = "echo \"$CLOUD_ACCOUNT $CLOUD_TOKEN\" | tee seen >&2; exit 1";
    let place = with_program(with_plugin(backend(&state), "a", &json!({})), "a", script)
        .env("CLOUD_ACCOUNT", "mine");
    place.write(
        "Pulumi.dev.yaml",
        "environment:\n  - keys/base\n  - keys/prod\n",
    );
    let variables = |all: Value| json!({"environmentVariables": all}).to_string();
    place.write(
        "backend/environment.base",
        variables(json!({"CLOUD_ACCOUNT": "base", "CLOUD_TOKEN": "Zq7-made-up-token"})),
    );
    place
        .run("check --stack dev --ask")
        .says("environment could not be opened");
    assert!(!place.path("seen").exists());
    place.write(
        "backend/environment.prod",
        variables(json!({"CLOUD_ACCOUNT": "prod"})),
    );
    place
        .run("check --stack dev --ask")
        .hides("Zq7-made-up-token");
    assert_eq!(place.read("seen"), "prod Zq7-made-up-token\n");
    assert!(
        place
            .read("backend/calls")
            .contains("env open organization/keys/prod")
    );
}
