//! `check --gate`: what it stops, what passes, and its comment.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::stacks::deletes_and_creates;
use crate::common::stacks::{PREFIX, simple};
use crate::common::{Place, ROOT, Ran, files_under, fixture, parse, recorded};

const GATE: &str = "check --preview p.json --gate";

/// The worst reason in each preview among the fixtures. These are model-labelled, from the previews' steps.
const VERDICTS: [(&str, &[&str]); 9] = [
    (
        "undoes-another",
        &["faults/gate-rename-grant", "reports/pg-grant-create-first"],
    ),
    // Only the state has the other owner, or the sibling.
    (
        "unknown-loss",
        &[
            "faults/gate-dynamic-to-real",
            "faults/gate-yaml-rule-misses",
        ],
    ),
    (
        "risky-update",
        &[
            "faults/gate-destructive-updates",
            "reports/eks-inline-rule-fight",
            "reports/pg-role-grantrole",
        ],
    ),
    (
        "passes",
        &[
            "faults/aws-upgrade",
            "faults/closed-secret-copies",
            "faults/gate-pending-delete-unseen",
            "faults/gate-rotate-password",
            "faults/gate-stops-harmless",
            "faults/pair-by-default",
            "faults/refresh-run-program.json",
            "lab/downgrade",
            "lab/healthy-google-7",
            "lab/init-errors",
            "lab/major-upgrade",
            "lab/stuck-delete",
            "refresh-preview-legacy.json",
            "refresh-preview.json",
            "reports/awsx-adopt-vpc",
            "reports/awsx-subnet-layout",
            "reports/command-new-default",
            "reports/init-errors",
            "reports/ovh-empty-diff",
        ],
    ),
    (
        "preview-incomplete",
        &[
            "faults/aws-hand-edit-fail1",
            "faults/aws-hand-edit-fail2",
            "faults/gate-prints-env-credential",
            "faults/gate-diff-unavailable",
            "faults/gate-fails-open",
            "faults/gate-fails-open/unknown-op.json",
            "faults/other-account",
            "faults/token-in-recipe",
            "reports/k8s-chart-unknown",
            "lab/auto-named",
            "lab/schema-version",
            "reports/aws-lifecycle-number",
            "reports/azure-v3-type-tokens",
            "reports/azuread-app-meta",
            "reports/azuread-sp-id",
            "reports/cloudflare-list-items",
            "reports/docker-build-registry-token",
            "reports/docker-v3-image",
            "reports/gitlab-import-default",
            "reports/plugin-download-url",
            "reports/random-missing-meta",
            "reports/six-components",
            "reports/sst-deleted-by-hand",
        ],
    ),
    (
        "refresh-loses",
        &[
            "faults/gate-refresh-wrong-account",
            "faults/refresh-wrong-account-before",
            "faults/registry-warning",
        ],
    ),
    (
        "holds-data",
        &[
            "faults/gate-deleted-with",
            "faults/gate-pending-delete-unseen/preview-steps.json",
            "faults/gate-switched-off-by-pr",
            "faults/gate-unknown-holders",
            "faults/gate-refresh-run-program",
            "faults/refactor-map-across-kinds",
        ],
    ),
    (
        "likely-rename",
        &[
            "faults/alias-on-get",
            "faults/change-type",
            "faults/saved-recipe-wrong-stack/preview-keyed.json",
            "lab/same-object",
            "reports/awsx-classic-vpc",
            "reports/cloudflare-record-type-change",
            "reports/gcp-type-casing",
        ],
    ),
    (
        "unasked-replacement",
        &[
            "faults/aws-hand-edit",
            "faults/gate-module-view",
            "faults/preview-taint.json",
            "faults/split-missing-output",
            "lab/bucket-case",
            "lab/certificate-lost",
            "lab/imported-replaced",
            "lab/taint",
            "preview-broken-helm.json",
            "preview-with-refresh.json",
            "preview.json",
            "reports/autoname-defaults",
            "reports/azure-aks-major-upgrade",
            "reports/azure-storage-meta",
            "reports/default-to-explicit-provider",
            "reports/k8s-proxy-url",
            "reports/azure-aks-auto-upgrade",
            "reports/azure-aks-refreshed-input",
            "reports/gcp-gke-default-pool",
            "reports/random-import-special",
            "reports/sst-image-provider-replaced",
        ],
    ),
];

