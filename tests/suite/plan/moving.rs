//! `move` between files.

use serde_json::{Value, json};

use crate::common::*;

const NEVER_DEPLOYED: &str = "{\n    \"version\": 3,\n    \"deployment\": null\n}\n";

#[test]
fn a_split_carries_children_providers_and_secrets_into_a_new_stack() {
    let place = Place::with("drifted.json")
        .unlocked()
        .env("STACKMEND_DEST_PASSPHRASE", "other");
    place.write("d.json", NEVER_DEPLOYED);
    place
        .run("move s.json d.json -t mesh")
        .refuses("--dest-stack");
    place
        .run("move s.json d.json -t mesh --dest-stack k8s/prod")
        .ok()
        .says("linkerd-crds -> gke-subnet")
        .says("first d.json, then s.json")
        .says("both halves back:\n  stackmend undo s.json")
        .hides("hunter2");
    assert_eq!(*named(&place.json("s.json"), "linkerd-crds"), Value::Null);
    assert_eq!(
        named(&place.json("d.json"), "linkerd-crds")["urn"],
        "urn:pulumi:prod::k8s::shop:k8s:Mesh$kubernetes:helm.sh/v3:Release::linkerd-crds"
    );
    place.run("check s.json --strict").ok();
    assert!(!place.read("d.json").contains("plaintext"));
    let there = Place::holding(place.read("d.json")).env("PULUMI_CONFIG_PASSPHRASE", "other");
    place
        .run("undo d.json")
        .ok()
        .says("Restored s.json")
        .says("empties that stack")
        .says("--file d.json --stack prod");
    there.run("check s.json --strict").ok();
    there
        .run("show s.json linkerd-control-plane --show-secrets")
        .ok()
        .says("hunter2");
}

#[test]
fn a_merge_reuses_an_equal_provider_and_refuses_a_collision() {
    let place = Place::with("drifted-show-secrets.json");
    place
        .run("apply s.json -r rename-stack --set stack=prod -o d.json")
        .ok();
    place
        .run("apply d.json -t ci-editor -e 'set: {path: $.id, value: other}'")
        .ok();
    place
        .run("move s.json d.json -t ci-editor")
        .refuses("already has ci-editor");
    place.run("apply d.json -t ci-editor -e 'delete: {}'").ok();
    place
        .run("move s.json d.json -t ci-editor")
        .ok()
        .says("is equal, and is used");
    assert_eq!(resources(&mut place.json("d.json")).len(), 16);
    for file in ["s.json", "d.json"] {
        place.run(&format!("check {file} --strict")).ok();
    }
}

#[test]
fn neither_file_is_written_unless_both_can_be() {
    let place = Place::with("drifted.json");
    place.write("d.json", NEVER_DEPLOYED);
    place
        .run("move s.json d.json -t mesh --dest-stack prod")
        .refuses("no passphrase is set");
    place.write("open.json", fixture("drifted-show-secrets.json"));
    place
        .run("move open.json d.json -t mesh --dest-stack prod")
        .refuses("no secrets provider yet")
        .says("with an empty program");
    place
        .run("move s.json d.json -t assets --dest-stack prod --dry-run")
        .ok();
    let broken = Place::damaged(|state| named_mut(state, "mesh")["id"] = json!("x"));
    place.write("broken.json", broken.read("s.json"));
    place
        .run("move broken.json d.json -t assets --dest-stack prod")
        .refuses("1 error from before");
    place.write("sub/s.json", fixture("drifted.json"));
    place.write("sub/.stackmend", "a file in the way of the backup");
    place
        .run("move sub/s.json d.json -t assets --dest-stack prod")
        .refuses("cannot write to");
    assert_eq!(
        (place.read("s.json"), place.read("d.json")),
        (fixture("drifted.json"), NEVER_DEPLOYED.to_owned())
    );
}
