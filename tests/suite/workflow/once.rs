//! `--once`: each recipe runs on a stack one time, whatever is cut off, and on whichever machine.

use serde_json::json;

use crate::common::scripted::backend;
use crate::common::stacks::{secret, simple, with_provider};
use crate::common::{Place, files_under, fixture, named, parse};

/// A recipe that shows how often it ran.
pub const GROW: &str = "version: 1\nname: grow\nrules:\n  - match: {name: a}\n    steps:\n      - \
                        replace: {path: $.inputs.marks, pattern: \"^\", with: x}\n";
const APPLY: &str = "apply --stack dev -r grow.yaml --once --yes";

fn stack() -> Place {
    let place = backend(&with_provider([simple("a", json!({"marks": ""}))]));
    place.write("backend/version", "v3.211.0");
    place.write("grow.yaml", GROW);
    place
}

fn marks(place: &Place) -> String {
    named(&place.json("backend/dev.json"), "a")["inputs"]["marks"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn tags(place: &Place) -> Vec<String> {
    files_under(&place.path("backend/dev.tags"))
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect()
}

fn go_to_another_machine(place: &Place) {
    let _ = std::fs::remove_dir_all(place.path(".stackmend"));
}

#[test]
fn a_recipe_runs_once_and_a_dry_run_says_what_is_pending() {
    let place = stack();
    let pending = place
        .run("apply --stack dev -r grow.yaml --once --dry-run --json")
        .ok()
        .json();
    assert_eq!(
        pending["once"],
        json!([{"name": "grow", "status": "pending"}])
    );
    assert!(tags(&place).is_empty());

    place.run(APPLY).ok().says("Recorded on the stack: grow");
    go_to_another_machine(&place);
    let again = place.run(&format!("{APPLY} --json")).ok().json();
    assert_eq!(
        [
            &again["skipped"],
            &again["written"],
            &again["once"][0]["status"]
        ],
        [&json!(true), &json!(false), &json!("done")]
    );
    assert_eq!(marks(&place), "x");

    place.write(
        "later.yaml",
        GROW.replace("grow", "later").replace("with: x", "with: z"),
    );
    place.run(&format!("{APPLY} -r later.yaml")).ok();
    assert_eq!((marks(&place).as_str(), tags(&place).len()), ("zx", 2));
}

#[test]
fn a_kill_at_any_write_neither_repeats_nor_loses_a_recipe() {
    for moment in [
        "tag.1", "tag.2", "export.2", "import.1", "export.3", "tag.3", "tag.4",
    ] {
        let place = stack();
        place.write(
            "later.yaml",
            GROW.replace("grow", "later").replace("with: x", "with: z"),
        );
        place.write(&format!("backend/signal.{moment}"), "KILL");
        let both = format!("{APPLY} -r later.yaml");
        place.run(&both).exits(-1);
        go_to_another_machine(&place);
        place.run(&both).ok();
        assert_eq!(marks(&place), "zx", "{moment}");
        assert!(
            tags(&place).len() == 2 && tags(&place).iter().all(|tag| tag.starts_with("v1 done")),
            "{moment}"
        );
    }
}

#[test]
fn a_kill_after_an_edit_to_a_secret_alone_is_seen_too() {
    let place = stack();
    place.write(
        "backend/dev.json",
        with_provider([simple("a", json!({"marks": secret(&json!(""))}))]),
    );
    place.write("backend/signal.import.1", "KILL");
    place.run(APPLY).exits(-1);
    go_to_another_machine(&place);
    place.run(APPLY).ok();
    assert_eq!(
        named(&place.json("backend/dev.json"), "a")["inputs"]["marks"],
        secret(&json!("x"))
    );
}

#[test]
fn where_the_stack_moved_on_after_a_kill_the_user_is_asked_to_look() {
    let place = stack();
    place.write("backend/signal.import.1", "KILL");
    place.run(APPLY).exits(-1);
    place
        .run("apply --stack dev -t a -e 'set: {path: $.inputs.size, value: 2}' --yes")
        .ok();
    let refusal = place
        .run(APPLY)
        .refuses("nothing tells whether it has the edit");
    assert_eq!(marks(&place), "x");

    let confirm = refusal
        .err
        .split('`')
        .find(|part| part.starts_with("pulumi stack tag set"))
        .unwrap();
    let arguments = confirm
        .strip_prefix("pulumi ")
        .unwrap()
        .replace("--stack dev", "--stack=dev");
    assert!(
        place
            .program(place.path("bin/pulumi"), &arguments)
            .status()
            .unwrap()
            .success()
    );
    place.run(APPLY).ok();
    assert_eq!(marks(&place), "x");
}

#[test]
fn a_failed_import_leaves_no_record_and_a_failed_record_is_finished_later() {
    let place = stack();
    place.write("backend/dev.locked", "");
    place.run(APPLY).refuses("currently locked");
    assert!(tags(&place).is_empty());

    std::fs::remove_file(place.path("backend/dev.locked")).unwrap();
    place.write("backend/tag.4", "");
    place.run(APPLY).exits(3).says("its record is not finished");
    place.run(APPLY).ok();
    assert!(marks(&place) == "x" && tags(&place)[0].starts_with("v1 done"));
}

#[test]
fn a_rolled_back_recipe_is_not_on_record() {
    let place = stack();
    let deleted = json!({"op": "delete", "urn": simple("a", json!({}))["urn"], "oldState": simple("a", json!({}))});
    place.write("backend/preview.1", json!({"steps": []}).to_string());
    place.write("backend/preview.2", json!({"steps": [deleted]}).to_string());
    place
        .run(&format!("{APPLY} --verify"))
        .refuses("rolled back");
    assert!(marks(&place).is_empty() && tags(&place).is_empty());
}

#[test]
fn changed_rules_parameters_or_targets_are_an_error_and_changed_words_are_not() {
    let place = stack();
    let recipe = GROW
        .replace("rules:", "params: [mark]\nrules:")
        .replace("with: x", "with: \"${mark}\"");
    place.write("grow.yaml", &recipe);
    place.run(&format!("{APPLY} --set mark=x")).ok();

    place.write(
        "grow.yaml",
        format!("# Reviewed.\nsummary: Grows\n{recipe}").replace('\n', "\r\n"),
    );
    place.run(&format!("{APPLY} --set mark=x")).ok();
    for other in ["--set mark=y", "--set mark=x -t a"] {
        place
            .run(&format!("{APPLY} {other}"))
            .refuses("with other rules, parameters or targets");
    }
    place.write("grow.yaml", recipe.replace("\"^\"", "\"$\""));
    place
        .run(&format!("{APPLY} --set mark=x"))
        .refuses("pulumi stack tag rm stackmend:grow");
    assert_eq!(marks(&place), "x");
}

#[test]
fn undo_takes_the_record_back_and_a_redo_returns_it() {
    let place = stack();
    place.run(APPLY).ok();
    let recorded = tags(&place);
    place
        .run("undo --stack dev --yes")
        .ok()
        .says("`grow` comes off the stack's record");
    assert!(marks(&place).is_empty() && tags(&place).is_empty());
    place.run("undo --stack dev --to 2 --yes").ok();
    assert_eq!((marks(&place).as_str(), tags(&place)), ("x", recorded));
}

#[test]
fn a_record_goes_also_where_pulumi_keeps_the_last_tag() {
    let place = stack();
    let has_record = || place.path("backend/dev.tags/stackmend:grow").exists();
    place.write("backend/last-tag-stays", "");
    place.run(APPLY).ok();
    place.run("undo --stack dev --yes").ok();
    assert!(!has_record());
    place.run(APPLY).ok();
    assert_eq!(marks(&place), "x");

    // As an earlier release left the stack.
    std::fs::remove_file(place.path("backend/dev.tags/stackmend")).unwrap();
    place.run("undo --stack dev --yes").ok();
    assert!(!has_record() && marks(&place).is_empty());
}

#[test]
fn a_record_that_stays_is_never_said_to_be_gone() {
    let place = stack();
    place.write("backend/version", "v3.249.0");
    place.write("backend/last-tag-stays", "");
    place.run(APPLY).ok();
    assert_eq!(tags(&place).len(), 1);
    place
        .run("undo --stack dev --yes")
        .exits(3)
        .says("and kept it");
}

#[test]
fn a_kill_within_an_undo_leaves_the_record_true() {
    for moment in ["tag.3", "import.2"] {
        let place = stack();
        place.run(APPLY).ok();
        place.write(&format!("backend/signal.{moment}"), "KILL");
        place.run("undo --stack dev --yes").exits(-1);
        go_to_another_machine(&place);
        place.run(APPLY).ok();
        assert_eq!(marks(&place), "x", "{moment}");
    }
}

#[test]
fn a_recipe_that_changes_nothing_is_recorded_with_consent() {
    let place = stack();
    place.write("grow.yaml", GROW.replace("name: a}", "name: absent}"));
    place
        .run("apply --stack dev -r grow.yaml --once")
        .refuses("no terminal");
    assert!(tags(&place).is_empty());
    place.run(APPLY).ok().says("The state needed no change");
    assert_eq!(tags(&place).len(), 1);
}

#[test]
fn names_that_a_tag_cannot_hold_stay_apart() {
    let place = stack();
    let long = "2026-12-26-a-very-long-name-for-a-migration";
    for end in ["one", "two"] {
        place.write(
            &format!("all/{end}.yaml"),
            GROW.replace("grow", &format!("{long}-{end}")),
        );
    }
    for _ in 0..2 {
        place.run("apply --stack dev -r all --once --yes").ok();
    }
    assert_eq!((marks(&place).as_str(), tags(&place).len()), ("xx", 2));
}

#[test]
fn without_tags_or_a_name_it_is_refused() {
    let place = stack();
    place
        .run("apply backend/dev.json -r grow.yaml --once")
        .refuses("a file has none");
    place
        .run(&format!("{APPLY} -r grow.yaml"))
        .refuses("two are called `grow`");
    place
        .run(&format!("{APPLY} -e 'remove: $.inputs.marks'"))
        .exits(2);
    place.write("backend/dev.tags/stackmend:grow", "v2 done");
    place.run(APPLY).refuses("Upgrade stackmend");
    std::fs::remove_dir_all(place.path("backend/dev.tags")).unwrap();

    place.write("backend/version", "v3.210.0");
    place.run(APPLY).refuses("3.211.0 or later");
    assert_eq!(marks(&place), "");
    place.write("backend/url", "https://app.example.com/me");
    place.run(APPLY).ok();
}

#[test]
fn records_of_version_1_are_read() {
    let frozen = parse(&fixture("format-1/tags.json"));
    for (case, state) in [
        ("done", "x"),
        ("applying", "x"),
        ("applying", ""),
        ("undoing", "x"),
        ("undoing", ""),
    ] {
        let place = stack();
        place.write(
            "backend/dev.json",
            with_provider([simple("a", json!({"marks": state}))]),
        );
        place.write(
            "backend/dev.tags/stackmend:grow",
            frozen[case].as_str().unwrap(),
        );
        place.run(APPLY).ok();
        assert_eq!(marks(&place), "x", "{case} on `{state}`");
    }
}

#[test]
fn a_restore_to_before_a_recorded_recipe_says_how_to_remove_the_record() {
    let place = stack();
    place.write("old.json", place.read("backend/dev.json"));
    place.run(APPLY).ok();
    place
        .run("restore --stack dev --from old.json --yes")
        .ok()
        .says("--once would still skip")
        .says("pulumi stack tag rm stackmend:grow --stack dev");
    assert_eq!(marks(&place), "");
}

#[test]
fn a_stack_that_was_made_after_a_recipe_gets_its_record_and_no_edit() {
    let place = stack();
    place
        .run("apply --stack dev -r grow.yaml --once --mark-done --dry-run")
        .ok();
    assert!(tags(&place).is_empty());
    place
        .run(&format!("{APPLY} --mark-done"))
        .ok()
        .says("No recipe was run")
        .says("Recorded on the stack: grow");
    assert_eq!(
        place.run(&format!("{APPLY} --json")).ok().json()["skipped"],
        true
    );
    assert_eq!(marks(&place), "");
}
