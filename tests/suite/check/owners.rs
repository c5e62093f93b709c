//! One owner for each object, whichever command makes the edit.

use serde_json::{Value, json};

use crate::common::scripted::{backend, with_editor};
use crate::common::stacks::{self, PREFIX, simple, with_provider};
use crate::common::*;

const RESTORE: &str = "restore s.json --from earlier.json -t a";

#[track_caller]
fn refuses_and_leaves(place: &Place, line: &str, cause: &str) -> Ran {
    let before = place.read("s.json");
    let ran = place.run(line).refuses(cause);
    assert_eq!(place.read("s.json"), before);
    ran
}

fn typed(token: &str, name: &str, id: &str, inputs: Value) -> Value {
    let mut resource = simple(name, inputs);
    resource["urn"] = json!(format!("{PREFIX}{token}::{name}"));
    (resource["type"], resource["id"]) = (json!(token), json!(id));
    resource
}

fn then_and_now(then: Value, now: Value) -> Place {
    let place = Place::holding(with_provider([now]));
    place.write("earlier.json", with_provider([then]));
    place
}

#[test]
fn restore_refuses_an_object_that_has_since_been_retyped() {
    let place = recorded("faults/restore-retyped");
    refuses_and_leaves(&place, &format!("{RESTORE} --force"), "a (aws:s3:BucketV2)");
    place
        .run("restore s.json --from earlier.json --lost")
        .ok()
        .says("lost none");
    let version = |token: &str| typed(token, "a", "web/app", json!({"metadata": {"name": "app"}}));
    let place = then_and_now(
        version("kubernetes:batch/v1beta1:CronJob"),
        version("kubernetes:batch/v1:CronJob"),
    );
    refuses_and_leaves(
        &place,
        &format!("{RESTORE} --force"),
        "two resources would manage it",
    );
}

#[test]
fn restore_asks_for_force_where_it_cannot_tell_two_objects_apart() {
    for now in [
        typed("a:b:C", "b", "main", json!({"ownerName": "new"})),
        typed("a:b:Renamed", "a", "main", json!({"ownerName": "old"})),
    ] {
        let place = then_and_now(
            typed("a:b:C", "a", "main", json!({"ownerName": "old"})),
            now,
        );
        refuses_and_leaves(&place, RESTORE, "may be a second owner");
        place.run(&format!("{RESTORE} --force")).ok();
    }
}

#[test]
fn restore_brings_back_what_only_shares_an_id_with_another_object() {
    let branch = |name: &str| typed("a:b:C", name, "main", json!({"repository": name}));
    then_and_now(branch("a"), branch("b")).run(RESTORE).ok();
    let bucket = |token: &str| typed(token, "a", "assets", json!({"bucket": "assets"}));
    then_and_now(bucket("a:s3:Bucket"), bucket("a:s3:BucketPolicy"))
        .run(RESTORE)
        .ok();
}

#[test]
fn restore_refuses_the_id_of_a_copy_that_awaits_deletion_under_a_newer_provider() {
    let place = recorded("faults/restore-pending-delete");
    refuses_and_leaves(&place, &format!("{RESTORE} --force"), "marked for deletion")
        .says("delete-shadows-live");
}

#[test]
fn restore_refuses_a_provider_that_now_points_elsewhere_and_its_hint_works() {
    let place = recorded("faults/restore-other-region");
    let refusal = refuses_and_leaves(&place, RESTORE, "another `region`");
    refuses_and_leaves(
        &place,
        "restore s.json --from earlier.json -t main",
        "another `region`",
    );
    let rename = refusal
        .err
        .split("`stackmend ")
        .nth(1)
        .unwrap()
        .split('`')
        .next()
        .unwrap();
    place.run(&rename.replace("OLD", "earlier.json")).ok();
    place.run("restore s.json --from renamed.json -t a").ok();
    let state = place.json("s.json");
    assert!(
        named(&state, "a")["provider"]
            .as_str()
            .unwrap()
            .contains("::old-main::")
    );
    assert_eq!(named(&state, "old-main")["inputs"]["region"], "us-east-1");
}

#[test]
fn no_command_gives_an_object_a_second_owner() {
    let state = with_provider([
        simple("a", json!({"name": "a"})),
        simple("b", json!({"name": "b"})),
    ]);
    let place = with_editor(
        Place::holding(&state),
        r#"sed -i.old 's/"id": "b"/"id": "a"/' "$1""#,
    );
    place.write(
        "d.json",
        with_provider([typed("a:b:C", "other", "a", json!({}))]).replace("dev", "prod"),
    );
    for line in [
        "apply s.json -t b -e 'set: {path: $.id, value: a}' --force",
        "apply s.json -t b -e 'set: {path: $.id, value: a}' --dry-run",
        "edit s.json b --yes --force",
        "move s.json d.json -t a --force",
    ] {
        refuses_and_leaves(&place, line, "second owner");
    }
}

#[test]
fn owners_that_were_two_already_stop_no_edit() {
    let twins = ["a", "b"].map(|name| typed("a:b:C", name, "one", json!({})));
    let place = Place::holding(with_provider(twins));
    place.write("earlier.json", place.read("s.json"));
    place.write("d.json", stacks::export([]).replace("dev", "prod"));
    place
        .run("apply s.json -t a -e 'rename: c'")
        .ok()
        .says("shared-id");
    place.run("move s.json d.json --type a:b:C").ok();
    std::fs::remove_file(place.path("d.json")).unwrap();
    place
        .run("restore s.json --from earlier.json --lost")
        .ok()
        .says("shared-id");
}

