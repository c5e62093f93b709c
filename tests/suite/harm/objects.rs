//! Advice, or a write, that would lose an object.

use serde_json::{Value, json};

use crate::asking::answers::{resource, stack};
use crate::common::scripted::backend;
use crate::common::stacks::{PREFIX, deletes_and_creates, simple, with_provider};
use crate::common::{Place, fixture, named, parse, recorded};

const GATE: &str = "check s.json --preview p.json --gate";

fn sample(path: &str) -> String {
    fixture(&format!("faults/{path}"))
}

/// The stack `dev` after a database has moved to `data`, with the state from before as its first update.
fn after_a_move() -> Place {
    let place = backend(&sample("move-then-restore/state.json"));
    place.write("backend/data.json", sample("move-then-restore/data.json"));
    place.write(
        "backend/listing",
        json!([{"name": "dev"}, {"name": "data"}]).to_string(),
    );
    place.write("backend/url", "https://cloud.example.com");
    place.write("backend/history", json!([{"version": 1}]).to_string());
    place.write(
        "backend/version.1",
        sample("move-then-restore/earlier.json"),
    );
    place
}

#[test]
fn what_was_moved_is_not_lost_and_cannot_be_restored() {
    let place = after_a_move();
    place
        .run("log --stack dev")
        .ok()
        .says("Moved to `data`: db")
        .hides("restore");
    for scope in ["", "--lost", "-t db --force"] {
        place
            .run(&format!("restore --stack dev --from 1 {scope} --yes"))
            .refuses("second owner");
    }
    assert_eq!(
        place.read("backend/dev.json"),
        sample("move-then-restore/state.json")
    );
}

#[test]
fn an_object_that_two_stacks_own_is_reported_and_neither_may_delete_it() {
    let place = after_a_move();
    let both = sample("move-then-restore/earlier.json");
    place.write("backend/dev.json", &both);
    place
        .run("check --all-stacks --strict")
        .exits(1)
        .says("shared-id");
    place.write(
        "p.json",
        deletes_and_creates(&[named(&parse(&both), "db").clone()], &[]),
    );
    place
        .run("check --stack dev --preview p.json")
        .exits(1)
        .says("`data` keeps this very object");
}

#[test]
fn namesakes_in_two_stacks_are_two_objects() {
    let made = |stack: &str, created: &str| {
        let mut role = simple("app", json!({"name": "app"}));
        role["created"] = json!(created);
        with_provider([role])
            .replace("dev", stack)
            .replace("::p\"", &format!("::{stack}\""))
            .replace("\"p\"", &format!("\"{stack}\""))
    };
    let place = backend(&with_provider([]));
    place.write("old.json", made("dev", "2026-01-01T00:00:00Z"));
    place.write("backend/prod.json", made("prod", "2026-02-01T00:00:00Z"));
    place.write(
        "backend/listing",
        json!([{"name": "dev"}, {"name": "prod"}]).to_string(),
    );
    place.run("restore --stack dev --from old.json --yes").ok();
    place.run("check --all-stacks --strict").ok();
}

#[test]
fn an_undo_takes_both_halves_of_a_move_from_either_end() {
    let empty = r#"{"version": 3, "deployment": null}"#;
    for (first, second) in [("s.json", "there/d.json"), ("there/d.json", "s.json")] {
        let place = Place::with("drifted-show-secrets.json").unlocked();
        place.run("apply s.json -r strip-fingerprint-inputs").ok();
        let before = place.read("s.json");
        place.write("old.json", &before);
        place.write("there/d.json", empty);
        place
            .run("move s.json there/d.json -t core --dest-stack prod")
            .ok();
        place
            .run("restore s.json --from old.json --lost")
            .refuses("second owner");
        place.run(&format!("undo {first}")).ok();
        assert_eq!(
            [place.read("s.json"), place.read("there/d.json")],
            [before.as_str(), empty]
        );
        // A script that undoes both must not take an earlier edit back with its second command.
        place
            .run(&format!("undo {second}"))
            .ok()
            .says("Nothing was written");
        assert_eq!(
            [place.read("s.json"), place.read("there/d.json")],
            [before.as_str(), empty]
        );
    }
}

