//! Diagnoses that no recipe knows: each comes from the state, laid beside the symptom.

use serde_json::{Value, json};

use crate::common::advice::{run_cure, texts};
use crate::common::stacks::{PREFIX, simple, with_provider};
use crate::common::{Place, Ran, named, recorded};

fn check(place: &Place, more: &str) -> Ran {
    let symptom = if place.path("p.json").exists() {
        "--preview p.json"
    } else {
        "--log error.txt"
    };
    place.run(&format!("check s.json {symptom} {more}"))
}

fn finding<'r>(report: &'r Value, code: &str) -> &'r Value {
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings
        .find(|finding| finding["code"] == code)
        .unwrap_or_else(|| panic!("no {code} in {report}"))
}

/// A folder, the codes of all its findings, and words that the report must have.
pub const VERDICTS: &[(&str, &[&str], &str)] = &[
    (
        "reports/autoname-defaults",
        &["lost-auto-name", "lost-auto-name", "knock-on", "knock-on"],
        "Do not run `up`",
    ),
    (
        "reports/command-new-default",
        &["new-default"],
        "from 0.9.2 to 1.1.0",
    ),
    (
        "reports/gitlab-import-default",
        &["replacement-stopped", "never-read"],
        "Leave it protected",
    ),
    (
        "reports/ovh-empty-diff",
        &["output-lost"],
        "ignoreChanges: [\"plans\"]",
    ),
    (
        "reports/k8s-proxy-url",
        &["provider-changed", "knock-on", "knock-on", "knock-on"],
        "`clusterIdentifier`",
    ),
    (
        "reports/azure-storage-meta",
        &["suspect-replacement"],
        "migration guide",
    ),
    (
        "reports/gcp-type-casing",
        &["likely-rename", "likely-rename"],
        "gcp:serviceAccount:Account",
    ),
    (
        "reports/command-missing-stdout",
        &["output-missing"],
        "others of its type have",
    ),
    (
        "reports/aws-cluster-mode-object",
        &["stored-type"],
        "stored as an object",
    ),
    (
        "reports/azure-pending-replacement-403",
        &["gone"],
        "`pendingReplacement`",
    ),
    (
        "reports/missing-provider-entry",
        &["missing-provider", "state-error"],
        "explains this",
    ),
    (
        "reports/vault-stored-token",
        &["access-denied"],
        "2 of the 2 resources",
    ),
    (
        "reports/helm-release-unreachable",
        &["unreachable"],
        "gone for good",
    ),
    (
        "reports/sst-state-lost-entries",
        &["already-exists"],
        "--from EARLIER --lost",
    ),
    (
        "reports/github-team-exists",
        &["already-exists"],
        "`pulumi import`",
    ),
    (
        "reports/github-404-permission",
        &["gone-or-denied"],
        "lack a permission",
    ),
    (
        "faults/aws-hand-edit-fail1",
        &["stored-type"],
        "its own input is a list",
    ),
    (
        "faults/aws-hand-edit-fail2",
        &["stored-type"],
        "--path outputs.__meta",
    ),
    (
        "faults/aws-already-exists",
        &["already-exists"],
        "orders (aws:index:DynamodbTable)",
    ),
    (
        "faults/aws-upgrade",
        &["provider-upgrade"],
        "11 more resources",
    ),
    (
        "faults/refresh-wrong-account-before",
        &["wrong-account"],
        "Do not refresh",
    ),
    ("faults/name-picks-verdict", &["gone"], "is not there"),
    (
        "faults/split-missing-output",
        &["stack-reference", "stack-reference", "stack-reference"],
        "run `up` there first",
    ),
    (
        "faults/registry-warning",
        &["known-error"],
        "Do not refresh as things are",
    ),
    (
        "faults/renamed-azure-types",
        &["type-removed", "type-removed", "known-error"],
        "may only have been renamed",
    ),
    (
        "faults/assume-role",
        &["known-error"],
        "Change the configuration",
    ),
    (
        "faults/delta-turnaround",
        &["not-the-state"],
        "latest release",
    ),
    (
        "faults/aws-pending",
        &[
            "pending-create",
            "pending-create",
            "pending-create",
            "interrupted-run",
        ],
        "creating billing",
    ),
];

