//! `list`, `show` and `diff`.

use serde_json::json;

use crate::common::*;

#[test]
fn list_draws_the_tree_with_flags() {
    let place = Place::with("pending-create.json");
    place
        .run("list s.json")
        .ok()
        .says("│     └─ google-native:compute/v1:Subnetwork  gke-subnet\n")
        .says("issuer-key  [protected]")
        .says("orders-db  [pending: creating]");
    let listed = place
        .run("list s.json --type gcp:storage:Bucket --json")
        .ok()
        .json();
    assert_eq!(
        (
            listed["resources"].as_array().unwrap().len(),
            &listed["resources"][0]["id"]
        ),
        (1, &json!("buckets/assets"))
    );
}

#[test]
fn show_gives_the_provider_and_the_dependents() {
    let place = Place::with("drifted.json");
    place
        .run("show s.json assets")
        .ok()
        .says("inputs.location: \"AU\"")
        .says("version 6.67.1")
        .says("index (gcp:storage:BucketObject), as its dependency");
    place.run("show s.json 'linkerd-*'").refuses("ambiguous");
    place
        .run("show s.json gke-subnet --show-secrets")
        .refuses("no passphrase is set");
}

#[test]
fn diff_tells_added_removed_renamed_and_changed() {
    let place = Place::with("drifted-show-secrets.json");
    place
        .run("apply s.json -t index -e 'rename: page' -o t.json")
        .ok();
    place.run("apply t.json -t ci-editor -e 'delete: {}'").ok();
    place
        .run(
            "apply t.json -t linkerd-control-plane -e 'set: {path: $.inputs.values.db.password, \
             value: swordfish}'",
        )
        .ok();
    place
        .run("diff s.json t.json")
        .exits(1)
        .says("0 added, 1 removed, 1 renamed, 1 changed")
        .hides("hunter2")
        .hides("swordfish")
        .hides("password");
    place
        .run("diff t.json s.json --show-secrets")
        .exits(1)
        .says("1 added")
        .says("\"swordfish\"");
}

#[test]
fn secrets_are_equal_when_they_open_and_else_not_comparable() {
    let place = Place::with("drifted.json");
    place.write("t.json", fixture("drifted-show-secrets.json"));
    assert!(
        place.run("diff s.json t.json --json").ok().json()["not_comparable"]
            .as_u64()
            .unwrap()
            > 0
    );
    assert_eq!(
        place
            .unlocked()
            .run("diff s.json t.json --json")
            .ok()
            .json()["not_comparable"],
        0
    );
}

#[test]
fn two_exports_that_differ_only_in_iam_etags_are_refresh_noise() {
    let place = Place::with("drifted.json");
    place.write("t.json", fixture("drifted.json").replace("BwX2", "BwX3"));
    assert_eq!(
        place
            .run("diff s.json t.json --json")
            .exits(1)
            .findings("recipe"),
        ["refresh-noise"]
    );
    place.write(
        "t.json",
        place.read("t.json").replace("roles/editor", "roles/owner"),
    );
    assert_eq!(
        place
            .run("diff s.json t.json --json")
            .exits(1)
            .findings("recipe"),
        [""; 0]
    );
}

#[test]
fn two_machines_previews_disagree_on_the_helm_releases() {
    let place = Place::with("preview.json");
    place.write("t.json", fixture("preview-broken-helm.json"));
    assert_eq!(
        place
            .run("diff s.json t.json --json")
            .exits(1)
            .findings("recipe"),
        ["drop-stale-resource-names"; 2]
    );
    place.run("diff s.json s.json").ok();
    place.write("u.json", fixture("drifted.json"));
    place
        .run("diff s.json u.json")
        .refuses("one is a state and the other a preview");
}
