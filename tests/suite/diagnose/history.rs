//! What a live stack adds to a diagnosis: its history, and Pulumi's own log of the last run.

use serde_json::{Value, json};

use crate::common::advice::{run_cure, texts};
use crate::common::scripted::backend;
use crate::common::stacks::{PREFIX, simple, with_provider};
use crate::common::terminal::{DOWN, ENTER, Terminal};
use crate::common::{Place, files_under, fixture, named};
use crate::diagnose::evidence::step;

/// A stack on Pulumi Cloud that now holds `now`. Each update has a kind, its deletes, and what it left.
pub fn stack(updates: &[(&str, u32, Vec<Value>)], now: Vec<Value>) -> Place {
    let place = backend(&with_provider(now));
    place.write("backend/url", "https://cloud.example.com/me");
    let mut history = Vec::new();
    for (version, (kind, deletes, resources)) in (1..).zip(updates) {
        place.write(
            &format!("backend/version.{version}"),
            with_provider(resources.clone()),
        );
        history.push(json!({
            "version": version, "kind": kind, "result": "succeeded", "startTime": format!("2026-01-01T00:00:{version:02}Z"),
            "resourceChanges": {"delete": deletes},
        }));
    }
    place.write("backend/history", Value::from(history).to_string());
    place
}

pub fn x(input: &str, output: &str) -> Value {
    let mut resource = simple("x", json!({"other": 1, "k": input}));
    resource["outputs"] = json!({"other": 1, "k": output});
    resource
}

/// The preview of a program that says `a`.
pub fn previewing(place: Place, input: &str, output: &str) -> Place {
    let step = step(
        "replace",
        "a:b:C",
        [json!("a"), json!(input), json!(output)],
        true,
    );
    place.write("p.json", json!({"steps": [step]}).to_string());
    place
}

pub const CHECK: &str = "check --stack dev --preview p.json";

pub fn edited_input() -> Place {
    previewing(
        stack(&[("update", 0, vec![x("a", "a")])], vec![x("b", "b")]),
        "b",
        "b",
    )
}

pub fn lost_resource() -> Place {
    let place = stack(&[("update", 0, vec![x("a", "a")])], vec![]);
    place.write(
        "p.json",
        json!({"steps": [{"op": "create", "urn": format!("{PREFIX}a:b:C::x")}]}).to_string(),
    );
    place
}

fn first(place: &Place, line: &str) -> Value {
    place.run(&format!("{line} --json")).json()["findings"][0].clone()
}

#[test]
fn an_edit_is_found_and_taken_back() {
    let edited_output = previewing(
        stack(&[("update", 0, vec![x("a", "a")])], vec![x("a", "b")]),
        "a",
        "b",
    );
    for (place, code) in [
        (edited_output, "output-differs"),
        (edited_input(), "state-changed"),
        (lost_resource(), "lost-resource"),
    ] {
        place
            .run(CHECK)
            .says("No update")
            .says("Do not run `up`")
            .hides("real change");
        let found = first(&place, CHECK);
        assert_eq!(
            (&found["code"], &found["cures"][0]["args"][0]),
            (&json!(code), &json!("restore"))
        );
        run_cure(&place, &found["cures"][0], &found).ok();
        assert_eq!(*named(&place.json("backend/dev.json"), "x"), x("a", "a"));
    }
}

#[test]
fn what_a_refresh_read_from_the_cloud_is_not_taken_back() {
    for (input, code) in [("a", "output-differs"), ("b", "state-changed")] {
        let updates = [
            ("update", 0, vec![x("a", "a")]),
            ("refresh", 0, vec![x(input, "b")]),
            ("update", 0, vec![x(input, "b")]),
        ];
        let found = first(
            &previewing(stack(&updates, vec![x(input, "b")]), input, "b"),
            CHECK,
        );
        assert_eq!(
            (&found["code"], &found["cures"]),
            (&json!(code), &json!([]))
        );
        assert!(
            found["history"]
                .as_str()
                .unwrap()
                .contains("(update 2) read the present one from the cloud"),
            "{found}"
        );
    }
}

#[test]
fn what_the_program_set_back_or_deleted_stays_real() {
    let updates = [
        ("update", 0, vec![x("a", "a")]),
        ("update", 0, vec![x("b", "b")]),
    ];
    assert_eq!(
        first(
            &previewing(stack(&updates, vec![x("b", "b")]), "b", "b"),
            CHECK
        )["code"],
        "real-change"
    );

    let place = stack(
        &[("update", 0, vec![x("a", "a")]), ("update", 1, vec![])],
        vec![],
    );
    place.write("p.json", lost_resource().read("p.json"));
    let found = first(&place, CHECK);
    assert_eq!(
        (&found["code"], &found["cures"]),
        (&json!("real-change"), &json!([]))
    );
}

