//! Terraform's Google provider through the general bridge, on a mock.

use serde_json::{Value, json};

use crate::common::{named, named_mut};
use crate::project::{Project, codes, program, rename};

/// The rig's program with only a bucket, under a name that no other test has.
fn bucket(name: &str) -> Value {
    let mut declared = program("google.json");
    declared["resources"]
        .as_object_mut()
        .unwrap()
        .shift_remove("site");
    declared["resources"]["assets"]["inputs"]["name"] = json!(name);
    declared
}

fn plain_bucket(name: &str) -> Value {
    let mut declared = bucket(name);
    declared["resources"]["assets"]["inputs"]
        .as_object_mut()
        .unwrap()
        .shift_remove("customPlacementConfig");
    declared
}

#[test]
fn a_buckets_letter_case_is_cured_from_the_preview() {
    let mut declared = bucket("case");
    let project = Project::deployed(&declared);
    project.refresh().ok();
    let report = project.diagnose_preview("bucket-case");
    assert_eq!(report["findings"][0]["op"], "replace");
    project.cure(&report, "match-location-case", "");
    project.previews_clean();

    declared["resources"]["assets"]["inputs"]["customPlacementConfig"]["dataLocations"] =
        json!(["EUROPE-WEST1", "EUROPE-WEST4"]);
    project.declare(&declared);
    project
        .mend("apply --stack dev -r uppercase-locations --verify --yes")
        .ok()
        .says("1 cured, 0 remaining");
    project.sh("pulumi refresh --yes --expect-no-changes").ok();
}

#[test]
fn a_certificates_lost_output_is_restored() {
    let mut declared = program("google.json");
    declared["resources"]
        .as_object_mut()
        .unwrap()
        .shift_remove("assets");
    let project = Project::deployed(&declared);
    project.checks_clean("healthy-google");
    project.plant(|state| {
        let outputs = named_mut(state, "site")["outputs"].as_object_mut().unwrap();
        outputs.shift_remove("__pulumi_raw_state_delta");
        outputs["selfManaged"] = Value::Null;
    });
    let report = project.diagnose_preview("certificate-lost");
    assert_eq!(report["findings"][0]["op"], "replace");
    project.cure(&report, "restore-certificate-outputs", "");
    project.previews_clean();
    project.refresh().ok();
    project.checks_clean("healthy-google-refreshed");
}

#[test]
fn each_step_on_outputs_with_a_raw_state_delta_leaves_a_clean_preview() {
    let project = Project::deployed(&plain_bucket("steps"));
    // The provider passes over a key that it does not know, so only the delta could make a diff.
    let spare = json!({"text": "a,B", "json": "{\"x\":1}", "number": "1", "one": [{"k": "x"}], "map": {"k": {}}});
    project.plant(|state| named_mut(state, "assets")["outputs"]["spare"] = spare);
    assert!(named(&project.state(), "assets")["outputs"]["__pulumi_raw_state_delta"].is_object());
    for step in [
        "remove: $.outputs.spare",
        "set: {path: $.outputs.spare.text, value: x}",
        "join: {path: $.outputs.spare.text, parts: [$.id, x]}",
        "copy: {from: $.id, to: $.outputs.spare.id}",
        "move: {from: $.outputs.spare.text, to: $.outputs.spare.other}",
        "uppercase: $.outputs.spare.text",
        "lowercase: $.outputs.spare.text",
        "respell: {path: $.outputs.spare.text, as: \"A,b\"}",
        "replace: {path: $.outputs.spare.text, pattern: a, with: b}",
        "replace-text: {path: $.outputs.spare, old: B, new: C}",
        "wrap: {path: $.outputs.spare.text, key: k}",
        "unwrap: $.outputs.spare.one",
        "list-to-map: {path: $.outputs.spare.one, key: k}",
        "map-to-list: {path: $.outputs.spare.map, key: k}",
        "split: {path: $.outputs.spare.text, on: \",\"}",
        "convert: {path: $.outputs.spare.number, to: number}",
        "each: {path: $.outputs.spare, steps: [remove: $.text]}",
        "json: {path: $.outputs.spare.json, steps: [remove: $.x]}",
        "mark-secret: $.outputs.location",
    ] {
        project
            .run(&format!("apply s.json -t assets -e '{step}' -o out.json"))
            .ok()
            .says("__pulumi_raw_state_delta");
        project
            .sh("pulumi stack import --file out.json && pulumi preview --expect-no-changes")
            .ok();
    }
}

#[test]
fn graph_steps_work_under_a_parameterised_provider() {
    let plain = plain_bucket("graph");
    let [cloud, assets] = ["cloud", "assets"].map(|key| plain["resources"][key].clone());
    let mut declared = json!({"packages": plain["packages"], "resources": {"cloud": cloud, "second": cloud, "box": {"type": "shop:x:Old", "component": true}, "assets": assets}});
    let project = Project::deployed(&declared);
    rename(&mut declared, "assets", "media");
    declared["resources"]["box"]["type"] = json!("shop:x:New");
    declared["resources"]["assets"]["options"] = json!({"provider": "second", "parent": "box"});
    project.declare(&declared);
    let rules = [
        "assets, steps: [rename: media, reparent: box, use-provider: second]",
        "box, steps: [retype: \"shop:x:New\"]",
    ];
    project
        .mend(&format!(
            "apply --stack dev -e '{{targets: {}}}' -e '{{targets: {}}}' --yes",
            rules[0], rules[1]
        ))
        .ok();
    project.previews_clean();
    project
        .mend("apply --stack dev -r set-provider-version --set package=google --set to=6.0.0 --yes")
        .refuses("parameterized provider");

    project.sh("pulumi stack init other --no-select").ok();
    project
        .mend("move --stack dev --stack other -t box -t cloud --yes")
        .ok();
    project
        .sh("pulumi preview --stack other --expect-no-changes")
        .ok();
}

#[test]
fn the_fixed_provider_raises_no_alarm_about_letter_case() {
    let mut declared = bucket("fixed");
    declared["packages"]["google"] = json!("providers/7.33.0/terraform-provider-google");
    let project = Project::deployed(&declared);
    project.checks_clean("healthy-google-7");
    assert_eq!(
        codes(&project.diagnose_preview("healthy-google-7")),
        [""; 0]
    );
}
