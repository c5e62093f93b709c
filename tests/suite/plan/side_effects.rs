//! An edit does what was asked and no more, and says what it passed over.

use serde_json::json;

use crate::common::scripted::with_editor;
use crate::common::stacks::{deletes_and_creates, simple, with_provider};
use crate::common::*;

#[test]
fn replace_text_warns_of_each_match_in_a_word_or_a_secret_and_of_each_that_it_skips() {
    let place = recorded("faults/replace-in-word").unlocked();
    let ran = place
        .run("apply s.json -r replace-text --set from=dev --set to=prod --dry-run")
        .ok();
    ran.says("`inputs.password` is a secret, and changes too")
        .hides("`inputs.env`")
        .hides("Kq7");
    let asset = json!({"4dabf18193072939515e22adb298388d": "c44067f5952c0a294b673a41bacd8c17", "text": "port 123"});
    let inputs = json!({"own": "vpc-123", "other": "vpc-1234", "port": 123, "file": asset});
    let place = Place::holding(with_provider([simple("a", inputs)]));
    let report = place
        .run("apply s.json -r replace-text --set from=123 --set to=9 --json")
        .ok()
        .json();
    let warnings = advice::texts(&report["recipes"][0]["warnings"]);
    let about = |path: &str| {
        warnings
            .iter()
            .find(|warning| warning.contains(path))
            .map_or("", String::as_str)
    };
    assert!(
        about("inputs.other").contains("in the middle of a word") && about("inputs.own").is_empty(),
        "{warnings:?}"
    );
    assert!(
        about("inputs.port").contains("left alone")
            && about("inputs.file.text").contains("left alone"),
        "{warnings:?}"
    );
}

#[test]
fn a_selection_is_honoured_or_refused() {
    let place = Place::with("healthy.json");
    place
        .run("apply s.json -r forget-secrets -t issuer-key")
        .refuses("which is not selected");
    place
        .run("apply s.json -r forget-provider-resources -t assets")
        .refuses("none of the resources that are selected");
    let remap = r#"remap: [{from: "gcp:storage/bucket:Bucket::assets", to: "gcp:storage/bucket:Bucket::media"}]"#;
    place
        .run(&format!("apply s.json -t issuer-key -e '{remap}'"))
        .refuses("which is not selected");
    assert_eq!(place.read("s.json"), fixture("healthy.json"));
}

fn renamed() -> Place {
    let [old, new] = ["a", "b"].map(|name| simple(name, json!({"name": "one"})));
    let place = Place::holding(with_provider([old.clone()]));
    place.write("p.json", deletes_and_creates(&[old], &[new]));
    place
}

#[test]
fn a_recipe_that_a_dry_run_saved_does_not_stop_the_real_run() {
    let place = renamed();
    let refactor = "refactor s.json --preview p.json --save-recipe r.yaml";
    place
        .run(&format!("{refactor} --dry-run"))
        .ok()
        .says("no state was written");
    place.run(refactor).ok();
    assert!(named(&place.json("s.json"), "b").is_object());
    let other = renamed();
    other.write("r.yaml", "mine");
    other.run(refactor).refuses("exists already");
    assert_eq!(other.read("r.yaml"), "mine");
}

#[test]
fn a_full_disk_leaves_no_torn_recipe_or_redacted_copy() {
    for line in [
        "refactor s.json --preview p.json --dry-run --save-recipe new",
        "redact s.json -o new",
    ] {
        let place = renamed();
        let mut command = place.program("/bin/sh", "-c");
        command.args([
            &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line}"),
            BINARY,
        ]);
        Ran::of(command, "").refuses("cannot write new");
        assert_eq!(files_under(&place.path("")).len(), 2, "{line}");
    }
}

#[test]
fn a_kept_draft_brings_only_the_users_own_change() {
    let state = with_provider([simple("a", json!({"mine": "old", "theirs": "old"}))]);
    for (their_key, is_merged) in [("theirs", true), ("mine", false)] {
        let place = with_editor(
            Place::holding(&state),
            r#"sed -i.old 's/"mine": "old"/"mine": "new"/' "$1""#,
        );
        let refusal = place.run("edit s.json a").refuses("no terminal");
        let again = refusal
            .err
            .split("`stackmend ")
            .last()
            .unwrap()
            .split('`')
            .next()
            .unwrap();
        place
            .run(&format!(
                "apply s.json -t a -e 'set: {{path: $.inputs.{their_key}, value: later}}'"
            ))
            .ok();
        place.write("editor.sh", "");
        let ran = place.run(&format!("{again} --yes"));
        let inputs = named(&place.json("s.json"), "a")["inputs"].clone();
        if is_merged {
            ran.ok();
            assert_eq!(inputs, json!({"mine": "new", "theirs": "later"}));
        } else {
            ran.refuses("has also changed in the state");
            assert_eq!(inputs["mine"], "later");
        }
    }
}

#[test]
fn restore_takes_one_value_or_all_that_was_lost_and_leaves_the_rest() {
    let disk = |name: &str, id: &str, size: u32, kind: &str| {
        let mut resource = simple(name, json!({"size": size, "tier": kind}));
        (resource["id"], resource["outputs"]) = (json!(id), resource["inputs"].clone());
        resource
    };
    let place = Place::holding(with_provider([
        disk("renamed", "d-1", 2, "fast"),
        disk("replaced", "d-9", 2, "fast"),
    ]));
    let then = [
        disk("a", "d-1", 1, "slow"),
        disk("lost", "d-2", 1, "slow"),
        disk("replaced", "d-3", 1, "slow"),
    ];
    place.write("old.json", with_provider(then));
    place
        .run("restore s.json --from old.json --path size")
        .refuses("whose value");
    place
        .run("restore s.json --from old.json -t a --path sise")
        .refuses("neither copy has a value");
    place
        .run("restore s.json --from old.json -t replaced --path size")
        .refuses("another object's");
    place
        .run("restore s.json --from old.json -t a --path size")
        .ok();
    place.run("restore s.json --from old.json --lost").ok();
    let state = place.json("s.json");
    assert_eq!(*named(&state, "renamed"), disk("renamed", "d-1", 1, "fast"));
    assert_eq!(
        *named(&state, "replaced"),
        disk("replaced", "d-9", 2, "fast")
    );
    assert!(named(&state, "lost").is_object() && named(&state, "a").is_null());
}