#[test]
fn each_symptom_gets_its_verdict_and_no_other() {
    for (folder, codes, words) in VERDICTS {
        let place = recorded(folder);
        assert_eq!(check(&place, "--json").findings("code"), *codes, "{folder}");
        check(&place, "")
            .says(words)
            .hides("real change")
            .hides("Edit nothing on a guess")
            .hides("-r unprotect");
    }
}

type Outcome = fn(&Value) -> bool;

/// A folder, a code, and what that finding's first cure must leave.
const CURED: &[(&str, &str, Outcome)] = &[
    ("reports/autoname-defaults", "lost-auto-name", |s| {
        named(s, "runner")["inputs"].get("__defaults").is_none()
    }),
    ("reports/gitlab-import-default", "never-read", |s| {
        named(s, "main")["outputs"]["unprotectAccessLevel"] == "made-up"
            && named(s, "main")["protect"] == true
    }),
    ("reports/k8s-proxy-url", "provider-changed", |s| {
        named(s, "cluster")["inputs"]["kubeconfig"] == "made-up"
    }),
    ("reports/gcp-type-casing", "likely-rename", |s| {
        named(s, "nodes")["type"] == "gcp:serviceAccount/account:Account"
    }),
    ("reports/aws-cluster-mode-object", "stored-type", |s| {
        named(s, "sessions")["outputs"].get("clusterMode").is_none()
    }),
    ("reports/azure-pending-replacement-403", "gone", |s| {
        named(s, "vm-login").is_null() && named(s, "reader").is_object()
    }),
    ("reports/helm-release-unreachable", "unreachable", |s| {
        named(s, "edge").is_null() && named(s, "edge-new").is_object()
    }),
    ("faults/aws-hand-edit-fail1", "stored-type", |s| {
        s.to_string().matches(r#""attributes":[{"#).count() == 2
    }),
    ("faults/renamed-azure-types", "type-removed", |s| {
        named(s, "proc")["type"] == "a:new:Thing"
    }),
];

#[test]
fn each_first_cure_makes_the_right_edit() {
    for (folder, code, is_cured) in CURED {
        let place = recorded(folder);
        let report = check(&place, "--json").json();
        let cure = &finding(&report, code)["cures"][0];
        assert_eq!(cure["proof"], "planned", "{folder}");
        run_cure(&place, cure, &report).ok();
        assert!(is_cured(&place.json("s.json")), "{folder}");
    }
}

#[test]
fn where_no_edit_is_right_none_is_offered() {
    for folder in [
        "reports/azure-storage-meta",
        "reports/command-missing-stdout",
        "reports/gcp-retention-period",
        "reports/command-new-default",
        "reports/ovh-empty-diff",
        "reports/github-404-permission",
        "faults/aws-upgrade",
        "faults/refresh-wrong-account-before",
        "faults/split-missing-output",
        "faults/delta-turnaround",
    ] {
        check(&recorded(folder), "").hides("stackmend apply");
    }
    check(&recorded("faults/refresh-wrong-account-before"), "--strict").exits(1);
}

#[test]
fn a_stored_token_is_replaced_or_removed_and_a_lost_state_comes_back() {
    let place = recorded("reports/vault-stored-token");
    let report = check(&place, "--json").says("permission denied").json();
    run_cure(&place, &report["findings"][0]["cures"][0], &report).ok();
    assert!(
        named(&place.json("s.json"), "default_5_7_2")["inputs"]
            .get("token")
            .is_none()
    );

    let place = recorded("reports/sst-state-lost-entries");
    place.run("restore s.json --from earlier.json --lost").ok();
    assert!(named(&place.json("s.json"), "OrdersTable").is_object());
}

#[test]
fn one_refusal_among_many_resources_blames_no_stored_credential() {
    let place = recorded("reports/vault-stored-token");
    let log = place.read("error.txt");
    let (first, _) = log.split_once("  vault:generic:Secret (mail):").unwrap();
    place.write("error.txt", first);
    check(&place, "")
        .says("access-denied")
        .hides("stackmend apply");
}

#[test]
fn an_edited_output_is_not_the_programs_change() {
    let report = check(&recorded("faults/aws-hand-edit"), "--json").json();
    for (path, code) in [
        ("hashKey", "case-only"),
        ("availabilityZone", "output-differs"),
        ("cidrBlocks", "output-differs"),
    ] {
        let found = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["path"] == path)
            .unwrap();
        assert_eq!(found["code"], code);
        assert!(
            found["message"]
                .as_str()
                .unwrap()
                .contains("The program did not change"),
            "{found}"
        );
        assert!(
            found["hint"]
                .as_str()
                .unwrap()
                .starts_with("Do not run `up`"),
            "{found}"
        );
    }
}