pub fn stops(ran: &Ran) -> Vec<String> {
    let report = ran.json();
    let all = report["gate"]["stops"].as_array().unwrap().iter();
    let standing = all.filter(|stop| stop["is_allowed"] == false);
    let stop = |it: &Value| {
        let name = it["urn"]
            .as_str()
            .unwrap_or_default()
            .rsplit("::")
            .next()
            .unwrap();
        format!("{} {name}", it["reason"].as_str().unwrap())
    };
    standing.map(stop).collect()
}

pub fn of_type(token: &str, name: &str, inputs: Value) -> Value {
    let mut resource = simple(name, inputs.clone());
    resource["urn"] = json!(format!("{PREFIX}{token}::{name}"));
    (resource["type"], resource["outputs"]) = (json!(token), inputs);
    resource
}

pub fn delete(old: &Value) -> Value {
    json!({"op": "delete", "urn": old["urn"], "oldState": old})
}

/// The program gives another `name`.
fn change(op: &str, token: &str) -> Value {
    let [old, new] = ["one", "two"].map(|name| of_type(token, "x", json!({"name": name})));
    let mut step = json!({"op": op, "urn": old["urn"], "oldState": old, "newState": new, "diffReasons": ["name"]});
    if op == "replace" {
        step["replaceReasons"] = json!(["name"]);
    }
    step
}

pub fn previewing(steps: &[Value]) -> Place {
    let place = Place::empty();
    place.write(
        "p.json",
        json!({"steps": steps, "duration": 1, "changeSummary": {"same": 1}}).to_string(),
    );
    place
}

#[test]
fn every_preview_among_the_fixtures_has_its_verdict() {
    let top = Path::new(ROOT).join("fixtures");
    let mut judged = 0;
    for file in files_under(&top) {
        let text = std::fs::read_to_string(&file).unwrap_or_default();
        let document: Value = serde_json::from_str(&text).unwrap_or_default();
        if document
            .get("steps")
            .or(document.get("diagnostics"))
            .is_none()
        {
            continue;
        }
        let name = file
            .strip_prefix(&top)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        let name = name.trim_end_matches("/preview.json");
        let verdict = VERDICTS.iter().find(|(_, names)| names.contains(&name));
        let (verdict, _) = verdict.unwrap_or_else(|| panic!("{name} needs a verdict"));
        let place = Place::empty();
        place.write("p.json", text);
        let ran = place
            .run(&format!("{GATE} --json"))
            .exits(i32::from(*verdict != "passes"));
        let worst = stops(&ran).first().cloned().unwrap_or("passes".to_owned());
        assert!(worst.starts_with(verdict), "{name}: {worst}");
        judged += 1;
    }
    assert_eq!(
        judged,
        VERDICTS.iter().map(|(_, names)| names.len()).sum::<usize>()
    );
}

#[test]
fn what_holds_data_is_stopped_and_what_holds_none_passes() {
    for (token, holds_data) in [
        ("aws:s3/bucket:Bucket", true),
        ("aws:rds/instance:Instance", true),
        ("aws:index/dynamodbTable:DynamodbTable", true),
        ("aws:sqs/queue:Queue", true),
        ("aws:kms/key:Key", true),
        ("aws:cloudwatch/logGroup:LogGroup", true),
        ("gcp:secretmanager/secret:Secret", true),
        ("azure-native:storage:StorageAccount", true),
        ("kubernetes:core/v1:PersistentVolumeClaim", true),
        ("kubernetes:core/v1:Namespace", true),
        ("aws:s3/bucketPolicy:BucketPolicy", false),
        ("aws:ec2/routeTable:RouteTable", false),
        ("aws:ecs/taskDefinition:TaskDefinition", false),
        ("kubernetes:core/v1:ConfigMap", false),
    ] {
        let gone = delete(&of_type(token, "x", json!({"name": "one"})));
        for step in [gone, change("replace", token)] {
            let ran = previewing(&[step]).run(&format!("{GATE} --json"));
            assert_eq!(
                stops(&ran),
                Vec::from_iter(holds_data.then_some("holds-data x")),
                "{token}"
            );
            ran.exits(holds_data.into());
        }
        previewing(&[change("update", token)]).run(GATE).ok();
    }
    let mut retained = of_type("aws:s3/bucket:Bucket", "x", json!({}));
    retained["retainOnDelete"] = json!(true);
    previewing(&[delete(&retained)]).run(GATE).ok();
}