#[test]
fn a_default_does_not_pair_two_resources() {
    let place = recorded("faults/pair-by-default");
    let report = place
        .run("refactor s.json --preview p.json --json")
        .ok()
        .json();
    assert_eq!(
        (&report["pairs"], &report["written"]),
        (&json!([]), &json!(false))
    );
}

#[test]
fn a_provider_for_another_account_is_not_taken_for_the_old_one() {
    let place = recorded("faults/other-account");
    let before = place.read("s.json");
    place
        .run("refactor s.json --preview p.json")
        .ok()
        .says("another `assumeRole`")
        .says("left alone");
    assert_eq!(place.read("s.json"), before);
    place.write(
        "p.json",
        place.read("p.json").replace("222222222222", "111111111111"),
    );
    place
        .run("refactor s.json --preview p.json")
        .ok()
        .says("gets the provider other");
}

#[test]
fn a_saved_mapping_refuses_a_stack_in_which_its_grounds_do_not_hold() {
    let place = recorded("faults/saved-recipe-wrong-stack");
    // The same stack, but for a list whose first and last items have changed places.
    let reordered = |file: &str| {
        place
            .read(file)
            .replace("bucket-0", "bucket-x")
            .replace("bucket-2", "bucket-0")
            .replace("bucket-x", "bucket-2")
    };
    place.write("dev.json", reordered("s.json").replace("prod", "dev"));
    place.write(
        "p.json",
        reordered("preview-keyed.json").replace("prod", "dev"),
    );
    place.write("like-dev.json", reordered("s.json"));
    place
        .run("refactor dev.json --preview p.json --save-recipe r.yaml")
        .ok();
    refuses_and_leaves(
        &place,
        "apply s.json -r r.yaml",
        "the mapping is for the resource whose `name` is \"prod-",
    );
    place
        .run("apply like-dev.json -r r.yaml")
        .ok()
        .hides("only by a number");
    assert_eq!(
        named(&place.json("like-dev.json"), "backup")["inputs"]["name"],
        "prod-backup"
    );
}

#[test]
fn a_mapping_without_grounds_does_what_it_did_and_warns_of_its_numbers() {
    let place = recorded("faults/saved-recipe-wrong-stack");
    place.write("r.yaml", fixture("format-1/mapping.yaml"));
    place
        .run("apply s.json -r r.yaml")
        .ok()
        .says("only by a number");
    assert_eq!(
        named(&place.json("s.json"), "media")["inputs"]["name"],
        "prod-backup"
    );
}

/// A stack whose update was killed while it created the queues `names`.
fn creating(names: &[&str]) -> Place {
    let mut state = parse(&with_provider([]));
    let pending = names.iter().map(|name| {
        let mut queue = simple(name, json!({"name": format!("{name}-1a2b3c4")}));
        queue.as_object_mut().unwrap().shift_remove("id");
        json!({"resource": queue, "type": "creating"})
    });
    state["deployment"]["pending_operations"] = pending.collect();
    backend(&format!("{state:#}"))
}

fn adopt(name: &str, id: &str) -> String {
    format!("-e '{{use: adopt-pending-create, targets: {name}, with: {{id: \"{id}\"}}}}'")
}

#[test]
fn swapped_ids_are_not_adopted() {
    let place = creating(&["orders", "billing"]);
    let swapped = [
        adopt("orders", "https://q/billing-1a2b3c4"),
        adopt("billing", "https://q/orders-1a2b3c4"),
    ];
    place
        .run(&format!("apply --stack dev {} --yes", swapped.join(" ")))
        .refuses("has the `name` of billing");
    assert!(!place.read("backend/calls").contains("import"));
}

#[test]
fn an_adopted_object_with_another_name_is_refused_or_rolled_back() {
    for can_rehearse in [true, false] {
        let place = creating(&["orders"]);
        let mut found = simple("orders", json!({"name": "billing-1a2b3c4"}));
        found["outputs"] = found["inputs"].clone();
        place.write("backend/refreshed", with_provider([found]));
        if !can_rehearse {
            place.write("backend/no-rehearsal", "");
        }
        let ran = place.run(&format!(
            "apply --stack dev {} --yes",
            adopt("orders", "q-17")
        ));
        ran.exits(if can_rehearse { 2 } else { 3 })
            .says("has another `name` than the interrupted create");
        assert!(named(&place.json("backend/dev.json"), "orders").is_null());
    }
}

#[test]
fn after_an_undo_the_backups_pending_creates_can_still_be_adopted() {
    let place = creating(&["orders", "billing"]);
    place
        .run(&format!(
            "apply --stack dev {} {} --yes",
            adopt("orders", "q-1"),
            adopt("billing", "q-2")
        ))
        .ok();
    place
        .run("undo --stack dev --yes")
        .ok()
        .says("still takes a create from there");
    // The real import drops them.
    place.write("backend/dev.json", with_provider([]));
    for (name, id) in [("orders", "q-2"), ("billing", "q-1")] {
        place
            .run(&format!(
                "apply --stack dev -r adopt-pending-create -t {name} --set id={id} --yes"
            ))
            .ok();
        let state = place.json("backend/dev.json");
        assert_eq!(named(&state, name)["id"], id);
        assert!(state["deployment"].get("pending_operations").is_none());
    }
}