/// A step of `x` over `k`, with the program's value, the stored input and the stored output. Null is none.
pub fn step(op: &str, token: &str, [declared, input, output]: [Value; 3], sends: bool) -> Value {
    let holding = |value: Value| {
        if value.is_null() {
            json!({"other": 1})
        } else {
            json!({"other": 1, "k": value})
        }
    };
    let sent = if sends {
        json!({"other": [], "k": []})
    } else {
        json!({"other": []})
    };
    json!({
        "op": op, "urn": format!("{PREFIX}{token}::x"),
        "oldState": {"inputs": holding(input), "outputs": holding(output), "propertyDependencies": sent},
        "newState": {"inputs": holding(declared), "propertyDependencies": sent},
        "diffReasons": ["k"], "replaceReasons": if op == "replace" { json!(["k"]) } else { json!([]) },
    })
}

pub fn parties() -> Vec<(&'static str, [Value; 3], bool)> {
    let [a, b, none] = [json!("a"), json!("b"), Value::Null];
    vec![
        ("real-change", [b.clone(), a.clone(), a.clone()], true),
        ("real-change", [b.clone(), none.clone(), none.clone()], true),
        ("real-change", [none.clone(), a.clone(), a.clone()], true),
        ("output-differs", [a.clone(), a.clone(), b.clone()], true),
        ("stale-input", [a.clone(), b.clone(), a.clone()], true),
        ("equal-values", [a.clone(), a.clone(), a.clone()], true),
        (
            "equal-values",
            [json!({"p": 1}), json!({"p": 1}), json!({"p": 1, "q": 2})],
            true,
        ),
        ("output-lost", [a.clone(), a.clone(), none.clone()], true),
        ("new-default", [b.clone(), a.clone(), a.clone()], false),
        ("new-default", [b, none.clone(), none.clone()], false),
        (
            "lost-auto-name",
            [json!("x-77aa01b"), json!("x-5d1e0a7"), json!("x-5d1e0a7")],
            false,
        ),
        ("never-read", [none.clone(), none.clone(), none], false),
    ]
}

#[test]
fn only_what_the_program_changed_is_real_and_only_that_may_be_applied() {
    for (code, values, sends) in parties() {
        let place = Place::holding(
            json!({"steps": [step("replace", "a:b:C", values.clone(), sends)]}).to_string(),
        );
        let ran = place.run("check --preview s.json --json");
        assert_eq!(ran.findings("code"), [code], "{values:?}");
        assert_eq!(
            ran.findings("hint")[0].starts_with("Do not run `up`"),
            code != "real-change",
            "{values:?}"
        );
    }
}

#[test]
fn a_providers_copy_of_what_the_program_changed_is_no_new_default() {
    let [old, new] = [json!({"stage": "a"}), json!({"stage": "b"})];
    for (sent, code) in [(&new, "real-change"), (&old, "new-default")] {
        let mut step = step(
            "update",
            "a:b:C",
            [new.clone(), old.clone(), old.clone()],
            false,
        );
        step["oldState"]["inputs"]["other"] = old.clone();
        step["newState"]["inputs"]["other"] = sent.clone();
        let place = Place::holding(json!({"steps": [step]}).to_string());
        assert_eq!(
            place.run("check --preview s.json --json").findings("code"),
            [code]
        );
    }
}

#[test]
fn a_value_is_copied_from_an_input_only_where_no_cloud_holds_it() {
    for (token, has_cure) in [
        ("a:b:C", false),
        ("random:index/randomString:RandomString", true),
    ] {
        let values = [json!(20), json!(20), json!(16)];
        let place =
            Place::holding(json!({"steps": [step("replace", token, values, true)]}).to_string());
        assert_eq!(
            place
                .run("check --preview s.json")
                .out
                .contains("-e 'copy:"),
            has_cure,
            "{token}"
        );
    }
}

