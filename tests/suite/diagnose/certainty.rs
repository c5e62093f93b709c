//! What every finding owes its reader, and the relations that hold for any provider.

use serde_json::{Value, json};

use super::evidence::step;
#[cfg(unix)]
use super::history::{CHECK, previewing, stack, x};
use super::reports::{folders, symptoms};
use crate::common::{Place, recorded};

/// A report, the code of its first finding about the symptom, and words that its text must have. These are model-labelled.
pub const RELATIONS: [(&str, &str, &str); 18] = [
    (
        "aws-aurora-downgrade",
        "output-differs",
        "[\"engineVersion\"]",
    ),
    (
        "aws-cloudfront-etag",
        "differs-from-cloud",
        "pulumi refresh --target",
    ),
    (
        "awsx-subnet-layout",
        "component-changed",
        "net (awsx:ec2:Vpc)",
    ),
    (
        "azure-aks-auto-upgrade",
        "server-added",
        "[\"kubernetesVersion\"]",
    ),
    ("azure-aks-refreshed-input", "order-only", "Do not run `up`"),
    ("azure-blob-container", "gone", "pulumi refresh --target"),
    (
        "cloudflare-cert-pack",
        "no-known-cause",
        "while Pulumi was reading",
    ),
    (
        "cloudflare-record-type-change",
        "type-changed",
        "Do not run `up`",
    ),
    (
        "eks-inline-rule-fight",
        "undoes-another",
        "kube-eksClusterIngressRule",
    ),
    (
        "gcp-gke-default-pool",
        "undoes-another",
        "workers (gcp:container:NodePool)",
    ),
    ("k8s-chart-unknown", "not-rendered", "`--target`"),
    (
        "k8s-system-namespace",
        "undeletable",
        "forget-gone-resource",
    ),
    (
        "pg-grant-create-first",
        "replaces-itself",
        "`deleteBeforeReplace`",
    ),
    ("pg-role-grantrole", "undoes-another", "mia-audits"),
    (
        "random-import-special",
        "never-read",
        "[\"overrideSpecial\"]",
    ),
    (
        "sst-image-provider-replaced",
        "provider-changed",
        "default_0_0_8",
    ),
    (
        "sst-pending-and-crash",
        "no-known-cause",
        "It concerns WorkerImageWorker",
    ),
    ("sst-postgres-major", "in-use", "OrdersInstance"),
];

#[test]
fn each_relation_is_found_in_its_report() {
    for (folder, code, words) in RELATIONS {
        let place = recorded(&format!("reports/{folder}"));
        let line = format!("check s.json {}", symptoms(&place)[0]);
        let codes = place.run(&format!("{line} --json")).findings("code");
        assert_eq!(
            codes.iter().find(|it| *it != "pending-create").unwrap(),
            code,
            "{folder}"
        );
        place.run(&line).says(words);
    }
}

#[test]
fn what_is_likely_names_its_test_and_what_is_unknown_what_was_looked_at() {
    let mut seen = Vec::new();
    for folder in [folders("reports"), folders("lab")].concat() {
        let place = recorded(&folder);
        for symptom in symptoms(&place) {
            let ran = place.run(&format!("check s.json {symptom} --json"));
            for finding in ran.json()["findings"].as_array().unwrap() {
                let text = |key: &str| finding[key].as_str().unwrap_or_default();
                let certainty = text("certainty");
                assert_eq!(
                    certainty == "likely",
                    !text("settled_by").is_empty(),
                    "{finding}"
                );
                assert_eq!(
                    certainty == "unknown",
                    text("message").contains("Looked at: "),
                    "{finding}"
                );
                assert!(
                    text("hint").matches("Do not run `up`").count() < 2,
                    "{finding}"
                );
                if certainty == "unknown" && text("message").starts_with("Pulumi said") {
                    assert_eq!(ran.code, 1, "{folder}");
                }
                seen.push(certainty.to_owned());
            }
        }
    }
    seen.sort();
    seen.dedup();
    assert_eq!(seen, ["likely", "shown", "unknown"]);
}

#[cfg(unix)]
#[test]
fn a_change_is_shown_to_be_the_programs_only_beside_the_last_up() {
    for (kinds, certainty) in [
        (&["update", "refresh"][..], "shown"),
        (&["refresh"], "likely"),
        (&[], "likely"),
    ] {
        let updates: Vec<_> = kinds
            .iter()
            .map(|kind| (*kind, 0, vec![x("b", "b")]))
            .collect();
        let place = previewing(stack(&updates, vec![x("b", "b")]), "b", "b");
        let ran = place.run(&format!("{CHECK} --json"));
        assert_eq!(
            [ran.findings("code"), ran.findings("certainty")],
            [["real-change"], [certainty]],
            "{kinds:?}"
        );
    }
}

fn previewing_alone(step: Value) -> Place {
    Place::holding(json!({"steps": [step]}).to_string())
}

#[test]
fn a_replacement_of_what_holds_data_says_so_first() {
    let values = [json!("b"), json!("a"), json!("a")];
    let place = previewing_alone(step("replace", "aws:s3/bucket:Bucket", values, true));
    let hint = place
        .run("check --preview s.json --json")
        .findings("hint")
        .remove(0);
    assert!(
        hint.starts_with("By this preview, `up` would delete the cloud object, and with it"),
        "{hint}"
    );
}

#[test]
fn like_diffs_share_one_sentence_and_one_option() {
    let mut update = step(
        "update",
        "a:b:C",
        [json!(1), Value::Null, Value::Null],
        false,
    );
    update["newState"]["inputs"]["l"] = json!(2);
    update["diffReasons"] = json!(["k", "l"]);
    let out = previewing_alone(update)
        .run("check --preview s.json")
        .says(r#"ignoreChanges: ["k", "l"]"#)
        .out;
    assert_eq!(
        [
            out.matches("new-default").count(),
            out.matches("ignoreChanges").count()
        ],
        [1, 1]
    );
}
