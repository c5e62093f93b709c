//! Reported problems, rebuilt with made-up values, and what real providers wrote: from the symptom alone to the cure.

use crate::common::named_mut;
use crate::common::resources;
use serde_json::{Value, json};

use crate::common::advice::{follow_every_cure, run_cure};
use crate::common::{Place, ROOT, named, recorded};

/// The ways in which the folder's symptom can be given.
pub fn symptoms(place: &Place) -> Vec<&'static str> {
    let all = [
        ("error.txt", "--log error.txt"),
        ("p.json", "--preview p.json"),
    ];
    all.into_iter()
        .filter(|(file, _)| place.path(file).exists())
        .map(|(_, flag)| flag)
        .collect()
}

pub fn folders(group: &str) -> Vec<String> {
    let entries = std::fs::read_dir(format!("{ROOT}/fixtures/{group}"))
        .unwrap()
        .flatten();
    entries
        .map(|entry| format!("{group}/{}", entry.file_name().to_str().unwrap()))
        .collect()
}

#[test]
fn every_command_printed_for_a_symptom_works() {
    let mut followed = 0;
    for folder in [folders("reports"), folders("lab")].concat() {
        let place = recorded(&folder);
        for symptom in symptoms(&place) {
            println!("{folder} {symptom}");
            followed += follow_every_cure(&place, "s.json", &format!("s.json {symptom}"));
        }
    }
    assert!(followed > 40, "{followed}");
}

#[test]
fn a_healthy_stack_on_a_real_provider_raises_no_alarm() {
    let healthy: Vec<String> = folders("lab")
        .into_iter()
        .filter(|folder| folder.contains("healthy"))
        .collect();
    assert!(healthy.len() > 5);
    for folder in healthy
        .iter()
        .map(String::as_str)
        .chain(["reports/shared-id", "reports/sequence-number"])
    {
        assert_eq!(
            recorded(folder)
                .run("check s.json --json")
                .ok()
                .findings("code"),
            [""; 0],
            "{folder}"
        );
    }
}

type Outcome = fn(&Value) -> bool;

/// A report, the recipe that its symptom must lead to, words of the advice, and what that cure must leave.
const CURED: &[(&str, &str, &str, Outcome)] = &[
    (
        "aws-lifecycle-number",
        "aws-lifecycle-numbers",
        "6.73.0",
        |s| {
            named(s, "logs-lifecycle")["outputs"]["rules"][0]["noncurrentVersionExpiration"]["newerNoncurrentVersions"]
                == 3
        },
    ),
    (
        "cloudflare-list-items",
        "cloudflare-list-items",
        "6.16.0",
        |s| {
            named(s, "office-ips")["outputs"]["items"][1]["ip"] == "192.0.2.2"
                && named(s, "hosts")["outputs"]["items"][0]["hostname"].is_object()
        },
    ),
    (
        "azuread-app-meta",
        "azuread-application-v5",
        "Refresh",
        |s| {
            let outputs = &named(s, "portal")["outputs"];
            outputs["groupMembershipClaims"] == json!(["None"])
                && outputs.get("publicClient").is_none()
                && outputs["__meta"].to_string().contains("schema_version")
        },
    ),
    (
        "random-missing-meta",
        "random-string-schema-version",
        "Upgrade",
        |s| named(s, "admin")["outputs"]["__meta"] == r#"{"schema_version":"1"}"#,
    ),
    (
        "sst-deleted-by-hand",
        "forget-gone-resource",
        "sst refresh --stage dev",
        |s| named(s, "OrdersDatabase").is_null() && named(s, "ApiScript").is_object(),
    ),
    (
        "eks-vpccni",
        "forget-eks-vpc-cni",
        "pin the provider",
        |s| named(s, "main-vpc-cni").is_null() && named(s, "main-nodes").is_object(),
    ),
    (
        "docker-v3-image",
        "forget-docker-v3-images",
        "docker:image:Image",
        |s| named(s, "api").is_null() && named(s, "api-svc").is_object(),
    ),
    (
        "gcp-deletion-protection",
        "lift-deletion-protection",
        "in the program",
        |s| named(s, "gke")["outputs"]["deletionProtection"] == false,
    ),
    (
        "docker-build-registry-token",
        "drop-registry-credentials",
        "--run-program",
        |s| !named(s, "api").to_string().contains("made-up"),
    ),
    (
        "plugin-download-url",
        "set-plugin-url",
        "version is not the fault",
        |s| named(s, "default_0_0_3")["inputs"]["pluginDownloadURL"].is_string(),
    ),
    (
        "azuread-sp-id",
        "azuread-principal-ids",
        "--run-program",
        |s| {
            named(s, "ci-sp")["id"]
                .as_str()
                .unwrap()
                .starts_with("/servicePrincipals/")
        },
    ),
    (
        "snowflake-id-from-property",
        "snowflake-account-ids",
        "ORGANIZATION.NAME",
        |s| named(s, "account-sales")["id"] == "made-up.SALES",
    ),
    (
        "azure-v3-type-tokens",
        "azure-native-v3-types",
        "--skip-preview",
        |s| named(s, "diag")["type"] == "azure-native:monitor:DiagnosticSetting",
    ),
    (
        "keyvault-encryptedkey",
        "set-encrypted-key",
        "earlier export",
        |s| s["deployment"]["secrets_providers"]["state"]["encryptedkey"] == "made-up",
    ),
    (
        "init-errors",
        "clear-init-errors",
        "minimum number of live Pods",
        |s| named(s, "web").get("initErrors").is_none(),
    ),
];