#[test]
fn a_value_from_another_resources_changed_output_is_not_the_programs_change() {
    let mut source = simple("source", json!({}));
    source["outputs"] = json!({"arn": "b", "name": "c"});
    for (input, code) in [("a", "knock-on"), ("c", "real-change")] {
        let mut step = step(
            "replace",
            "a:b:C",
            [json!("b"), json!(input), json!(input)],
            true,
        );
        for side in ["oldState", "newState"] {
            step[side]["propertyDependencies"]["k"] = json!([source["urn"]]);
        }
        let place = Place::holding(with_provider([source.clone()]));
        place.write("p.json", json!({"steps": [step]}).to_string());
        assert_eq!(check(&place, "--json").findings("code"), [code]);
    }
}

#[test]
fn two_hundred_changes_with_three_causes_fit_one_screen_and_the_worst_comes_first() {
    let kinds = [
        ("update", [json!("b"), json!("a"), json!("a")], true),
        ("update", [json!(true), Value::Null, Value::Null], false),
        ("replace", [json!("a"), json!("a"), json!("b")], true),
    ];
    let steps = (0..200).map(|at| {
        let (op, values, sends) = kinds[at % 3].clone();
        let mut step = step(op, "a:b:C", values, sends);
        step["urn"] = json!(format!("{PREFIX}a:b:C::r{at}"));
        step
    });
    let place = Place::holding(json!({"steps": steps.collect::<Vec<_>>()}).to_string());
    let out = place.run("check --preview s.json").out;
    let rows: usize = out.lines().map(|line| line.len() / 100 + 1).sum();
    assert!(rows <= 45, "{out}");
    assert!(
        out.find("output-differs") < out.find("real-change"),
        "{out}"
    );
    assert_eq!(out.matches("real-change (likely)").count(), 1);
}

#[test]
fn a_cure_says_how_far_it_is_proven_and_what_else_it_changes() {
    let mut user = simple("user", json!({}));
    user["dependencies"] = json!([format!("{PREFIX}a:b:C::gone")]);
    let place = Place::holding(with_provider([simple("gone", json!({})), user.clone()]));
    place.write(
        "error.txt",
        "  a:b:C (gone):\n    error: deleting it: 404 Not Found\n",
    );
    let found = &check(&place, "--json").json()["findings"][0];
    assert_eq!(texts(&found["urns"]), [format!("{PREFIX}a:b:C::gone")]);
    assert_eq!(found["cures"][0]["side_effects"], json!([user["urn"]]));
    check(&place, "")
        .says("proof: planned")
        .says("also changes: user");

    let report = Place::holding(with_provider([user]))
        .run("check s.json --json")
        .json();
    assert_eq!(report["findings"][0]["cures"][0]["proof"], "checked");
}

#[test]
fn a_recipe_that_leaves_its_symptom_alone_is_not_said_to_repair_it() {
    let step = step(
        "update",
        "a:b:C",
        [json!("b"), json!("a"), json!("a")],
        true,
    );
    let mut stored = simple("x", step["oldState"]["inputs"].clone());
    stored["outputs"] = step["oldState"]["outputs"].clone();
    let place = Place::holding(with_provider([stored]));
    place.write("p.json", json!({"steps": [step]}).to_string());
    place.write("r.yaml", "version: 1\nname: ours\nsymptom: {path: k}\nrules: [{match: {type: 'a:b:C'}, steps: [set: {path: $.outputs.z, value: 1}]}]");
    check(&place, "-r r.yaml")
        .says("leaves `k` as it is")
        .says("proof: planned");
}

#[test]
fn a_plugin_that_cannot_be_had_may_get_another_version() {
    let place = recorded("reports/vault-stored-token");
    place.write("error.txt", "error: no resource plugin 'pulumi-resource-vault' found in the workspace at version v5.7.2");
    check(&place, "").says("-r set-provider-version --set from=5.7.2 --set package=vault");
}