#[test]
fn the_search_is_bounded_and_says_how_far_it_went() {
    let place = previewing(
        stack(
            &vec![("update", 0, vec![x("a", "b")]); 30],
            vec![x("a", "b")],
        ),
        "a",
        "b",
    );
    place
        .run(CHECK)
        .says("Nothing in the last 20 of 30 updates");
    assert_eq!(
        place
            .read("backend/calls")
            .matches("export --version")
            .count(),
        20
    );
    place.write("backend/url", "s3://bucket");
    place.run(CHECK).says("The history was not searched");
}

/// Pulumi's own log of an `up` whose create of `t` met "already exists".
fn failed_log() -> String {
    fixture("faults/aws-already-exists/pulumi-log.jsonl")
}

/// The logs that Pulumi lists for the stack, the oldest first.
fn keep_logs(place: &Place, logs: &[String]) {
    let mut listed = vec![
        json!({"path": "other", "stack": "organization/other/dev", "timestamp": "2026-02-01T00:00:00.000Z"}),
    ];
    for (at, log) in logs.iter().enumerate() {
        place.write(&format!("backend/log.{at}"), log);
        listed.push(json!({"path": format!("log.{at}"), "stack": "organization/shop/dev", "timestamp": format!("2026-01-02T00:00:0{at}.000Z")}));
    }
    place.write("backend/logs", Value::from(listed).to_string());
}

pub fn after_failed_up() -> Place {
    let token = "aws:index/dynamodbTable:DynamodbTable";
    let table = json!({"urn": format!("{PREFIX}{token}::t"), "type": token, "custom": true, "id": "orders"});
    let place = stack(&[("update", 0, vec![table]), ("update", 0, vec![])], vec![]);
    keep_logs(&place, &[failed_log()]);
    place
}

#[test]
fn the_last_failure_needs_no_saved_log_and_leaves_nothing_on_disk() {
    let place = after_failed_up();
    let before = files_under(&place.path(""));
    place
        .run("check --stack dev --strict")
        .ok()
        .says("`pulumi up` failed at 2026-01-02T00:00:00Z")
        .says("--last");
    let report = place.run("check --stack dev --last --json").json();
    assert_eq!(
        report["last_run"],
        json!({"command": "pulumi up", "time": "2026-01-02T00:00:00Z", "failed": true})
    );
    let [found] = report["findings"].as_array().unwrap().as_slice() else {
        panic!("{report}")
    };
    assert_eq!(found["code"], "already-exists");
    assert_eq!(
        texts(&found["cures"][0]["args"]),
        ["restore", "--stack", "dev", "--from", "1", "-t", "t"]
    );
    for file in files_under(&place.path(""))
        .iter()
        .filter(|file| !before.contains(file))
    {
        assert!(
            !std::fs::read_to_string(file)
                .unwrap()
                .contains("already exists"),
            "{file:?}"
        );
    }
}

#[test]
fn only_a_run_that_got_as_far_ends_a_failure() {
    let passed: String = failed_log()
        .lines()
        .filter(|line| !line.contains("rror") && !line.contains("::t"))
        .map(|line| format!("{line}\n"))
        .collect();
    let preview = passed
        .replace("pulumi up", "pulumi preview")
        .replace("preview=false", "preview=true");
    let own = passed.replace("PULUMI_HOME", "PULUMI_RUN_BY_STACKMEND");
    let killed: String = failed_log()
        .lines()
        .take_while(|line| !line.contains("eventSink"))
        .map(|line| format!("{line}\n"))
        .collect();
    let place = after_failed_up();
    for (later, codes) in [
        (preview, vec!["already-exists"]),
        (own, vec!["already-exists"]),
        (killed, vec!["interrupted-run"]),
        (passed, vec![]),
    ] {
        keep_logs(&place, &[failed_log(), later]);
        assert_eq!(
            place
                .run("check --stack dev --last --json")
                .findings("code"),
            codes
        );
    }
    place.run("check --stack dev --last").says("did not fail");
    place.run("check --stack dev").says("no problems found");
}