#[test]
fn without_the_flag_a_loss_still_passes() {
    previewing(&[change("replace", "aws:s3/bucket:Bucket")])
        .run("check --preview p.json")
        .ok();
}

#[test]
fn a_project_says_what_its_own_types_hold() {
    let gone = |token| delete(&of_type(token, "x", json!({})));
    let place = previewing(&[gone("a:b:C"), gone("aws:cloudwatch/logGroup:LogGroup")]);
    place.write("stackmend.yaml", fixture("format-1/stackmend.yaml"));
    let ran = place.run(&format!("{GATE} --json")).exits(1);
    assert_eq!(stops(&ran), ["holds-data x"]);
    assert_eq!(ran.json()["gate"]["stops"][0]["holds"], "the ledger");
    place.write(
        "stackmend.yaml",
        "version: 1\ntypes: [{type: x, hold: y}]\n",
    );
    place.run(GATE).refuses("stackmend.yaml");
}

#[test]
fn a_reviewer_allows_one_loss_at_a_time() {
    let gone = |token, name| delete(&of_type(token, name, json!({"name": name})));
    let place = previewing(&[
        gone("a:b:Bucket", "logs"),
        gone("a:b:Bucket", "data"),
        gone("a:b:Queue", "data"),
    ]);
    let allowing = |flags: &str| place.run(&format!("{GATE} {flags}"));
    assert_eq!(
        stops(&allowing("--allow logs --json")),
        ["holds-data data"; 2]
    );
    allowing("--allow logs --allow data")
        .exits(1)
        .says("fits several");
    allowing("--allow '*' --allow typo")
        .ok()
        .says("`--allow typo` matches nothing");
    let report = allowing("").out;
    let printed = report
        .lines()
        .find(|line| line.contains("--allow"))
        .unwrap();
    allowing(printed).ok().says("passed, with 3 allowed");
}

#[test]
fn a_preview_that_did_not_finish_cannot_be_allowed() {
    let whole = fixture("lab/major-upgrade/preview.json");
    let mut cancelled = parse(&whole);
    cancelled
        .as_object_mut()
        .unwrap()
        .shift_remove("changeSummary");
    let failed = json!({"diagnostics": [{"severity": "error", "message": "boom"}]});
    let events = json!({"sequence": 0, "timestamp": 1, "preludeEvent": {"config": {}}});
    for text in [
        String::new(),
        whole[..whole.len() / 2].to_owned(),
        cancelled.to_string(),
        failed.to_string(),
        format!("{events}\n{events}\n"),
    ] {
        let place = Place::empty();
        place.write("p.json", &text);
        place
            .run(&format!("{GATE} --allow '*'"))
            .exits(1)
            .says("did not finish");
    }
    Place::empty().run("check --gate").refuses("none is given");
}

#[test]
fn the_comment_has_the_alias_and_its_line_and_keeps_text_as_text() {
    let old = of_type("a:b:Volume", "[x](y) @all <b>", json!({"name": "data"}));
    let mut new = of_type("a:b:Volume", "disk", json!({"name": "data"}));
    new["sourcePosition"] = json!("project:///index.ts#12,5");
    let create = json!({"op": "create", "urn": new["urn"], "newState": new});
    previewing(&[create, delete(&old)])
        .run(&format!("{GATE} --format markdown"))
        .exits(1)
        .says("**delete** `[x](y) @all <b>`")
        .says("index.ts#12")
        .says("pulumi.getStack()");
}

#[test]
fn with_the_state_the_comment_has_a_cure_that_was_tried() {
    recorded("lab/bucket-case")
        .run("check s.json --preview p.json --gate")
        .exits(1)
        .says("stackmend apply s.json -r match-location-case");
    let ran = recorded("lab/stuck-delete").run("check s.json --preview p.json --gate --json");
    assert_eq!(stops(&ran), ["state-error cfg"]);
}

#[test]
fn a_rename_in_an_unknown_language_gets_its_old_urn() {
    let [old, new] = ["old", "new"].map(|name| simple(name, json!({"name": "kept"})));
    Place::holding(deletes_and_creates(std::slice::from_ref(&old), &[new]))
        .run("check --preview s.json --gate")
        .exits(1)
        .says(&format!(
            "`aliases` of `new`:\n    {}",
            old["urn"].as_str().unwrap()
        ));
}
