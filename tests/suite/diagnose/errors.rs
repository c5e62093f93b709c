//! Reading a failed command's output, and telling its cause.

use serde_json::{Value, json};

use crate::common::advice::{run_cure, texts};
use crate::common::stacks::{Dice, seed};
use crate::common::stacks::{PREFIX, simple, with_provider};
use crate::common::{Place, named, named_mut, parse, recorded, resources};

/// A code, and an error of the resource `db` that has it.
pub const MESSAGES: &[(&str, &str)] = &[
    (
        "gone",
        "reading C (db-0001): ResourceNotFoundException: db-0001 does not exist",
    ),
    ("gone", "deleting it: googleapi: Error 404: Not Found"),
    (
        "no-known-cause",
        "updating C (db-0001): InvalidParameter: The role \"ops\" does not exist",
    ),
    ("gone-or-denied", "updating C (db-0001): 404 Not Found"),
    ("gone", r#"reading C: 404 {"message":"Not Found"}"#),
    (
        "replacement-stopped",
        "unable to replace resource as it is currently marked for protection",
    ),
    (
        "not-the-state",
        "Program failed with an unhandled exception: ModuleNotFoundError: No module named 'a'",
    ),
    (
        "secrets-closed",
        "InvalidCiphertextException: the key cannot open it",
    ),
    ("no-known-cause", "something new went wrong"),
    (
        "no-known-cause",
        "it is invalid: spec: Forbidden: updates to other fields are forbidden",
    ),
    (
        "unreadable-id",
        "refreshing C: ID was missing the `administrators` element",
    ),
    (
        "access-denied",
        "refreshing C: Authentication error (10000)",
    ),
    ("not-the-state", "creating C: [400] Account Limit reached"),
    (
        "stored-type",
        "unmarshaling its instance state: could not read field options: '' expected type \
         'string', got unconvertible type 'map[string]interface {}'",
    ),
    (
        "access-denied",
        "reading C (db-0001): AccessDenied: db-0001 was not found, or you may not see it",
    ),
    (
        "access-denied",
        "api error ExpiredToken: The security token included in the request is expired",
    ),
    (
        "not-the-state",
        "reading C (db-0001): ThrottlingException: Rate exceeded",
    ),
    (
        "not-the-state",
        "deleting C (db-0001): DependencyViolation: it has dependencies",
    ),
    (
        "not-the-state",
        "Cannot delete protected DB Instance, please disable deletion protection and try again",
    ),
    (
        "program-crashed",
        "Program failed with an unhandled exception: KeyError: 'db-0001' not found",
    ),
    ("already-exists", "creating C: BucketAlreadyExists"),
    (
        "unreachable",
        "Get \"https://db.example.com\": dial tcp: lookup db.example.com: no such host",
    ),
    ("stack-locked", "the stack is currently locked by 1 lock(s)"),
    (
        "stack-locked",
        "[409] Conflict: Another update is currently in progress.",
    ),
    (
        "secrets-closed",
        "failed to decrypt: incorrect passphrase, please set PULUMI_CONFIG_PASSPHRASE",
    ),
    (
        "plugin-missing",
        "no resource plugin 'pulumi-resource-a' found in the workspace at version v1.0.0",
    ),
    (
        "state-error",
        "snapshot integrity failure; refusing to use it",
    ),
    ("type-removed", "unrecognized resource type (Read): a:b:C"),
    (
        "import-blocks-replacement",
        "inputs to import do not match the existing resource",
    ),
    (
        "stored-type",
        "[AttributeName(\"max_size\")] a number is required",
    ),
    (
        "no-known-cause",
        "[AttributeName(\"name\")] string is required",
    ),
    (
        "known-error",
        "Cannot destroy it because deletion_protection is set to true",
    ),
];

fn database() -> Value {
    let mut db = simple("db", json!({}));
    db["id"] = json!("db-0001");
    db["outputs"] = json!({
        "name": "orders-main", "maxSize": "3", "deletionProtection": true, "zone": "a", "backup": [{"days": 7}],
        "rules": [{"port": "80"}, {"port": ""}, {"port": 443}],
    });
    db
}

fn diagnose(log: &str) -> (Place, Value) {
    let place = Place::holding(with_provider([database(), simple("other", json!({}))]));
    let report = place.feed("check s.json --log - --json", log);
    let is_unknown = report.findings("certainty").contains(&"unknown".to_owned());
    let report = report.exits(i32::from(is_unknown)).json();
    (place, report)
}

#[test]
fn each_family_is_told_from_the_others_and_only_some_get_an_edit() {
    for (code, message) in MESSAGES {
        let (_, report) = diagnose(&format!(
            "Diagnostics:\n  a:b:C (db):\n    error: {message}\n\n  pulumi:pulumi:Stack \
             (shop-dev):\n    error: update failed\n"
        ));
        let [finding] = report["findings"].as_array().unwrap().as_slice() else {
            panic!("{report}")
        };
        let names: &[&str] = if *code == "type-removed" {
            &["db", "other"]
        } else {
            &["db"]
        };
        let urns: Vec<String> = names
            .iter()
            .map(|name| format!("{PREFIX}a:b:C::{name}"))
            .collect();
        assert_eq!(
            (&finding["code"], texts(&finding["urns"])),
            (&json!(code), urns),
            "{message}"
        );
        let has_edit = ["gone", "type-removed", "stored-type"].contains(code)
            && !message.contains("could not read field");
        assert_eq!(finding["cures"] != json!([]), has_edit, "{finding}");
    }
}

#[test]
fn renaming_a_resource_never_changes_a_verdict() {
    let names = [
        "quota-reports",
        "forbidden-words",
        "conflict",
        "not-found-page",
        "404-page",
        "unauthorized",
        "already-exists",
        "throttle_me",
        "ExpiredToken-alarm",
        "unreachable",
        "TypeError-log",
        "deletion-protection",
        "NoSuchBucket-test",
    ];
    let log = |id: &str, logical: &str, message: &str| {
        format!(
            "  a:b:C ({logical}):\n    error: {PREFIX}a:b:C::{logical} ({id}): {}\n",
            message.replace("db-0001", id)
        )
    };
    let verdict = |id: &str, logical: &str, message: &str| {
        let mut db = database();
        (db["id"], db["urn"]) = (json!(id), json!(format!("{PREFIX}a:b:C::{logical}")));
        let report = Place::holding(with_provider([db]))
            .feed("check s.json --log - --json", &log(id, logical, message));
        (report.findings("code"), report.findings("recipe"))
    };
    let mut dice = Dice(seed());
    for (_, message) in MESSAGES {
        let plain = verdict("db-0001", "db", message);
        for _ in 0..3 {
            let [id, logical] = [(); 2].map(|()| names[dice.below(names.len())]);
            // A word that is both the name and the complaint can only be taken for one of them.
            if !message.contains(id) {
                assert_eq!(
                    verdict(id, logical, message),
                    plain,
                    "{}",
                    log(id, logical, message)
                );
            }
        }
    }
}

#[test]
fn the_resource_is_found_by_its_urn_its_row_or_its_id() {
    for log in [
        format!("error: deleting {PREFIX}a:b:C::db: 1 error occurred:\n\t* boom\n"),
        " ~  a:b:C db **updating failed** [diff: ~size]; error: boom".to_owned(),
        "error: a:b:C resource 'db' has a problem: boom".to_owned(),
        "boom in (db-0001).".to_owned(),
        json!({"sequence": 1, "timestamp": 1, "diagnosticEvent": {"urn": format!("{PREFIX}a:b:C::db"), "severity": "error", "message": "<{%reset%}>boom\n"}}).to_string(),
    ] {
        assert_eq!(diagnose(&log).1["findings"][0]["urn"], format!("{PREFIX}a:b:C::db"), "{log}");
    }
}

#[test]
fn a_log_reads_the_same_however_it_was_copied() {
    for folder in [
        "lab/expired-token",
        "lab/stored-type",
        "lab/deleted-by-hand",
        "lab/field-conflict",
        "reports/gcp-deletion-protection",
    ] {
        let place = recorded(folder);
        let plain = place.read("error.txt");
        let each_line = |change: &dyn Fn(&str) -> String| {
            plain
                .lines()
                .map(|line| change(line) + "\n")
                .collect::<String>()
        };
        let cut = |line: &str| {
            line.chars()
                .collect::<Vec<_>>()
                .chunks(80)
                .map(String::from_iter)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let folded = |line: &str| {
            line.split(' ')
                .collect::<Vec<_>>()
                .chunks(12)
                .map(|words| words.join(" "))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let verdicts = |log: &str| {
            let report = place.feed("check s.json --log - --json", log).json();
            let findings = report["findings"].as_array().unwrap().iter();
            findings
                .map(|finding| {
                    [&finding["code"], &finding["urns"], &finding["cures"]].map(Value::clone)
                })
                .collect::<Vec<_>>()
        };
        for copy in [
            each_line(&|line| {
                format!(
                    "\x1b[31m{}\x1b[0m\r",
                    line.replace("error: ", "\x1b[1merror: \x1b[0m")
                )
            }),
            each_line(&|line| format!("2026-01-02T03:04:05.1234567Z {line}")),
            each_line(&|line| format!("deploy\tRun pulumi\t2026-01-02T03:04:05.1234567Z {line}")),
            each_line(&|line| format!("[03:04:05] infra-1  | {line}")),
            each_line(&|line| format!("> {line}")),
            each_line(&|line| format!("@shop/infra:deploy: {line}")),
            each_line(&|line| format!("Dec 29 04:00:{} host pulumi[812]: {line}", line.len() % 60)),
            plain.replace('\n', "\r"),
            each_line(&cut),
            each_line(&folded),
        ] {
            assert_eq!(verdicts(&copy), verdicts(&plain), "{copy}");
        }
    }
}

#[test]
fn a_stored_value_is_found_by_its_terraform_path_and_made_to_fit() {
    for (message, key, expected) in [
        (
            r#"objectEncoder failed on property "rule": encList failed while encoding element 0: objectEncoder failed on property "port": Expected a Number"#,
            "rules",
            json!([{"port": 80}, {}, {"port": 443}]),
        ),
        (
            r#"objectEncoder failed on property "backup": Expected an Object PropertyValue, found []"#,
            "backup",
            json!({"days": 7}),
        ),
        (
            r#"objectEncoder failed on property "zone": Expected an Array PropertyValue"#,
            "zone",
            json!(["a"]),
        ),
        (
            r#"AttributeName("zone"): a number is required"#,
            "zone",
            Value::Null,
        ),
    ] {
        let mut twin = database();
        twin["urn"] = json!(format!("{PREFIX}a:b:C::twin"));
        twin["id"] = json!("twin");
        let place = Place::holding(with_provider([database(), twin]));
        let report = place
            .feed(
                "check s.json --log - --json",
                &format!("  a:b:C (db):\n    error: {message}"),
            )
            .ok()
            .says("db, twin")
            .json();
        run_cure(&place, &report["findings"][0]["cures"][0], &report).ok();
        assert_eq!(
            named(&place.json("s.json"), "twin")["outputs"][key],
            expected,
            "{message}"
        );
    }
}

#[test]
fn a_teams_own_recipe_declares_its_error_and_tests_its_sample() {
    let (place, _) = diagnose("boom");
    let recipe = "version: 1\nname: ours\nparams: [zone]\nsymptom: {error: [{pattern: 'moved to \
                  zone (?<zone>\\w+)', sample: moved to zone b, provider: a}]}\nrules: [{steps: \
                  [set: {path: $.outputs.zone, value: '${zone}'}]}]";
    place.write("r.yaml", recipe);
    let report = place
        .feed(
            "check s.json -r r.yaml --log - --json",
            "error: db-0001 moved to zone c",
        )
        .ok()
        .json();
    assert_eq!(
        texts(&report["findings"][0]["cures"][0]["args"]),
        [
            "apply", "s.json", "-r", "r.yaml", "--set", "zone=c", "-t", "db"
        ]
    );
    place.run("recipes test r.yaml").ok();
    place.write("r.yaml", recipe.replace("sample: moved", "sample: went"));
    place
        .run("recipes test r.yaml")
        .exits(1)
        .says("does not match");
    place.write("r.yaml", recipe.replace("<zone>", "<area>"));
    place
        .run("recipes test r.yaml")
        .refuses("`area` is not a parameter");
}

#[test]
fn the_search_says_when_nothing_matches_and_a_log_without_an_error_is_refused() {
    let place = Place::with("healthy.json");
    place
        .run("recipes list 'error: something went wrong while updating the stack'")
        .ok()
        .says("No built-in recipe matches");
    place
        .feed(
            "check s.json --log -",
            "Updating (dev):\nResources:\n    3 unchanged\n",
        )
        .refuses("finds no error");
}

#[test]
fn a_crash_is_read_behind_the_dots_of_the_progress_line() {
    let (_, report) = diagnose(
        "Previewing update (dev):\n@ previewing update...|panic: an assertion has failed\n\ngoroutine 1 [running]:\n",
    );
    assert_eq!(report["findings"][0]["certainty"], "unknown");
    assert!(
        report
            .to_string()
            .contains("“panic: an assertion has failed”"),
        "{report}"
    );
}

#[test]
fn a_stack_whose_passphrase_is_lost_is_recovered_without_its_secrets() {
    let place = Place::with("healthy.json").env("PULUMI_CONFIG_PASSPHRASE", "a-new-one");
    place
        .run("apply s.json -r forget-secrets")
        .ok()
        .says("outputs.dbPassword")
        .says("issuer-key (tls:index:PrivateKey) made its own secret");
    assert!(
        !place.read("s.json").contains("ciphertext")
            && !place.read("s.json").contains("secrets_providers")
    );
    Place::with("healthy.json")
        .unlocked()
        .run("apply s.json -r forget-secrets")
        .refuses("none is lost");
}

#[test]
fn a_secret_that_no_longer_opens_can_be_set_over() {
    let mut state = Place::with("healthy.json").json("s.json");
    named_mut(&mut state, "shop-dev")["outputs"]["dbPassword"]["ciphertext"] =
        json!("v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==");
    let set = |more: &str| {
        format!(
            "apply s.json -t shop-dev -e 'set: {{path: $.outputs.dbPassword, value: fresh{more}}}'"
        )
    };
    let place = Place::holding(state.to_string());
    place.run(&set("")).refuses("no passphrase");
    place
        .run(&format!("{} --dry-run", set(", unopened: true")))
        .ok()
        .says("new secret in plaintext");
    let place = place.unlocked();
    place.run(&set("")).ok();
    place
        .run("show s.json shop-dev --show-secrets")
        .ok()
        .says("fresh");
}

/// The cures for `message`, an error of a resource of this type with these outputs.
fn cures_of(token: &str, outputs: Value, message: &str, recipe: Option<&str>) -> (Place, Value) {
    let mut resource = simple("it", json!({}));
    resource["urn"] = json!(format!("{PREFIX}{token}::it"));
    (resource["type"], resource["outputs"]) = (json!(token), outputs);
    let package = token.split(':').next().unwrap();
    let state = with_provider([resource]).replace("providers:a", &format!("providers:{package}"));
    let place = Place::holding(state);
    let mut line = "check s.json --log - --json".to_owned();
    if let Some(recipe) = recipe {
        place.write("mine.yaml", recipe);
        line += " -r mine.yaml";
    }
    let log = format!("Destroying (dev):\n  {token} (it):\n    error: {message}");
    let report = place.feed(&line, &log).ok().json();
    (place, report)
}

fn outputs_after_first_cure((place, report): (Place, Value)) -> Value {
    run_cure(&place, &report["findings"][0]["cures"][0], &report).ok();
    named(&place.json("s.json"), "it")["outputs"].clone()
}

#[test]
fn the_shapes_of_cloudflare_5_are_converted_and_not_removed() {
    let rules = |parameters: Value| json!({"rules": [{"actionParameters": parameters}]});
    let in_rule = r#"objectEncoder failed on property "rules": encList failed while encoding element 0 ({map[action:{rewrite}]}): objectEncoder failed on property "action_parameters": objectEncoder failed on property"#;
    for (token, message, before, after) in [
        (
            "ruleset:Ruleset",
            format!(r#"{in_rule} "headers": Expected an Object PropertyValue, found []"#),
            rules(json!({"headers": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]})),
            rules(json!({"headers": {"A": {"value": "1"}, "B": {"value": "2"}}})),
        ),
        (
            "ruleset:Ruleset",
            format!(r#"{in_rule} "rules": encMap failed on {{a,b}}"#),
            rules(json!({"rules": {"set": "a,b"}})),
            rules(json!({"rules": {"set": ["a", "b"]}})),
        ),
        (
            "zone:Zone",
            r#"objectEncoder failed on property "plan": Expected an Object PropertyValue, found string"#.to_owned(),
            json!({"plan": "free"}),
            json!({"plan": {"id": "free"}}),
        ),
        (
            "list:List",
            r#"objectEncoder failed on property "items": objectEncoder failed on property "redirect": objectEncoder failed on property "subpath_matching": Expected a Boolean"#.to_owned(),
            json!({"items": [{"redirect": {"subpathMatching": "enabled"}}]}),
            json!({"items": [{"redirect": {"subpathMatching": true}}]}),
        ),
    ] {
        let found = cures_of(&format!("cloudflare:index/{token}"), before, &message, None);
        assert_eq!(found.1["findings"][0]["code"], "known-error", "{message}");
        assert_eq!(outputs_after_first_cure(found), after);
    }
}

#[test]
fn a_recipe_and_a_conversion_come_before_a_removal() {
    const MESSAGE: &str =
        r#"objectEncoder failed on property "tags": Expected an Object PropertyValue, found []"#;
    let pairs = json!({"tags": [{"key": "a", "value": "1"}, {"key": "b", "value": "2"}]});
    let cured = |outputs: &Value, step: Option<&str>| {
        let recipe = step.map(|step| {
            format!("version: 1\nname: mine\nsuggest: false\nrules: [{{match: {{type: \"a:b:C\"}}, steps: [{step}]}}]\n")
        });
        outputs_after_first_cure(cures_of(
            "a:b:C",
            outputs.clone(),
            MESSAGE,
            recipe.as_deref(),
        ))
    };
    let converted = json!({"tags": {"a": "1", "b": "2"}});
    assert_eq!(cured(&pairs, None), converted);
    assert_eq!(
        cured(
            &pairs,
            Some("list-to-map: {path: $.outputs.tags, key: key}")
        ),
        json!({"tags": {"a": {"value": "1"}, "b": {"value": "2"}}})
    );
    assert_eq!(cured(&pairs, Some("remove: $.outputs.tags")), converted);
    assert_eq!(
        cured(
            &json!({"tags": [{"name": "a", "n": 1}, {"name": "b"}]}),
            None
        ),
        json!({"tags": {"a": {"n": 1}, "b": {}}})
    );
    // No map could hold both.
    assert_eq!(
        cured(&json!({"tags": [{"name": "a"}, {"name": "a"}]}), None),
        json!({})
    );
}

#[test]
fn a_final_snapshot_is_offered_for_each_kind_of_cluster() {
    for (service, message) in [
        (
            "docdb",
            "DocumentDB Cluster FinalSnapshotIdentifier is required when a final snapshot is required",
        ),
        (
            "neptune",
            "final_snapshot_identifier is required when skip_final_snapshot is false",
        ),
        (
            "redshift",
            "Redshift Cluster Instance FinalSnapshotIdentifier is required when a final snapshot is required",
        ),
    ] {
        let (_, report) = cures_of(
            &format!("aws:{service}/cluster:Cluster"),
            json!({}),
            message,
            None,
        );
        assert_eq!(
            report["findings"][0]["recipe"], "name-final-snapshot",
            "{service}"
        );
    }
}

#[test]
fn only_a_third_partys_plugin_lacks_its_address() {
    for (package, is_third_party) in [
        ("auth0", false),
        ("okta", false),
        ("aws-native", false),
        ("scaleway", true),
        ("aws-extras", true),
    ] {
        let provider = json!({
            "urn": format!("{PREFIX}pulumi:providers:{package}::default"), "custom": true, "id": "p",
            "type": format!("pulumi:providers:{package}"), "inputs": {"version": "1.0.0"},
        });
        let log = format!(
            "error: 403 HTTP error fetching plugin from https://get.pulumi.com/releases/plugins/pulumi-resource-{package}-v1.0.0-linux-amd64.tar.gz"
        );
        let ran =
            Place::holding(with_provider([provider])).feed("check s.json --log - --json", &log);
        assert_eq!(
            ran.says("fetching plugin").out.contains("set-plugin-url"),
            is_third_party,
            "{package}"
        );
    }
}

#[test]
fn stored_credentials_are_blamed_only_for_a_step_that_uses_them() {
    let mut state =
        parse(&with_provider([simple("db", json!({}))]).replace("providers:a", "providers:aws"));
    resources(&mut state)[1]["inputs"] = json!({"token": "made-up"});
    let place = Place::holding(state.to_string());
    for (doing, code) in [("deleting", "known-error"), ("updating", "access-denied")] {
        let log = format!("  a:b:C (db):\n    error: {doing} it: ExpiredToken: no\n");
        let ran = place.feed("check s.json --log - --json", &log);
        assert_eq!(ran.findings("code").last().unwrap(), code, "{doing}");
    }
}

#[test]
fn a_cluster_that_cannot_be_reached_is_not_forgotten() {
    let ran = recorded("lab/unreachable").run("check s.json --log error.txt --json");
    assert_eq!(ran.findings("code"), ["unreachable"]);
    assert_eq!(ran.json()["findings"][0]["cures"], json!([]));
}

#[test]
fn a_warning_of_the_stack_does_not_explain_its_error() {
    let (_, report) = diagnose(
        "Diagnostics:\n  pulumi:pulumi:Stack (shop-dev):\n    warning: the token has expired\n    error: boom\n",
    );
    assert_eq!(report["findings"][0]["code"], "no-known-cause");
}

#[test]
fn an_edit_that_lifts_a_guard_is_offered_only_after_a_destroy() {
    let mut db = database();
    db["protect"] = json!(true);
    let place = Place::holding(with_provider([db]));
    for (header, cures) in [("Destroying (dev):", 1), ("Updating (dev):", 0), ("", 0)] {
        let log = format!(
            "{header}\nDiagnostics:\n  a:b:C (db):\n    error: it cannot be deleted because it is protected\n"
        );
        let report = place.feed("check s.json --log - --json", &log).json();
        let finding = &report["findings"][0];
        assert_eq!(finding["code"], "known-error");
        let offered = finding["cures"].as_array().map_or(0, Vec::len);
        assert_eq!(offered, cures, "{report}");
    }
    place
        .run("apply s.json -t db -e 'delete: {protected: true}' --dry-run")
        .ok();
}

#[test]
fn a_teams_recipe_goes_ahead_of_what_a_sibling_suggests() {
    let place = recorded("reports/command-missing-stdout");
    place.write("r.yaml", "version: 1\nname: ours\nsymptom: {error: [{pattern: Missing required field, sample: Missing required field}]}\nrules: [{steps: [set: {path: $.outputs.stdout, value: x}]}]");
    let ran = place.run("check s.json --log error.txt -r r.yaml --json");
    assert_eq!(ran.findings("code"), ["known-error"]);
}