#[test]
fn half_of_a_move_is_not_undone_while_the_other_has_later_edits() {
    let place = Place::with("drifted-show-secrets.json").unlocked();
    place.write("d.json", r#"{"version": 3, "deployment": null}"#);
    place
        .run("move s.json d.json -t core --dest-stack prod")
        .ok();
    place.run("apply d.json -r strip-fingerprint-inputs").ok();
    place.run("undo s.json --force").refuses("edited since");
    place.run("apply s.json -t assets -e 'rename: media'").ok();
    place.run("undo s.json --to 1").refuses("second owner");
}

#[test]
fn another_spelling_of_an_id_and_another_id_of_an_arn_are_one_object() {
    for folder in ["second-owner-azure-case", "second-owner-same-arn"] {
        recorded(&format!("faults/{folder}"))
            .run("restore s.json --from earlier.json --lost --force")
            .refuses("second owner");
    }
}

#[test]
fn what_a_dynamic_resource_is_about_to_delete_is_not_adopted_and_stops_the_gate() {
    recorded("faults/gate-dynamic-to-real")
        .run(GATE)
        .exits(1)
        .says("the id or the name of ledger");
    recorded("faults/change-type")
        .run(GATE)
        .says("the id or the name of ledger")
        .hides("routine");

    let place = stack(json!({}), json!({}));
    let mut dynamic = simple("old", json!({"name": "x"}));
    dynamic["type"] = json!("pulumi-nodejs:dynamic:Resource");
    dynamic["urn"] = json!(format!("{PREFIX}pulumi-nodejs:dynamic:Resource::old"));
    let wanted = simple("x", resource("x", json!({}))["inputs"].take());
    place.write(
        "s.json",
        with_provider([dynamic.clone(), resource("y", json!({}))]),
    );
    place.write("p.json", deletes_and_creates(&[dynamic], &[wanted]));
    for given in ["", "--map x=x"] {
        place
            .run(&format!("adopt s.json --preview p.json {given}"))
            .says("`up` would delete that");
        assert_eq!(*named(&place.json("s.json"), "x"), Value::Null);
    }
}

#[test]
fn no_alias_is_advised_where_it_does_nothing() {
    let lookup = recorded("faults/alias-on-get");
    lookup
        .run(GATE)
        .exits(1)
        .hides("aliases")
        .says("stackmend refactor");
    let aliased = |place: Place| {
        let report = place
            .run("refactor s.json --preview p.json --aliases typescript --json")
            .ok()
            .json();
        let aliases = report["aliases"].as_array().unwrap().iter();
        let name = |it: &Value| {
            it["urn"]
                .as_str()
                .unwrap()
                .rsplit("::")
                .next()
                .unwrap()
                .to_owned()
        };
        aliases.map(name).collect::<Vec<_>>()
    };
    assert_eq!(aliased(lookup), [""; 0]);
    assert_eq!(
        aliased(recorded("faults/change-type")),
        ["api-settings", "web"]
    );
}

#[test]
fn an_old_copy_that_holds_data_is_not_let_go() {
    let ran = recorded("faults/half-replaced")
        .run("check s.json --json")
        .hides("Let it");
    assert!(ran.faults().contains(&"stuck-delete".to_owned()));
}

#[test]
fn check_offers_no_change_of_kind_that_refactor_would_refuse() {
    let queue = simple("jobs", json!({"name": "jobs"}));
    for (token, is_offered) in [("a:b:Topic", false), ("a:b:CV2", true)] {
        let new = parse(&queue.to_string().replace("a:b:C", token));
        let place = Place::holding(with_provider([queue.clone()]));
        let preview = deletes_and_creates(std::slice::from_ref(&queue), &[new]);
        place.write("p.json", preview);
        let report = place.run("check s.json --preview p.json --json").json();
        let finding = &report["findings"][0];
        assert_eq!(finding["code"], "likely-rename");
        assert_eq!(finding["cures"] != json!([]), is_offered, "{finding}");
        let refactored = place.run("refactor s.json --preview p.json --dry-run");
        assert_eq!(refactored.code == 0, is_offered);
    }
}

#[test]
fn a_map_across_kinds_needs_the_provider_to_read_the_object() {
    recorded("faults/change-type")
        .run("refactor s.json --preview p.json --map ledger=ledger")
        .refuses("two providers");
    recorded("faults/refactor-map-across-kinds")
        .run("refactor s.json --preview p.json --map x=b")
        .refuses("two kinds of object");
    for (object, code) in [(json!({}), 0), (json!("no such type"), 2)] {
        let place = stack(json!({}), object);
        let x = resource("x", json!({}));
        let retyped = parse(
            &simple("z", x["inputs"].clone())
                .to_string()
                .replace("a:b:C", "a:b:D"),
        );
        place.write("p.json", deletes_and_creates(&[x], &[retyped]));
        place
            .run("refactor s.json --preview p.json --map x=z --ask")
            .exits(code);
    }
}

#[test]
fn a_delete_in_a_preview_with_a_refresh_stops_the_gate() {
    recorded("faults/gate-refresh-run-program")
        .run(&format!("{GATE} --json"))
        .exits(1)
        .says("holds-data");
}

#[test]
fn creates_after_a_refresh_that_found_nothing_stop_the_gate() {
    recorded("faults/gate-refresh-wrong-account")
        .run(&format!("{GATE} --json"))
        .exits(1)
        .says("refresh-loses")
        .says("wrong-account");
}

#[test]
fn an_object_whose_entry_was_lost_and_made_again_is_named() {
    let place = recorded("faults/lost-then-recreated");
    place
        .run("restore s.json --from earlier.json --lost")
        .ok()
        .says("`databaseinstances/db`")
        .says("restore -t db")
        .hides("lost none");
    for (changes, is_named) in [
        (json!({"create": 1}), true),
        (json!({"create": 1, "replace": 1}), false),
    ] {
        place.write("h/dev-1.checkpoint.json", place.read("earlier.json"));
        place.write("h/dev-2.checkpoint.json", place.read("s.json"));
        place.write(
            "h/dev-2.history.json",
            json!({"result": "succeeded", "resourceChanges": changes}).to_string(),
        );
        assert_eq!(place.run("log h").ok().out.contains("-t db"), is_named);
    }
}

#[test]
fn a_restore_edits_what_it_was_told_to() {
    let place = recorded("faults/restore-path-id-swapped");
    let restore = |more: &str| place.run(&format!("restore s.json --from earlier.json {more}"));
    let alone = restore("-t a --path id --json")
        .exits(2)
        .says("select b too")
        .json();
    assert!(
        alone["changes"][0]["urn"]
            .as_str()
            .unwrap()
            .ends_with("::a")
    );
    restore("-t a --path bucket").refuses("had another id");
    assert_eq!(
        place.read("s.json"),
        sample("restore-path-id-swapped/state.json")
    );
    restore("-t a -t b --path id")
        .ok()
        .hides("no longer tracks");
    assert_eq!(place.json("s.json"), place.json("earlier.json"));
}

#[test]
fn a_backends_own_file_is_not_written_while_its_stack_is_locked() {
    let (place, file) = (Place::empty(), "state/.pulumi/stacks/shop/dev.json");
    let lock = "state/.pulumi/locks/organization/shop/dev/one.json";
    let edit = format!("apply {file} --keep-checkpoint -t assets -e 'rename: media'");
    place.write(file, fixture("checkpoint.json"));
    place.write(lock, "{}");
    place.run(&edit).refuses("locked");
    std::fs::remove_file(place.path(lock)).unwrap();
    place.run(&edit).ok();
    place.write(lock, "{}");
    place.run(&format!("undo {file}")).refuses("locked");
}

#[test]
fn a_later_run_ends_a_failure_only_if_it_came_to_that_resource() {
    let place = recorded("faults/targeted-up-ends-failure");
    let check = || {
        place
            .run("check s.json --log error.txt --json")
            .findings("code")
    };
    assert_eq!(check(), ["no-known-cause"]);
    let reached =
        "    pulumi:pulumi:Stack shop-dev  \n ~  kubernetes:core/v1:ConfigMap cm updated (1s)\n";
    place.write(
        "error.txt",
        place
            .read("error.txt")
            .replace("    pulumi:pulumi:Stack shop-dev  \n", reached),
    );
    assert_eq!(check(), [""; 0]);
}

#[test]
fn a_stored_command_is_shown_as_it_is_stored() {
    let place = recorded("faults/sst-json-alters-values");
    let shown = place.run("show s.json job --json").ok().json();
    assert_eq!(
        shown["resources"][0]["state"]["inputs"],
        named(&place.json("s.json"), "job")["inputs"]
    );
}
