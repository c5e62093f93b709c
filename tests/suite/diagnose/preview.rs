//! Diagnosing previews.

use serde_json::{Value, json};

use crate::common::stacks::{PREFIX, ROOT_URN};
use crate::common::*;

fn diagnose(steps: Value) -> Ran {
    Place::holding(json!({"steps": steps}).to_string())
        .run("check --preview s.json --json")
        .ok()
}

fn update(token: &str, path: &str, old: Value, new: Value) -> Value {
    let old = json!({"inputs": old, "outputs": old});
    let diff = json!({path: {"kind": "update"}});
    json!({"op": "update", "urn": format!("{PREFIX}{token}::x"), "oldState": old, "newState": {"inputs": new}, "detailedDiff": diff})
}

#[test]
fn the_founding_problems_are_named_with_or_without_the_state_and_replacements_come_first() {
    let place = Place::with("drifted.json");
    place.write("p.json", fixture("preview-broken-helm.json"));
    for state in ["s.json", ""] {
        let ran = place
            .run(&format!("check {state} --preview p.json --json"))
            .ok();
        let helm = "drop-stale-resource-names";
        assert_eq!(
            ran.findings("recipe"),
            [
                "match-location-case",
                "restore-certificate-outputs",
                "strip-fingerprint-inputs",
                helm,
                helm
            ]
        );
        assert_eq!(ran.findings("op")[..3], ["replace", "replace", "update"]);
        ran.says("It follows from the replacement of assets");
    }
    place.write("Pulumi.yaml", "name: shop\nruntime: {name: python}\n");
    place
        .run("check --preview p.json")
        .says("opts=pulumi.ResourceOptions(ignore_changes=[\"fingerprint\"])")
        .says("-r uppercase-locations");
}

#[test]
fn a_preview_from_before_a_repair_offers_nothing_for_it() {
    let place = Place::with("healthy.json");
    place.write("p.json", fixture("preview.json"));
    let ran = place.run("check s.json --preview p.json --json").ok();
    assert_eq!(
        ran.findings("code"),
        [
            "stale-preview",
            "stale-preview",
            "stale-preview",
            "knock-on"
        ]
    );
    assert_eq!(
        [ran.findings("recipe"), ran.findings("ignore_changes")].concat(),
        [""; 0]
    );
}

#[test]
fn refresh_previews_are_read_too() {
    let recipes = |name: &str| {
        Place::with(name)
            .run("check --preview s.json --json")
            .ok()
            .findings("recipe")
    };
    for name in ["refresh-preview.json", "preview-with-refresh.json"] {
        assert_eq!(
            recipes(name),
            [
                "match-location-case",
                "restore-certificate-outputs",
                "strip-fingerprint-inputs"
            ]
        );
    }
    assert_eq!(recipes("refresh-preview-legacy.json"), ["refresh-noise"]);
}

#[test]
fn refresh_noise_is_an_iam_etag_or_a_row_without_an_operation() {
    let etag = |token: &str| {
        let states = [
            json!({"outputs": {"etag": "a"}}),
            json!({"outputs": {"etag": "b"}}),
        ];
        json!([{"op": "refresh", "urn": format!("{PREFIX}{token}::x"), "oldState": states[0], "newState": states[1], "diffReasons": ["etag"]}])
    };
    assert_eq!(
        diagnose(etag("gcp:storage/bucketIAMBinding:BucketIAMBinding"))
            .says("Do not edit")
            .findings("recipe"),
        ["refresh-noise"]
    );
    assert_eq!(
        diagnose(etag("gcp:bigquery/table:Table")).findings("recipe"),
        [""; 0]
    );
    let mut same = update(
        "gcp:a:B",
        "region",
        json!({"region": "https://x/regions/r"}),
        json!({"region": "r"}),
    );
    same["op"] = json!("same");
    assert_eq!(
        diagnose(json!([same])).findings("recipe"),
        ["refresh-noise"]
    );
}

