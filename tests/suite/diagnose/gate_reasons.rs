//! `check --gate` passes a step only with a reason, and says what it could not judge.

use serde_json::{Value, json};

use super::gate::{delete, of_type, previewing, stops};
use crate::common::{Place, parse, recorded};

const ALONE: &str = "check --preview p.json --gate";
const WITH_STATE: &str = "check s.json --preview p.json --gate";

fn stops_of(place: &Place, command: &str) -> Vec<String> {
    stops(&place.run(&format!("{command} --json")))
}

fn passes_of(place: &Place) -> Vec<String> {
    let report = place.run(&format!("{ALONE} --json")).ok().json();
    let passes = report["gate"]["passes"].as_array().unwrap().iter();
    passes
        .map(|it| it["reason"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn zones_machines_and_operators_databases_hold_data() {
    let found = stops_of(&recorded("faults/gate-unknown-holders"), ALONE);
    assert!(
        found.len() == 9 && found.iter().all(|it| it.starts_with("holds-data")),
        "{found:?}"
    );
}

#[test]
fn an_unknown_type_stops_until_the_printed_line_settles_it() {
    let place = previewing(&[delete(&of_type("acme:index/thing:Thing", "x", json!({})))]);
    assert_eq!(stops_of(&place, ALONE), ["unknown-loss x"]);
    let report = place.run(ALONE).exits(1).out;
    let printed = report
        .lines()
        .skip_while(|it| !it.contains("version: 1"))
        .take(3);
    place.write(
        "stackmend.yml",
        printed
            .map(|it| format!("{}\n", &it[2..]))
            .collect::<String>(),
    );
    place
        .run(ALONE)
        .ok()
        .says("exempted: by the rule for `acme:index/thing:Thing`");
    place.write("stackmend.yaml", "version: 1\n");
    place.run(ALONE).refuses("both");
}

#[test]
fn an_extension_holds_what_its_cascade_would_drop() {
    for (cascades, expected) in [(true, &["holds-data x"][..]), (false, &[])] {
        let old = of_type(
            "postgresql:index/extension:Extension",
            "x",
            json!({"dropCascade": cascades}),
        );
        assert_eq!(stops_of(&previewing(&[delete(&old)]), ALONE), expected);
    }
}

#[test]
fn a_step_that_undoes_another_stops_with_its_cure() {
    recorded("faults/gate-rename-grant")
        .run(ALONE)
        .exits(1)
        .says("the alias `urn:pulumi:prod::plat::");
    recorded("reports/pg-grant-create-first")
        .run(ALONE)
        .exits(1)
        .says("deleteBeforeReplace");
    for (folder, name) in [
        ("pg-role-grantrole", "mia"),
        ("eks-inline-rule-fight", "control"),
    ] {
        let place = recorded(&format!("reports/{folder}"));
        assert_eq!(
            stops_of(&place, WITH_STATE),
            [format!("undoes-another {name}")]
        );
    }
}

#[test]
fn an_update_that_shortens_empties_or_unguards_stops_and_its_reverse_is_listed() {
    let place = recorded("faults/gate-destructive-updates");
    let found = stops_of(&place, ALONE);
    assert!(
        found.len() == 9 && found.iter().all(|it| it.starts_with("risky-update")),
        "{found:?}"
    );
    place
        .run("check --preview p.json")
        .ok()
        .says("risky-update");

    let mut preview = place.json("p.json");
    for step in preview["steps"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter(|it| it["op"] == "update")
    {
        let (old, new) = (
            step["oldState"]["inputs"].take(),
            step["newState"]["inputs"].take(),
        );
        (
            step["oldState"]["inputs"],
            step["oldState"]["outputs"],
            step["newState"]["inputs"],
        ) = (new.clone(), new, old);
    }
    place.write("p.json", preview.to_string());
    assert_eq!(passes_of(&place), ["no-risk-seen"; 9]);
    place.run(ALONE).says("updated:").says("`x7` (`Table`)");
}

#[test]
fn taking_protect_off_what_holds_data_stops() {
    for (token, expected) in [
        ("aws:s3/bucket:Bucket", &["risky-update x"][..]),
        ("aws:iam/role:Role", &[]),
    ] {
        let new = of_type(token, "x", json!({}));
        let mut old = new.clone();
        old["protect"] = json!(true);
        let same = json!({"op": "same", "urn": new["urn"], "oldState": old, "newState": new});
        assert_eq!(stops_of(&previewing(&[same]), ALONE), expected);
    }
}

#[test]
fn what_cannot_be_judged_does_not_pass_and_is_not_offered() {
    let open = recorded("faults/gate-fails-open");
    let sst: Value = json!([{"op": "create", "urn": "urn:pulumi:dev::shop::a:b:C::x", "new": {}}]);
    for (text, way) in [
        (open.read("p.json"), "pulumi preview --json"),
        (open.read("error-first.txt"), "locked"),
        (open.read("unknown-op.json"), "Upgrade stackmend"),
        (
            recorded("faults/gate-diff-unavailable").read("p.json"),
            "First deploy",
        ),
        (
            recorded("reports/k8s-chart-unknown").read("p.json"),
            "First deploy",
        ),
        (sst.to_string(), "eventlog.json"),
        ("[]".to_owned(), "eventlog.json"),
    ] {
        let place = Place::empty();
        place.write("p.json", text);
        place.run(ALONE).exits(1).says(way).hides("--allow");
        let found = stops_of(&place, &format!("{ALONE} --allow '*'"));
        assert!(
            found.len() == 1 && found[0].starts_with("preview-incomplete"),
            "{found:?}"
        );
    }
}

#[test]
fn the_view_of_a_modules_resource_is_a_resource() {
    let report = recorded("faults/gate-module-view").run(&format!("{ALONE} --json"));
    assert_eq!(
        report.exits(1).json()["gate"]["stops"][0]["holds"],
        "a database"
    );
}

#[test]
fn the_state_shows_deletes_that_have_no_step_and_without_it_nothing_is_claimed() {
    let place = recorded("faults/gate-pending-delete-unseen");
    assert_eq!(stops_of(&place, WITH_STATE), ["holds-data db"]);
    place
        .run(ALONE)
        .ok()
        .says("not seen: old copies")
        .hides("would delete");
    let steps = place.read("preview-steps.json");
    place.write("p.json", steps);
    assert_eq!(stops_of(&place, WITH_STATE), ["holds-data db"]);
    for line in [WITH_STATE, ALONE, "check --preview p.json"] {
        place.run(line).says("forget it").hides("retainOnDelete");
    }
    assert_eq!(
        stops_of(&recorded("faults/gate-deleted-with"), WITH_STATE),
        ["holds-data disk", "holds-data vm"]
    );
}

#[test]
fn only_the_reviewed_file_exempts_and_the_own_one_can_still_guard() {
    let place = recorded("faults/gate-switched-off-by-pr");
    place
        .run(ALONE)
        .ok()
        .says("by the rule for `*`")
        .says("`orders-db`");
    let reviewed = format!("{ALONE} --exemptions base.yaml");
    place.write("base.yaml", "version: 1\n");
    place.run(&reviewed).exits(1).says("exempts `*`");
    place.write("base.yaml", place.read("stackmend.yaml"));
    place.run(&reviewed).ok();
    place.write(
        "stackmend.yaml",
        "version: 1\ntypes: [{type: 'aws:rds:*', holds: orders}]\n",
    );
    place.run(&reviewed).exits(1).says("It holds orders");
}

#[test]
fn a_rule_is_used_or_said_to_fit_nothing() {
    let place = recorded("faults/gate-yaml-rule-misses");
    assert_eq!(stops_of(&place, ALONE), ["holds-data l"]);
    place.write(
        "stackmend.yaml",
        place.read("stackmend.yaml").replace(":ledger", ":legder"),
    );
    place
        .run(ALONE)
        .exits(1)
        .says("`acme:index:legder` in `stackmend.yaml` fits no type");
}

#[test]
fn each_pass_has_its_reason() {
    assert_eq!(
        passes_of(&recorded("faults/gate-stops-harmless")),
        ["program-supplies", "holds-nothing"]
    );
    let place = recorded("faults/gate-rotate-password");
    let reasons = ["rotation", "program-supplies", "holds-nothing"];
    assert_eq!(passes_of(&place), reasons.map(|it| [it; 2]).concat());
    place.run(ALONE).hides("keepers");
    place
        .run(&format!("{ALONE} --explain"))
        .says("by `keepers`");
    let report = parse(&place.run(&format!("{ALONE} --json")).out);
    assert_eq!(report["gate"]["routine"].as_array().unwrap().len(), 4);
}

#[test]
fn a_component_that_lays_its_subnets_out_anew_stops() {
    let found = stops_of(&recorded("reports/awsx-subnet-layout"), WITH_STATE);
    assert_eq!(
        found,
        [
            "unasked-replacement net-private-1",
            "unasked-replacement net-public-1"
        ]
    );
}

#[test]
fn what_the_providers_answer_is_used() {
    let object = crate::asking::answers::stack(json!({"size": "seven"}), json!({}));
    object.write("p.json", r#"{"steps": [], "changeSummary": {"same": 3}}"#);
    let gate = |more: &str| object.run(&format!("{WITH_STATE} {more} --json")).json();
    let (unasked, asked) = (gate(""), gate("--ask"));
    assert!(!unasked["warnings"].to_string().contains("x (a:b:C): "));
    assert!(
        asked["warnings"].to_string().contains("x (a:b:C): "),
        "{asked}"
    );
    let is_unseen = |report: &Value| report["gate"]["not_seen"].to_string().contains("cloud");
    assert!(is_unseen(&unasked) && !is_unseen(&asked));
}
