//! Graph steps and the recipes that fix a state's structure.

use serde_json::{Value, json};

use crate::common::stacks::PREFIX;
use crate::common::*;

fn edited(place: &Place, line: &str) -> Value {
    place.run(&format!("apply s.json {line}")).ok();
    assert_eq!(place.run("check s.json --json").ok().faults(), [""; 0]);
    place.json("s.json")
}

#[test]
fn a_rename_is_followed_by_every_reference_but_no_id_or_string() {
    let old = format!("{PREFIX}shop:net:Network$google-native:compute/v1:Network::core-vpc");
    let place = Place::damaged(|state| {
        let reference = named(state, "core")["outputs"]["vpc"].clone();
        named_mut(state, "mesh")["outputs"] =
            json!({"hidden": stacks::secret(&reference), "note": old});
    });
    place
        .run("apply s.json -t core-vpc -e 'rename: main' --dry-run")
        .ok()
        .says("5 references followed")
        .says("rename `core-vpc` to `main`");
    let state = edited(&place, "-t core-vpc -e 'rename: main'");
    let new = old.replace("core-vpc", "main");
    assert_eq!(named(&state, "main")["id"], "networks/core-vpc");
    assert_eq!(
        named(&state, "gke-subnet")["propertyDependencies"]["network"],
        json!([new])
    );
    assert_eq!(named(&state, "mesh")["outputs"]["note"], old);
    assert_eq!(
        parse(
            named(&state, "mesh")["outputs"]["hidden"]["plaintext"]
                .as_str()
                .unwrap()
        )["urn"],
        new
    );
}

#[test]
fn retype_and_reparent_change_the_descendants_and_restore_the_order() {
    let place = Place::with("drifted-show-secrets.json");
    let state = edited(
        &place,
        "-t core -e 'retype: shop:net:Vpc' -e 'reparent: mesh'",
    );
    let chain = "shop:k8s:Mesh$shop:net:Vpc$google-native:compute/v1:Network$google-native:\
                 compute/v1:Subnetwork";
    assert_eq!(
        named(&state, "gke-subnet")["urn"],
        format!("{PREFIX}{chain}::gke-subnet")
    );
    let state = edited(
        &place,
        r#"-t 'linkerd-*' -e 'rename: {pattern: "^linkerd-(.*)", with: "mesh-$1"}'"#,
    );
    assert_eq!(
        named(&state, "mesh-control-plane")["dependencies"],
        json!([named(&state, "mesh-crds")["urn"]])
    );
}

#[test]
fn collisions_cycles_dependents_and_protected_resources_are_refused() {
    let place = Place::with("drifted-show-secrets.json");
    for (line, cause) in [
        (
            "-t linkerd-crds -e 'rename: linkerd-control-plane'",
            "two resources would have the URN",
        ),
        ("-t core -e 'reparent: gke-subnet'", "cycle"),
        ("-t assets -e 'reparent: index'", "would introduce 1 error"),
        ("-t core -e 'delete: {}'", "gke-subnet"),
        ("-t issuer-key -e 'delete: {dependents: true}'", "protected"),
        (
            "-t assets -e 'use-provider: cluster'",
            "cannot use a `kubernetes` provider",
        ),
    ] {
        place.run(&format!("apply s.json {line}")).refuses(cause);
    }
    place
        .run(
            "apply s.json -t issuer-key -e 'delete: {dependents: true, protected: true}' --expect \
             2",
        )
        .ok()
        .says("the cloud objects stay");
}

#[test]
fn an_id_picks_one_of_a_urns_copies() {
    let place = Place::damaged(|state| {
        let mut old = named(state, "assets").clone();
        (old["id"], old["delete"]) = (json!("buckets/old"), json!(true));
        old["retainOnDelete"] = json!(true);
        resources(state).push(old);
    });
    place
        .run("apply s.json -t assets -e 'delete: {}'")
        .refuses("--id");
    assert_eq!(
        named(&edited(&place, "-t assets -e 'rename: media'"), "media")["id"],
        "buckets/old"
    );
    assert_eq!(
        named(&edited(&place, "--id buckets/old -e 'delete: {}'"), "media")["id"],
        "buckets/assets"
    );
}

#[test]
fn a_new_provider_version_merges_with_an_equal_provider() {
    let place = Place::damaged(|state| {
        let text = named(state, "default_6_67_1")
            .to_string()
            .replace("6_67_1", "8_2_0")
            .replace("6.67.1", "8.2.0");
        let mut newer = parse(&text);
        newer["id"] = json!("newer");
        resources(state).push(newer);
    });
    let state = edited(
        &place,
        "-r set-provider-version --set package=gcp --set to=8.2.0",
    );
    assert_eq!(
        named(&state, "assets")["provider"],
        format!("{PREFIX}pulumi:providers:gcp::default_8_2_0::newer")
    );
    assert_eq!(*named(&state, "default_6_67_1"), Value::Null);
}

#[test]
fn a_provider_that_the_program_named_keeps_its_name() {
    let state = edited(
        &Place::with("drifted-show-secrets.json"),
        "-t gn-west -e 'rename: default_west' -e 'provider-version: 0.33.0'",
    );
    assert_eq!(
        named(&state, "default_west")["outputs"]["version"],
        "0.33.0"
    );
}

#[test]
fn a_stack_rename_and_its_inverse_restore_the_bytes() {
    let place = Place::with("drifted.json");
    edited(&place, "-r rename-stack --set stack=prod --set project=web");
    assert!(
        !place.read("s.json").contains("dev::shop") && place.read("s.json").contains("::web-prod")
    );
    edited(&place, "-r rename-stack --set stack=dev --set project=shop");
    assert_eq!(place.read("s.json"), fixture("drifted.json"));
}

#[test]
fn fix_integrity_mends_what_needs_no_decision_and_names_the_rest() {
    let valid = Place::with("drifted.json");
    assert_eq!(
        valid.run("apply s.json -r fix-integrity -o -").ok().out,
        fixture("drifted.json")
    );
    let broken = Place::damaged(|state| {
        let copy = named(state, "assets").clone();
        resources(state).push(copy);
        resources(state).retain(|resource| resource["type"] != "shop:k8s:Mesh");
        resources(state).reverse();
    });
    broken
        .run("apply s.json -r fix-integrity")
        .ok()
        .says("keeps its URN");
    assert_eq!(
        broken.run("check s.json --json").ok().faults(),
        ["parent-mismatch"]
    );
    assert_eq!(resources(&mut broken.json("s.json")).len(), 15);
    let undecided =
        Place::damaged(|state| named_mut(state, "default_6_67_1")["id"] = json!("other"));
    undecided
        .run("apply s.json -r fix-integrity")
        .exits(2)
        .says("-r repoint-provider --set to=");
    edited(
        &undecided,
        "-r repoint-provider --set to=default_6_67_1 --expect 4",
    );
}

#[test]
fn a_pending_create_is_adopted_or_dropped() {
    let state = edited(
        &Place::with("pending-create.json"),
        "-r adopt-pending-create --set id=db/1",
    );
    assert_eq!(
        (
            &named(&state, "orders-db")["id"],
            state["deployment"].get("pending_operations")
        ),
        (&json!("db/1"), None)
    );
    Place::with("pending-create.json")
        .run("apply s.json -r clear-pending-operations")
        .ok()
        .says("may exist in the cloud, untracked");
}