#[test]
fn an_edit_that_came_after_a_failure_is_not_called_its_cause() {
    let place = stack(&[("update", 0, vec![x("a", "a")])], vec![x("a", "a")]);
    let error = json!({"level": "INFO", "msg": "eventSink::Error(it went wrong)"});
    let failed: Vec<String> = failed_log()
        .lines()
        .filter(|line| !line.contains("rror") && !line.contains("::t"))
        .map(str::to_owned)
        .chain([error.to_string()])
        .collect();
    keep_logs(&place, &[failed.join("\n")]);
    let last = "check --stack dev --last";
    let report = || place.run(&format!("{last} --json")).json();
    let edit = "apply --stack dev -t x -e 'set: {path: $.outputs.k, value: b}' --yes";
    place.run(edit).ok();

    let after_edit = report();
    assert_eq!(after_edit["findings"][0]["code"], "no-known-cause");
    assert_eq!(after_edit["findings"][0]["cures"], json!([]));
    assert!(after_edit["last_run"]["edited"].is_string());
    for line in [last, "check --stack dev"] {
        place
            .run(line)
            .says("may be cured")
            .hides("may be the cause");
    }

    place.run("undo --stack dev --yes").ok();
    place.run(last).hides("may be cured");

    // The same failure, from a run that began after the edit.
    place.run(edit).ok();
    let listed = place.read("backend/logs");
    place.write("backend/logs", listed.replace("2026-", "2999-"));
    assert_eq!(report()["findings"][0]["cures"][0]["args"][0], "restore");
    place.run(last).hides("may be cured");
}

#[test]
fn a_log_that_cannot_be_had_gets_a_plain_message() {
    let place = backend(&with_provider([]));
    let refuses = |words: &str| {
        place
            .run("check --stack dev --last")
            .refuses(words)
            .says("--log up.log");
        place
            .run("check --stack dev")
            .ok()
            .says("no problems found");
    };
    place.write("backend/version", "v3.125.0");
    refuses("Pulumi 3.125.0 keeps no log");
    keep_logs(&place, &[]);
    refuses("has no log of a run");
    keep_logs(&place, &["something else".to_owned()]);
    refuses("does not know");
    std::fs::remove_file(place.path("backend/log.0")).unwrap();
    refuses("did not decrypt it");
    place
        .run("check backend/dev.json --last")
        .refuses("needs a live stack");
}

#[test]
fn after_a_failed_up_repair_is_all_that_is_typed() {
    let place = after_failed_up();
    // Without a secrets provider, no passphrase is asked for.
    let mut state = place.json("backend/dev.json");
    state["deployment"]
        .as_object_mut()
        .unwrap()
        .shift_remove("secrets_providers");
    place.write("backend/dev.json", state.to_string());
    place.write("backend/listing", r#"[{"name": "dev", "current": true}]"#);
    Terminal::open(&place, "repair")
        .at("From the history?", ENTER)
        .at("Prove the repair?", &format!("{DOWN}{DOWN}{ENTER}"))
        .at("(y/n)", "y\r")
        .ends(0);
    assert_eq!(named(&place.json("backend/dev.json"), "t")["id"], "orders");
    place.run("undo --yes").ok();
    assert!(named(&place.json("backend/dev.json"), "t").is_null());
}

#[test]
fn only_an_up_of_the_whole_stack_shows_what_the_program_said() {
    let whole = json!({"pulumi.version": "3.277.0"});
    let targeted = json!({"pulumi.version": "3.277.0", "pulumi.flag.target": "set"});
    for (ups, environment, expected) in [
        (1, whole, ["real-change", "shown"]),
        (3, targeted, ["state-changed", "shown"]),
        (1, json!({}), ["state-changed", "likely"]),
    ] {
        let mut updates = vec![
            ("update", 0, vec![x("a", "a")]),
            ("refresh", 0, vec![x("b", "b")]),
        ];
        updates.resize(2 + ups, ("update", 0, vec![x("b", "b")]));
        let place = previewing(stack(&updates, vec![x("b", "b")]), "b", "b");
        let mut history = place.json("backend/history");
        for later in &mut history.as_array_mut().unwrap()[2..] {
            later["environment"] = environment.clone();
        }
        place.write("backend/history", history.to_string());
        let found = first(&place, CHECK);
        assert_eq!([&found["code"], &found["certainty"]], expected, "{found}");
    }
}

#[test]
fn an_input_that_a_refresh_rewrote_is_not_blamed_on_its_source() {
    let mut source = simple("source", json!({}));
    source["outputs"] = json!({"arn": "a"});
    let with = |value| vec![source.clone(), x(value, value)];
    let updates = [("update", 0, with("a")), ("refresh", 0, with("b"))];
    let place = previewing(stack(&updates, with("b")), "b", "b");
    let mut preview = place.json("p.json");
    for side in ["oldState", "newState"] {
        preview["steps"][0][side]["propertyDependencies"]["k"] = json!([source["urn"]]);
    }
    place.write("p.json", preview.to_string());
    assert_eq!(first(&place, CHECK)["code"], "state-changed");
}
