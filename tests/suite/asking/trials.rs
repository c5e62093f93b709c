//! `--ask` on an edit of one's own, and `show --ask`.

use serde_json::{Value, json};

use crate::asking::answers::{resource, stack, with_member};
use crate::asking::plugin::with_plugin;
use crate::common::scripted::backend;
use crate::common::stacks::{secret, with_provider};
use crate::common::{Place, named_mut};

fn set(path: &str, value: &str) -> String {
    format!("-e 'set: {{path: $.{path}, value: {value}}}'")
}

/// The proof, and the code of each remark.
fn tried(place: &Place, edit: &str) -> String {
    let report = place
        .run(&format!("apply s.json -t x {edit} --ask --dry-run --json"))
        .json();
    let remarks = report["trial"]["remarks"]
        .as_array()
        .unwrap_or_else(|| panic!("{report}"));
    let words = [&report["proof"]]
        .into_iter()
        .chain(remarks.iter().map(|it| &it["code"]));
    Vec::from_iter(words.map(|it| it.as_str().unwrap())).join(" ")
}

#[test]
fn an_edit_is_held_to_the_cloud_and_not_to_a_clean_diff() {
    let (wrong, none) = (json!({"size": 8}), json!({}));
    let to_seven = set("outputs.size", "7");
    let both_to_nine = format!("{} {}", set("inputs.size", "9"), set("outputs.size", "9"));
    for (stored, cloud, edit, expected) in [
        (&wrong, &none, &to_seven, "cloud"),
        (&wrong, &wrong, &to_seven, "planned hides-difference"),
        (
            &wrong,
            &json!({"size": 9}),
            &to_seven,
            "planned hides-difference",
        ),
        (&none, &none, &both_to_nine, "planned hides-difference"),
        (
            &none,
            &wrong,
            &set("outputs.size", "8"),
            "cloud brings-update",
        ),
        (
            &wrong,
            &json!("denied"),
            &to_seven,
            "provider unconfirmed unconfirmed",
        ),
        (
            &json!({"note": "a"}),
            &none,
            &set("outputs.note", "b"),
            "provider unconfirmed",
        ),
        (&none, &none, &"-e 'rename: z'".to_owned(), "provider"),
        (
            &wrong,
            &none,
            &"-e 'rename: z'".to_owned(),
            "planned still-differs",
        ),
        (
            &none,
            &none,
            &"-e 'delete: {}'".to_owned(),
            "planned forgets-object",
        ),
        (&none, &Value::Null, &"-e 'delete: {}'".to_owned(), "cloud"),
    ] {
        let place = stack(stored.clone(), cloud.clone());
        assert_eq!(tried(&place, edit), expected, "{stored} {cloud} {edit}");
    }
}

#[test]
fn what_the_providers_show_to_be_harm_is_not_written() {
    for (edit, code) in [
        (set("outputs.size", "seven"), "breaks-entry"),
        (set("outputs.name", "z"), "brings-replacement"),
        (set("id", "z"), "misses-object"),
    ] {
        let place = stack(json!({}), json!({}));
        let before = place.read("s.json");
        assert!(
            tried(&place, &edit).starts_with(&format!("planned {code}")),
            "{edit}"
        );
        place
            .run(&format!("apply s.json -t x {edit} --ask"))
            .refuses("does harm to x");
        assert_eq!(place.read("s.json"), before);
    }
}

#[test]
fn a_contradiction_has_the_clouds_value_and_another_order_is_none() {
    let place = stack(
        json!({"zones": ["c"]}),
        json!({"size": 9, "zones": ["a", "b"]}),
    );
    let line = format!(
        "apply s.json -t x {} --ask --dry-run",
        set("outputs.size", "8")
    );
    place.run(&line).says("gives `outputs.size` as 9");
    assert_eq!(
        tried(&place, &set("outputs.zones", "[b, a]")),
        "provider unconfirmed"
    );
}

#[test]
fn a_weaker_guard_is_said_unless_the_cloud_has_lost_it_too() {
    let lift = set("outputs.deletionProtection", "false");
    let guarded = || json!({"deletionProtection": true});
    assert_eq!(
        tried(&stack(guarded(), json!({})), &lift),
        "provider weakens-guard unconfirmed"
    );
    assert_eq!(
        tried(
            &stack(guarded(), json!({"deletionProtection": false})),
            &lift
        ),
        "cloud"
    );
    let said = stack(guarded(), json!({})).run(&format!("apply s.json -t x {lift} --ask"));
    said.ok()
        .says("weakens a guard on its delete: `outputs.deletionProtection`");
}

#[test]
fn recording_what_another_entry_manages_names_that_one() {
    let edit = set("outputs.members", "[readers]");
    let ran = with_member(json!({})).run(&format!("apply s.json -t x {edit} --ask --dry-run"));
    ran.ok().says("take away what member manages");
}

#[test]
fn it_serves_a_stack_whose_secrets_only_pulumi_opens() {
    let export = |token: Value| {
        let mut state = crate::common::parse(&with_provider([resource("x", json!({"size": 8}))]));
        named_mut(&mut state, "x")["outputs"]["token"] = token;
        state["deployment"]["secrets_providers"] = json!({"type": "service", "state": {}});
        format!("{state:#}")
    };
    let mut closed = secret(&json!(""));
    closed.as_object_mut().unwrap().shift_remove("plaintext");
    closed["ciphertext"] = json!("AAABAAA=");
    let place = backend(&export(closed));
    place.write("backend/revealed", export(secret(&json!("Zq-made-up-9"))));
    let place = with_plugin(
        place,
        "a",
        &json!({"x": resource("x", json!({}))["outputs"]}),
    );
    let line = format!(
        "apply --stack dev -t x {} --ask --yes",
        set("outputs.size", "7")
    );
    place
        .run(&line)
        .ok()
        .says("proof: cloud")
        .hides("Zq-made-up-9");
    assert!(!place.read("backend/dev.json").contains("Zq-made-up-9"));
}

#[test]
fn show_has_the_clouds_value_only_where_it_was_read_and_the_input_that_keeps_a_drift() {
    let place = stack(
        json!({"note": "stored only", "strict": false}),
        json!({"size": 9}),
    );
    let report = place.run("show s.json x --ask --json").ok().json();
    let evidence = &report["resources"][0]["evidence"];
    let values = |path: &str| {
        let mut all = evidence["properties"].as_array().unwrap().iter();
        all.find(|it| it["path"] == path).unwrap()["values"].clone()
    };
    let drift = json!([{"in": ["input", "output"], "value": 7}, {"in": ["cloud"], "value": 9}]);
    assert_eq!(values("size"), drift);
    assert_eq!(values("arn")[0]["in"], json!(["output", "cloud"]));
    for unread in ["note", "strict"] {
        assert_eq!(values(unread)[0]["in"], json!(["output"]));
    }
    assert_eq!(evidence["to_keep"], json!([{"path": "size", "value": 9}]));
    place
        .run("show s.json x --ask")
        .ok()
        .says("the program needs:\n  size: 9");
    with_member(json!({}))
        .run("show s.json x --ask")
        .ok()
        .hides("the program needs");
}
