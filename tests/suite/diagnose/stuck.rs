//! Stacks that will not refresh or destroy, from the files that Pulumi and Node.js wrote.

use serde_json::{Value, json};

use crate::common::stacks::{simple, with_provider};
use crate::common::{Place, named, recorded};

pub const CODES: [&str; 3] = ["blocks-destroy", "stale-code", "stale-settings"];

fn stuck(name: &str) -> Place {
    recorded(&format!("stuck/{name}"))
}

fn kinds(place: &Place, more: &str) -> Vec<String> {
    let ran = place.run(&format!("check s.json --destroy {more} --json"));
    assert!(ran.findings("code").iter().all(|code| code == CODES[0]));
    let blockers = ran.json()["destroy"]["blockers"].take();
    blockers
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["is_certain"] == true)
        .map(|it| it["kind"].as_str().unwrap().to_owned())
        .collect()
}

fn left_behind(report: &Value) -> Vec<&str> {
    report["destroy"]["leaves"]
        .as_array()
        .unwrap_or_else(|| panic!("{report}"))
        .iter()
        .map(|it| it["id"].as_str().unwrap())
        .collect()
}

#[test]
fn all_that_a_dead_server_or_cluster_held_is_forgotten_in_one_edit_and_listed() {
    for (name, objects) in [("destroy-server-gone", 2), ("cluster-gone", 7)] {
        let place = stuck(name);
        let before = place.read("s.json");
        assert_eq!(kinds(&place, "--log error.txt"), ["unreachable"]);
        assert_eq!(place.read("s.json"), before);
        let report = place
            .run("unblock s.json --log error.txt --forget unreachable --json")
            .ok()
            .json();
        assert_eq!(left_behind(&report).len(), objects, "{report}");
        assert_eq!(kinds(&place, "--log error.txt"), [""; 0]);
    }
}

#[test]
fn what_is_in_use_is_kept_with_its_database_or_goes_with_all_in_it() {
    let place = stuck("destroy-in-use");
    assert_eq!(kinds(&place, "--log error.txt"), ["protected", "not-empty"]);
    let kept = place
        .run("unblock s.json --log error.txt --forget not-empty -o kept.json --json")
        .ok()
        .json();
    assert!(
        ["orders", "orders.sales"]
            .iter()
            .all(|id| left_behind(&kept).contains(id))
    );
    place
        .run("unblock s.json --log error.txt --forget protected --dry-run")
        .ok()
        .hides("Blocks it");
    place
        .run("unblock s.json --log error.txt --lift not-empty")
        .ok()
        .says("with their data");
    assert_eq!(
        named(&place.json("s.json"), "sales")["outputs"]["dropCascade"],
        true
    );
}

#[test]
fn a_moved_module_is_found_among_the_projects_files() {
    let place = stuck("dynamic-moved-module");
    place.write("Pulumi.yaml", "name: dyn\nruntime: nodejs\n");
    place.write("helpers/fsutil.js", "");
    let ran = place
        .run("check s.json --log error.txt --json")
        .says("\"sync\"");
    assert!(ran.findings("code").iter().any(|code| code == CODES[1]));
    place.run("sync s.json").ok();
    let state = place.read("s.json");
    assert!(state.contains("helpers/fsutil.js") && !state.contains("/lib/fsutil.js"));
}

#[test]
fn broken_code_takes_that_of_the_sibling_which_the_program_still_declares() {
    let place = stuck("dynamic-broken-delete");
    assert_eq!(
        place
            .run("check s.json --log error.txt --json")
            .says("stackmend sync")
            .findings("code"),
        [CODES[1]]
    );
    let old = named(&place.json("s.json"), "motd").clone();
    let mut new = old.clone();
    new["inputs"]["__provider"] = json!("exports.handler = mended;");
    place.write(
        "p.json",
        json!({"steps": [{"op": "update", "urn": old["urn"], "oldState": old, "newState": new}]})
            .to_string(),
    );
    place.run("sync s.json --preview p.json").ok();
    assert_eq!(
        named(&place.json("s.json"), "runbook")["outputs"]["__provider"],
        new["inputs"]["__provider"]
    );
}

#[test]
fn a_setting_that_the_configuration_has_anew_is_named_and_needs_proof() {
    for name in ["server-moved", "rotated-password"] {
        let place = stuck(name).unlocked();
        place
            .run("check s.json --log error.txt")
            .says("stackmend sync");
        place.write("Pulumi.yaml", "name: rot\nruntime: nodejs\n");
        place.write("Pulumi.a.yaml", "config:\n  postgresql:port: 5434\n");
        let ran = place
            .run("check s.json --log error.txt --json")
            .says("--run-program");
        assert!(
            ran.findings("code").iter().any(|code| code == CODES[2]),
            "{}",
            ran.out
        );
        let before = place.read("s.json");
        place.run("sync s.json").exits(2);
        assert_eq!(place.read("s.json"), before);
    }
}

#[test]
fn the_id_of_a_dynamic_resource_whose_create_was_killed_is_taken_on_the_users_word() {
    let place = stuck("killed-dynamic");
    assert_eq!(kinds(&place, ""), ["pending"]);
    place
        .run("adopt s.json")
        .refuses("could not be settled")
        .says("--map slow=ID");
    place
        .run("adopt s.json --map slow=file")
        .ok()
        .says("the id is your word");
    assert_eq!(named(&place.json("s.json"), "slow")["id"], "file");
}

#[test]
fn each_guard_is_named_at_once_and_only_those_that_the_state_holds_are_lifted() {
    let typed = |name: &str, token: &str, outputs: Value| {
        let mut resource = simple(name, json!({}));
        resource["urn"] = json!(resource["urn"].as_str().unwrap().replace("a:b:C", token));
        (resource["type"], resource["outputs"]) = (json!(token), outputs);
        resource
    };
    let mut protected = simple("ledger", json!({}));
    protected["protect"] = json!(true);
    let guarded = json!({"deletionProtection": true});
    let place = Place::holding(with_provider([
        protected,
        typed("table", "gcp:bigquery/table:Table", guarded.clone()),
        typed("db", "aws:rds/instance:Instance", guarded),
    ]));
    assert_eq!(kinds(&place, ""), ["protected", "guarded", "guarded"]);
    place
        .run("check s.json --destroy")
        .exits(1)
        .says("THEIR DATA IS LOST");

    place
        .run("unblock s.json --lift protected --lift guarded")
        .ok()
        .says("No edit of the state lifts that");
    let state = place.json("s.json");
    assert!(named(&state, "ledger")["protect"].is_null());
    assert_eq!(
        ["table", "db"].map(|name| named(&state, name)["outputs"]["deletionProtection"].clone()),
        [false, true]
    );
    place
        .run("unblock s.json --lift unreachable")
        .refuses("no guard that can be lifted");
}

#[cfg(unix)]
#[test]
fn a_stack_that_another_reads_is_said_to_be_referenced() {
    let place = crate::common::scripted::backend(&with_provider([simple("a", json!({}))]));
    let token = "pulumi:pulumi:StackReference";
    let reference = json!({"urn": format!("urn:pulumi:dev::shop::{token}::base"), "custom": true, "external": true, "type": token, "id": "acme/shop/DEV"});
    place.write(
        "backend/prod.json",
        with_provider([reference])
            .replace("dev", "prod")
            .replace("DEV", "dev"),
    );
    place.write("backend/listing", r#"[{"name": "dev"}, {"name": "prod"}]"#);
    place
        .run("check --stack dev --destroy")
        .exits(1)
        .says("read by 1 other stack: `prod`");
}