#[test]
fn each_report_leads_to_its_cure() {
    for (folder, recipe, advice, is_cured) in CURED {
        for symptom in symptoms(&recorded(&format!("reports/{folder}"))) {
            let place = recorded(&format!("reports/{folder}"));
            let report = place
                .run(&format!("check s.json {symptom} --json"))
                .ok()
                .says(advice)
                .json();
            let mut findings = report["findings"].as_array().unwrap().iter();
            let finding = findings
                .find(|finding| finding["recipe"].is_string())
                .unwrap_or_else(|| panic!("{folder}: {report}"));
            assert_eq!(finding["recipe"], *recipe, "{folder}");
            let ran = run_cure(&place, &finding["cures"][0], &report).ok();
            assert_eq!(
                ran.out.contains("changes the key of every secret"),
                *folder == "keyvault-encryptedkey"
            );
            assert!(is_cured(&place.json("s.json")), "{folder}");
        }
    }
}

#[test]
fn the_reports_that_need_no_edit_get_none() {
    for (folder, advice) in [
        ("azure-aks-major-upgrade", "from 1.104.0 to 2.3.0"),
        ("awsx-adopt-vpc", "pulumi import"),
    ] {
        recorded(&format!("reports/{folder}"))
            .run("check s.json --preview p.json")
            .ok()
            .says(advice)
            .hides("stackmend apply");
    }
}

#[test]
fn a_resource_that_stays_on_the_old_provider_keeps_its_type() {
    let place = recorded("reports/azure-v3-type-tokens");
    let mut state = place.json("s.json");
    let mut newer = named(&state, "default_2_89_0").clone();
    newer["urn"] = newer["urn"]
        .as_str()
        .unwrap()
        .replace("2_89_0", "3_5_0")
        .into();
    newer["inputs"]["version"] = "3.5.0".into();
    named_mut(&mut state, "diag")["provider"] = format!(
        "{}::{}",
        newer["urn"].as_str().unwrap(),
        newer["id"].as_str().unwrap()
    )
    .into();
    resources(&mut state).insert(1, newer);
    place.write("s.json", state.to_string());
    place
        .run("apply s.json -r azure-native-v3-types")
        .ok()
        .says("older version");
    let state = place.json("s.json");
    assert_eq!(
        named(&state, "diag")["type"],
        "azure-native:monitor:DiagnosticSetting"
    );
    assert_eq!(
        named(&state, "www")["type"],
        "azure-native:network:RecordSet"
    );
}