#[test]
fn each_general_cause_is_told_from_a_real_change() {
    for (code, old, new) in [
        ("case-only", json!("TCP"), json!("tcp")),
        ("case-only", json!(["A", "B"]), json!(["b", "a"])),
        ("case-and-spaces", json!("West Europe"), json!("westeurope")),
        (
            "order-only",
            json!([{"a": 1}, {"b": 2}]),
            json!([{"b": 2}, {"a": 1}]),
        ),
        ("real-change", json!([1, 1, 2]), json!([1, 2, 2])),
        ("whitespace-only", json!("a  b\r\n"), json!("a b")),
        ("real-change", json!("a:\n  b: 1"), json!("a:\nb: 1")),
        (
            "equivalent-json",
            json!(r#"{"a": 1, "b": 2}"#),
            json!(r#"{"b":2,"a":1}"#),
        ),
        (
            "real-change",
            json!(r#"{"a": "x y"}"#),
            json!(r#"{"a": "x  y"}"#),
        ),
        (
            "self-link",
            json!("https://www.googleapis.com/compute/v1/projects/p/global/networks/n"),
            json!("n"),
        ),
        ("real-change", json!("team/app"), json!("app")),
        ("null-or-empty", json!(null), json!([])),
        ("number-or-string", json!(80), json!("80")),
        ("real-change", json!(80), json!("81")),
        (
            "real-change",
            json!({"a": "X", "b": 1}),
            json!({"a": "x", "b": 2}),
        ),
        ("masked-by-secret", json!("[secret]"), json!("[secret]")),
        (
            "masked-by-secret",
            json!({"a": "X", "b": "[secret]"}),
            json!({"a": "x", "b": "[secret]"}),
        ),
    ] {
        let ran = diagnose(json!([update(
            "a:b:C",
            "k",
            json!({"k": old}),
            json!({"k": new})
        )]));
        assert_eq!(
            (ran.findings("code"), ran.findings("ignore_changes")),
            (vec![code.to_owned()], vec![]),
            "{old} {new}"
        );
    }
    assert_eq!(
        diagnose(json!([update(
            "a:b:C",
            "k[0]",
            json!({"k": [1, 2]}),
            json!({"k": [2, 1]})
        )]))
        .findings("code"),
        ["order-only"]
    );
    let mut lost = update("a:b:C", "k", json!({"k": 1}), json!({"k": 1}));
    lost["oldState"]["outputs"] = json!({"id": "x"});
    assert_eq!(diagnose(json!([lost])).findings("code"), ["output-lost"]);
}

#[test]
fn no_offer_hides_a_real_change() {
    let subnet = "google-native:compute/v1:Subnetwork";
    let mut drift = update(
        subnet,
        "privateIpGoogleAccess",
        json!({"privateIpGoogleAccess": true}),
        json!({}),
    );
    drift["oldState"]["propertyDependencies"] = json!({"region": []});
    let place = |places: &str| json!({"customPlacementConfig": {"dataLocations": [places]}});
    let moved = update(
        "gcp:storage/bucket:Bucket",
        "customPlacementConfig",
        place("us-east1"),
        place("us-west1"),
    );
    let block =
        |pem: &str| json!({"selfManaged": {"pemCertificate": pem, "pemPrivateKey": "[secret]"}});
    let mut rotated = update(
        "gcp:certificatemanager/certificate:Certificate",
        "selfManaged",
        block("old"),
        block("new"),
    );
    rotated["oldState"]["outputs"] = json!({"selfManaged": null});
    let ran = diagnose(json!([drift, moved, rotated])).says("real drift");
    assert_eq!(
        ran.findings("code"),
        ["server-added", "real-change", "real-change"]
    );
    assert_eq!(
        [ran.findings("recipe"), ran.findings("ignore_changes")].concat(),
        [""; 0]
    );
}

#[test]
fn a_likely_rename_comes_with_a_command_that_makes_it() {
    let place = Place::with("drifted.json");
    let old = named(&place.json("s.json"), "assets").clone();
    let parent = format!("{PREFIX}shop:net:Network::core");
    let create = |urn: &str| json!({"op": "create", "urn": urn, "newState": {"inputs": old["inputs"], "parent": parent}});
    let new = format!("{PREFIX}shop:net:Network$gcp:storage/bucket:Bucket::media");
    let delete = json!({"op": "delete", "urn": old["urn"], "oldState": old});
    assert_eq!(old["parent"], ROOT_URN);
    assert_eq!(
        diagnose(json!([create(&new), create(&format!("{new}2")), delete])).findings("code"),
        ["no-known-cause"]
    );
    place.write(
        "p.json",
        json!({"steps": [create(&new), delete]}).to_string(),
    );
    let ran = place
        .run("check s.json --preview p.json")
        .ok()
        .says("=> media, under the Network");
    let command = ran
        .out
        .lines()
        .find(|line| line.trim().starts_with("stackmend refactor s.json"))
        .unwrap();
    place
        .run(&command.replace("stackmend ", "").replace("--dry-run", ""))
        .ok();
    assert_eq!(named(&place.json("s.json"), "media")["urn"], new);
}

#[test]
fn a_changed_provider_is_named_without_its_settings() {
    let provider =
        |name: &str| json!({"provider": format!("{PREFIX}pulumi:providers:aws::{name}::id")});
    let moved = json!({"op": "replace", "urn": format!("{PREFIX}aws:a:B::x"), "oldState": provider("east"), "newState": provider("west"), "replaceReasons": ["provider"]});
    let rotated = update(
        "pulumi:providers:aws",
        "accessKey",
        json!({"accessKey": "AKIAOLD"}),
        json!({"accessKey": "AKIANEW"}),
    );
    assert_eq!(
        diagnose(json!([moved, rotated]))
            .hides("AKIA")
            .findings("code"),
        ["provider-changed"; 2]
    );
}

#[test]
fn the_wrong_file_gets_the_right_command() {
    let place = Place::with("drifted.json");
    for (text, cause) in [
        (
            fixture("preview.json").replace("pulumi:dev::", "pulumi:prod::"),
            "the preview is of `shop/prod`",
        ),
        (
            "Previewing update (dev):\n     Type   Name   Plan\n".to_owned(),
            "text display",
        ),
        (
            "{\"sequence\":0,\"timestamp\":1,\"preludeEvent\":{}}\n{\"sequence\":1}\n".to_owned(),
            "engine events",
        ),
        (fixture("drifted.json"), "it is a state"),
    ] {
        place.write("p.json", text);
        place
            .run("check s.json --preview p.json")
            .refuses(cause)
            .says("pulumi preview --json");
    }
}

#[test]
fn a_list_that_is_not_read_back_is_ignored_whole() {
    let inputs = json!({"k": ["a"], "size": 1});
    let mut step = update("a:b:C", "k[0]", inputs.clone(), inputs);
    step["oldState"]["outputs"] = json!({"k": [], "size": 1});
    let ran = diagnose(json!([step]));
    assert_eq!(ran.findings("code"), ["output-lost"]);
    assert_eq!(
        ran.findings("ignore_changes"),
        ["{ ignoreChanges: [\"k\"] }"]
    );
}