#[test]
fn each_run_is_judged_by_itself_and_only_this_stacks_count() {
    let place = recorded("faults/logs");
    let codes = |log: &str| {
        place
            .run(&format!("check s.json --log {log} --json"))
            .findings("code")
    };
    place
        .run("check s.json --log other-stack.txt")
        .refuses("the log is of `prod`");
    place
        .run("check s.json --log ok-prefixed.txt")
        .refuses("finds no error");
    assert_eq!(codes("long-prefixed.txt"), ["gone"]);
    assert_eq!(codes("second-run-killed.txt"), ["gone", "interrupted-run"]);
    place
        .run("check s.json --log failed-then-ok.txt")
        .ok()
        .says("a later one that succeeded")
        .hides("gone");

    let failed = place.read("other-stack.txt").replace("prod", "dev");
    place.write(
        "then-preview.txt",
        format!("{failed}\nPreviewing update (dev):\nResources:\n    3 unchanged\n"),
    );
    assert_eq!(codes("then-preview.txt"), ["gone"]);
    place.write(
        "both.txt",
        format!(
            "{failed}\n{}",
            place.read("other-stack.txt").replace("logs", "other")
        ),
    );
    assert_eq!(codes("both.txt"), ["gone"]);
    place.write("bytes.txt", [failed.as_bytes(), b"\n\xff\n"].concat());
    assert_eq!(codes("bytes.txt"), ["gone"]);
}

#[test]
fn an_error_in_both_the_preview_and_the_log_is_told_once() {
    let place = recorded("faults/registry-warning");
    assert_eq!(
        check(&place, "--log error.txt --json").findings("code"),
        ["known-error"]
    );
    place.write("error.txt", "  docker-build:index:Image (app):\n    error: failed to solve: node:20: 401 Unauthorized\n");
    place
        .run("check s.json --log error.txt")
        .says("access-denied")
        .hides("drop-registry-credentials");
}

#[test]
fn a_damaged_checkpoint_is_told_from_its_error_alone() {
    let place = recorded("faults/truncated-checkpoint");
    place.run("check --log error.txt").says("`.bak` file");
    place
        .run("check s.json --log error.txt")
        .refuses("`.bak` file");
}

#[test]
fn a_guessed_command_gets_a_pointer() {
    for (word, pointer) in [
        ("rm", "delete: {}"),
        ("rename", "refactor"),
        ("import", "restore"),
        ("unlock", "pulumi cancel"),
    ] {
        Place::empty().run(word).exits(2).says(pointer);
    }
}

#[test]
fn two_stacks_are_compared_by_name() {
    let place = Place::holding(with_provider([simple("db", json!({"size": 1}))]));
    let mut other = simple("db", json!({"size": 2}));
    other["id"] = json!("another");
    let staging = with_provider([other])
        .replace(":dev::", ":staging::")
        .replace("shop-dev", "shop-staging");
    place.write(
        "staging.json",
        staging.replace("::p\"", "::q\"").replace("\"p\"", "\"q\""),
    );
    place
        .run("diff s.json staging.json")
        .says("inputs.size: 1 => 2")
        .says("These are two stacks")
        .says("0 removed");
}

#[test]
fn an_import_over_a_stored_resource_is_one_change_and_no_real_one() {
    let mut import = step(
        "import-replacement",
        "a:b:C",
        [json!(1), json!(1), json!(1)],
        true,
    );
    import["diffReasons"] = json!([]);
    let mut delete = import.clone();
    delete["op"] = json!("delete-replaced");
    let place = Place::holding(json!({"steps": [import, delete]}).to_string());
    place
        .run("check --preview s.json")
        .says("1 change")
        .says("remove its `import` option")
        .says("Do not run `up` as things are");
}

#[test]
fn a_providers_setting_is_said_to_change_only_if_it_does() {
    let provider = step(
        "replace",
        "pulumi:providers:a",
        [json!(1), json!(1), json!(null)],
        true,
    );
    let mut user = step("replace", "a:b:C", [json!(1), json!(1), json!(1)], true);
    user["oldState"]["provider"] = json!(format!("{}::p", provider["urn"].as_str().unwrap()));
    let place = Place::holding(json!({"steps": [provider, user]}).to_string());
    place
        .run("check --preview s.json")
        .says("is the stored one")
        .hides("set-provider-config");
    let updated = step(
        "update",
        "pulumi:providers:a",
        [json!(2), json!(1), json!(1)],
        true,
    );
    place.write("s.json", json!({"steps": [updated]}).to_string());
    place
        .run("check --preview s.json")
        .says("replaces nothing")
        .hides("use-provider");
}

#[test]
fn a_type_that_the_state_does_not_have_is_not_blamed_on_it() {
    let place = recorded("reports/gcp-retention-period");
    assert_eq!(check(&place, "--json").findings("certainty"), ["unknown"]);
    check(&place, "")
        .says("retentionPeriod` (number)")
        .hides("stackmend apply");
}
