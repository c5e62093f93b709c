//! What newer versions of Pulumi write: snippets, extensions, taints, summaries and zstd.

use serde_json::json;

use crate::common::stacks::simple;
use crate::common::{Place, ROOT, fixture, named};

fn fault(name: &str) -> Place {
    Place::holding(std::fs::read(format!("{ROOT}/fixtures/faults/{name}")).unwrap())
}

#[test]
fn a_summary_is_refused_by_name() {
    fault("up-summary.json")
        .run("apply s.json -o out.json")
        .refuses("summary of an update");
    fault("stack-summary.json")
        .run("apply s.json -o out.json")
        .refuses("summary of a stack");
}

#[test]
fn a_zstd_checkpoint_is_read() {
    let place = fault("checkpoint.json.zst");
    place.run("apply s.json -o out.json").ok();
    place.run("diff s.json out.json").ok();
    let bytes = std::fs::read(place.path("s.json")).unwrap();
    Place::holding(&bytes[..bytes.len() / 2])
        .run("check s.json")
        .refuses("zstd data is damaged");
}

#[test]
fn a_snippet_is_followed_or_stops_the_edit() {
    let place = fault("snippet.json");
    for step in ["rename: other", "delete: {}"] {
        place
            .run(&format!("apply s.json -t adhoc -e '{step}'"))
            .refuses("comes from a snippet");
    }
    place
        .run("apply s.json -t logs -e 'delete: {}'")
        .refuses("introduce 1 error")
        .says("broken-snippet");
    place.run("apply s.json -t logs -e 'rename: audit'").ok();
    place.run(r#"apply s.json -t adhoc -e 'deployment: [remove: "$.snippets[0]"]' -e 'remove: $.snippetID' -e 'rename: other'"#).ok();
    assert_eq!(
        fault("snippet-bad-uuid.json")
            .run("check s.json --json")
            .faults(),
        ["broken-snippet"]
    );
}

#[test]
fn an_extensions_resource_is_checked_and_repointed() {
    assert_eq!(
        fault("extension-missing.json")
            .run("check s.json --json")
            .faults(),
        ["missing-extension"]
    );
    let place = fault("extension-lost-provider.json");
    place
        .run("apply s.json -r repoint-provider --set to=default_7_0_0")
        .ok();
    assert!(
        named(&place.json("s.json"), "e")["provider"]
            .as_str()
            .unwrap()
            .ends_with("::p1")
    );
}

#[test]
fn a_taint_a_trigger_and_replace_with_are_named() {
    let ran = fault("preview-taint.json")
        .run("check --preview s.json --json")
        .ok();
    assert_eq!(ran.findings("code"), ["forced-replacement"; 3]);
    ran.says("marked `taint`")
        .says("`replacementTrigger` changes")
        .says("`replaceWith` names a");
}

#[test]
fn a_replacement_by_deleted_with_follows_from_its_owner() {
    let owner = simple("bucket", json!({}));
    let mut object = simple("object", json!({}));
    object["deletedWith"] = owner["urn"].clone();
    let step = json!({"op": "replace", "urn": object["urn"], "oldState": object, "newState": object, "replaceReasons": ["deletedWith"]});
    let ran = Place::holding(json!({"steps": [step]}).to_string())
        .run("check --preview s.json --json")
        .ok();
    assert_eq!(ran.findings("code"), ["knock-on"]);
    ran.says("`deletedWith` names bucket");
}

#[test]
fn a_refresh_that_ran_the_program_is_still_a_refresh() {
    let ran = fault("refresh-run-program.json")
        .run("check --preview s.json --json")
        .ok();
    assert_eq!(ran.findings("op"), ["refresh"; 2]);
    ran.says("did not find it in the cloud")
        .hides("no longer declares");
}

#[test]
fn a_secrets_provider_is_checked_and_follows_its_stack() {
    assert!(
        fault("kms-broken.json")
            .run("check s.json --json")
            .exits(1)
            .faults()
            .contains(&"bad-secrets-provider".to_owned())
    );
    let place = fault("service.json");
    place
        .run("apply s.json -r rename-stack --set stack=prod")
        .ok()
        .says("a key for each stack");
    assert_eq!(
        place.json("s.json")["deployment"]["secrets_providers"]["state"]["stack"],
        json!("prod")
    );
}

#[test]
fn a_saved_preview_may_have_notices_ahead_of_it() {
    let place = Place::with("drifted.json");
    place.write("plain.json", fixture("preview.json"));
    place.write(
        "p.json",
        format!(
            "The stack's environment does not define `files`.\n\n{}",
            fixture("preview.json")
        ),
    );
    let codes = |file: &str| {
        place
            .run(&format!("check s.json --preview {file} --json"))
            .ok()
            .findings("code")
    };
    assert_eq!(codes("p.json"), codes("plain.json"));
}
