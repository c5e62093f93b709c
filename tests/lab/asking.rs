//! What real providers answer about faults, drift and missing objects.

use serde_json::{Value, json};

use crate::common::stacks::Dice;
use crate::common::terminal::{ENTER, Terminal};
use crate::common::{named, named_mut};
use crate::faults::plant_in_every_resource;
use crate::kubernetes::api;
use crate::project::{Project, codes, program, rename};

fn outputs<'s>(state: &'s mut Value, name: &str) -> &'s mut Value {
    &mut named_mut(state, name)["outputs"]
}

/// Each finding's resource and code, with the first word of its cure.
fn verdicts(report: &Value) -> Vec<String> {
    let line = |it: &Value| {
        let name = it["urn"].as_str()?.rsplit("::").next()?;
        Some(format!(
            "{name} {} {}",
            it["code"].as_str()?,
            it["cures"][0]["args"][0].as_str().unwrap_or("-")
        ))
    };
    let mut lines: Vec<String> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(line)
        .collect();
    lines.sort();
    lines
}

#[test]
fn repair_alone_cures_a_stack_with_a_fault_in_every_resource() {
    let project = Project::wide("guided");
    assert_eq!(
        codes(&project.mend("check --ask --json").ok().json()),
        [""; 0]
    );
    let mut state = project.revealed();
    plant_in_every_resource(&mut state, &mut Dice(1));
    project.import(&state);
    // That preview fails, and `repair` starts from its errors. Which of them it meets first varies.
    assert!(!project.troubled().is_empty());
    Terminal::open(&project, "repair --run-preview")
        .at("Ask the providers?", ENTER)
        .at("From the provider?", ENTER)
        .at("Prove the repair?", ENTER)
        .at("Import into stack dev?", "y\r")
        .ends(0);
    project.previews_clean();
    project.refresh().ok();
    assert_eq!(
        project
            .troubled()
            .iter()
            .filter(|name| *name != "site")
            .count(),
        0
    );
}

#[test]
fn drift_and_real_changes_stay_in_sight_and_only_what_is_gone_is_said_to_be() {
    let mut declared =
        crate::common::parse(&program("wide.json").to_string().replace("UNIQUE", "drift"));
    let kept = [
        "west", "cluster", "logs", "images", "carts", "net", "settings",
    ];
    declared["resources"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| kept.contains(&name.as_str()));
    declared["packages"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| name == "aws");
    let project = Project::deployed(&declared);
    let mut state = project.revealed();

    // Someone changes three objects in the cloud, and deletes a fourth.
    let mut elsewhere = declared.clone();
    elsewhere["resources"]["logs"]["inputs"]["retentionInDays"] = json!(14);
    elsewhere["resources"]["net"]["inputs"]["tags"] = json!({});
    elsewhere["resources"]
        .as_object_mut()
        .unwrap()
        .shift_remove("images");
    project.declare(&elsewhere);
    project.up().ok();
    let id = named_mut(&mut state, "settings")["id"].to_string();
    let name = id.trim_matches('"').rsplit('/').next().unwrap();
    let patch = r#"-X PATCH -H 'Content-Type: application/merge-patch+json' -d '{"data": {"mode": "test"}}'"#;
    let patched = api(&project, patch, &format!("configmaps/{name}"));
    assert_eq!(patched["data"]["mode"], "test");
    declared["resources"]["carts"]["inputs"]["readCapacity"] = json!(6);
    project.declare(&declared);
    outputs(&mut state, "logs")["retentionInDays"] = json!(14);
    outputs(&mut state, "net")["tags"] = json!("lost");
    outputs(&mut state, "carts")["writeCapacity"] = json!([2]);
    project.import(&state);

    let report = project.mend("check --ask --json").ok().json();
    let expected = [
        "carts entry-rejected reread",
        "images gone apply",
        "logs real-change -",
        "net entry-rejected reread",
        "settings differs-from-cloud -",
    ];
    assert_eq!(verdicts(&report), expected, "{report}");
    project.mend("reread --yes").ok();
    assert_eq!(
        project.changes(),
        ["update carts", "update logs", "update net"]
    );
    let report = project.mend("check --run-preview --ask --json").ok().json();
    assert!(
        verdicts(&report).iter().all(|line| line.ends_with(" -")),
        "{report}"
    );

    // In another region nothing is found, which shows nothing.
    named_mut(&mut state, "west")["inputs"]["region"] = json!("ap-south-1");
    project.write("other.json", state.to_string());
    project
        .mend("check other.json --ask")
        .says("wrong-account")
        .hides("forget-gone-resource");
    project
        .mend("check other.json --ask -t images")
        .says("wrong-account")
        .hides("forget-gone-resource");
}

#[test]
fn a_cluster_that_refuses_the_token_is_not_taken_for_an_empty_one() {
    let mut declared = program("kubernetes.json");
    declared["resources"]["cluster"]["inputs"]["deleteUnreachable"] = json!(true);
    for name in ["settings", "login"] {
        declared["resources"][name]["inputs"]["metadata"]["name"] =
            json!(format!("refused-{name}"));
    }
    declared["resources"]["web"]["inputs"]["name"] = json!("refused-web");
    declared["resources"]["web"]["inputs"]["namespace"] = json!("refused");
    declared["resources"]["web"]["inputs"]["createNamespace"] = json!(true);
    let project = Project::deployed(&declared);
    assert_eq!(
        codes(&project.mend("check --ask --json").ok().json()),
        [""; 0]
    );
    let mut state = project.revealed();
    outputs(&mut state, "web")["chart"] = json!(["./chart"]);
    project.import(&state);
    project.mend("reread --yes").ok();
    project.previews_clean();
    project.write(
        "other.json",
        project
            .revealed()
            .to_string()
            .replace("lab-token", "old-token"),
    );
    project
        .mend("check other.json --ask")
        .ok()
        .hides("[gone]")
        .hides("forget-gone-resource")
        .hides("old-token");
}

#[test]
fn the_provider_confirms_the_pairs_of_a_refactor() {
    let mut declared = program("aws.json");
    declared["resources"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| ["east", "logs", "db-password"].contains(&name.as_str()));
    declared["resources"]["logs"]["inputs"]
        .as_object_mut()
        .unwrap()
        .shift_remove("name");
    let project = Project::deployed(&declared);
    let id = named(&project.state(), "logs")["id"].clone();
    rename(&mut declared, "logs", "audit");
    rename(&mut declared, "db-password", "admin-password");
    project.declare(&declared);
    let report = project
        .mend("refactor --run-preview --ask --yes --json")
        .ok()
        .json();
    let proofs: Vec<&Value> = report["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pair| &pair["proof"])
        .collect();
    assert_eq!(proofs, ["provider", "provider"], "{report}");
    project.previews_clean();
    assert_eq!(named(&project.state(), "audit")["id"], id);
}
