//! Pulumi Cloud and other CLI versions, against a scripted `pulumi` that is modelled on their source.

use serde_json::json;

use crate::common::scripted::backend;
use crate::common::stacks::{secret, simple, with_provider};
use crate::common::{Place, fixture, named, parse};

const APPLY: &str = "apply --stack dev -r match-location-case --yes";
const NEVER_DEPLOYED: &str = r#"{"version": 3, "deployment": null}"#;

fn log_in(place: &Place, user: &str) {
    place.write("backend/url", format!("https://cloud.example.com/{user}"));
    place.write("backend/user", user);
}

#[test]
fn a_colleague_can_undo_and_an_older_journal_is_still_found() {
    let place = backend(&fixture("drifted.json"));
    // Without a user to take off, the URL is kept whole, as it was in journals of version 1.
    place.write("backend/url", "https://cloud.example.com/first");
    place.run(APPLY).ok();
    log_in(&place, "first");
    place
        .run("apply --stack dev -r restore-certificate-outputs --yes")
        .ok();
    log_in(&place, "second");
    place.run("undo --stack dev --yes").ok();
    log_in(&place, "first");
    place.run("undo --stack dev --yes").ok();
    assert_eq!(place.read("backend/dev.json"), fixture("drifted.json"));
}

#[test]
fn all_stacks_means_one_organisations() {
    let place = backend(&fixture("drifted.json"));
    place.write(
        "backend/listing",
        json!([{"name": "dev"}, {"name": "othercorp/dev"}]).to_string(),
    );
    place
        .run("apply --all-stacks -r match-location-case --yes")
        .ok()
        .says("left out");
    assert!(!place.read("backend/calls").contains("othercorp"));
    place.write(
        "backend/listing",
        json!([{"name": "acme/dev"}, {"name": "othercorp/dev"}]).to_string(),
    );
    place
        .run("check --all-stacks")
        .refuses("not in your default organisation");
}

#[test]
fn a_glob_reaches_another_organisation_only_if_it_names_that() {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/othercorp/prod.json", fixture("drifted.json"));
    place.write(
        "backend/listing",
        json!([{"name": "dev"}, {"name": "othercorp/prod"}]).to_string(),
    );
    let apply = |glob: &str| {
        place.run(&format!(
            "apply --stack '{glob}' -r match-location-case --yes"
        ))
    };
    apply("prod*").refuses("not in your default organisation");
    assert_eq!(
        place.read("backend/othercorp/prod.json"),
        fixture("drifted.json")
    );
    apply("othercorp/prod*").ok();
    assert_ne!(
        place.read("backend/othercorp/prod.json"),
        fixture("drifted.json")
    );
}

#[test]
fn a_glob_may_name_the_default_organisation() {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/othercorp/dev.json", fixture("drifted.json"));
    let list = |names: [&str; 2]| json!(names.map(|name| json!({"name": name}))).to_string();
    place.write("backend/listing", list(["dev", "othercorp/dev"]));
    place.write(
        "backend/full-listing",
        list(["acme/shop/dev", "othercorp/shop/dev"]),
    );
    for (glob, state) in [
        ("acme/*", "stack dev"),
        ("acme/shop/d*", "stack dev"),
        ("othercorp/*", "stack othercorp/dev"),
        ("othercorp/shop/*", "stack othercorp/dev"),
    ] {
        let report = place
            .run(&format!("check --stack '{glob}' --json"))
            .ok()
            .json();
        assert_eq!(report["state"], state, "{glob}");
    }
    place
        .run("check --stack 'acme/s*'")
        .refuses("no stack matches");
}

/// A state whose one secret is Pulumi Cloud's: as it is stored, and as `--show-secrets` exports it.
fn with_service_secret(word: &str) -> [String; 2] {
    let open = secret(&json!(word));
    let mut closed = open.clone();
    closed.as_object_mut().unwrap().shift_remove("plaintext");
    closed["ciphertext"] = json!(format!("AAAA{}", word.len()));
    [closed, open].map(|password| {
        let mut state = parse(&with_provider([simple("db", json!({"password": password}))]));
        state["deployment"]["secrets_providers"] = json!({"type": "service", "state": {"url": "https://api.example.com", "owner": "acme", "project": "shop", "stack": "dev"}});
        state.to_string()
    })
}

/// Two updates, of which the second changed the secret.
fn with_changed_secret() -> Place {
    let place = backend("");
    log_in(&place, "first");
    for (version, word) in [(1, "old-word"), (2, "newer-word")] {
        let [closed, open] = with_service_secret(word);
        place.write(&format!("backend/version.{version}"), &closed);
        place.write(&format!("backend/revealed.{version}"), &open);
        place.write("backend/dev.json", closed);
        place.write("backend/revealed", open);
    }
    place.write(
        "backend/history",
        json!([{"version": 2}, {"version": 1}]).to_string(),
    );
    place
}

#[test]
fn a_self_hosted_cloud_has_a_history_though_it_tells_no_url() {
    let place = with_changed_secret();
    place.write("backend/url", "");
    place.run("log --stack dev").ok().says("2 updates");
}

#[test]
fn the_log_has_pulumi_open_past_secrets_only_on_request() {
    let place = with_changed_secret();
    place
        .run("log --stack dev -t db")
        .ok()
        .says("not comparable")
        .hides("-word")
        .hides("PASSPHRASE");
    assert!(!place.read("backend/calls").contains("2 --show-secrets"));
    let shown = place.run("log --stack dev -t db --show-secrets").ok();
    shown
        .says("old-word")
        .says("newer-word")
        .hides("not comparable");

    std::fs::remove_file(place.path("backend/revealed.1")).unwrap();
    place
        .run("log --stack dev -t db --show-secrets")
        .ok()
        .hides("cannot be read")
        .hides("old-word");
}

#[test]
fn no_passphrase_is_asked_for_secrets_that_have_none() {
    let [closed, _] = with_service_secret("old-word");
    let place = Place::holding(closed);
    place.write("later.json", &with_service_secret("newer-word")[0]);
    for line in [
        "check s.json",
        "find anything s.json",
        "list s.json --where \"@.inputs.password == 'x'\"",
        "apply s.json -r replace-text --set from=one --set to=two --dry-run",
        "diff s.json later.json",
    ] {
        place.run(line).says("--show-secrets").hides("PASSPHRASE");
    }
}

#[test]
fn a_project_is_found_whatever_its_values_look_like() {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/listing", r#"[{"name": "dev", "current": true}]"#);
    for value in ["5e123456", "-1e999", ".inf", ".nan"] {
        place.write(
            "Pulumi.yaml",
            format!("name: shop\nruntime: go\nconfig:\n  commit: {value}\n"),
        );
        place.run("check").ok().says("Using the selected stack");
    }
}

#[test]
fn variables_and_notices_do_not_change_what_is_run_or_read() {
    let place = backend(&fixture("drifted.json"))
        .env("PULUMI_OPTION_SHOW_SECRETS", "true")
        .env("PULUMI_ENABLE_STREAMING_JSON_PREVIEW", "1");
    place.write(
        "backend/notice",
        "The stack's environment does not define `files`.\n\n",
    );
    place
        .run("check --stack dev --run-preview")
        .ok()
        .says("The preview has 4 changes");
    assert_eq!(place.read("backend/options"), "");
}

#[test]
fn a_new_stack_gets_its_own_secrets_provider_or_none() {
    const MOVE: &str = "move --stack dev --stack prod -t mesh --yes";
    let place = backend(&fixture("drifted.json")).unlocked();
    log_in(&place, "first");
    place.write("backend/prod.json", NEVER_DEPLOYED);
    place.run(MOVE).refuses("no secrets provider yet");
    place.write(
        "Pulumi.yaml",
        "name: shop\nruntime: go\nconfig: stacks\n---\n",
    );
    place.write(
        "stacks/Pulumi.prod.yaml",
        "secretsprovider: awskms://key\nencryptedkey: QUJD\n",
    );
    place.run(MOVE).ok();
    assert_eq!(
        place.json("backend/prod.json")["deployment"]["secrets_providers"]["state"]["url"],
        "awskms://key"
    );
}

#[test]
fn a_rehearsal_takes_the_configuration_that_pulumi_would() {
    let place = backend(&fixture("drifted.json"));
    log_in(&place, "first");
    std::fs::rename(place.path("Pulumi.yaml"), place.path("Pulumi.yml")).unwrap();
    place.write("Pulumi.dev.yaml", "config: {}\n");
    place
        .run(&format!("{APPLY} --rehearse --dry-run"))
        .refuses("may be kept in Pulumi Cloud");
    place.write("Pulumi.dev.yml", "environment: [shared]\n");
    place
        .run(&format!("{APPLY} --rehearse --dry-run"))
        .refuses("uses environments");
}

#[test]
fn an_older_cli_than_the_states_draws_a_warning() {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/version", "v3.100.0\n");
    place.run("check --stack dev").ok().says("yours is 3.100.0");
    place
        .run(&format!("{APPLY} --dry-run --json"))
        .ok()
        .says("yours is 3.100.0");
    place.write("backend/version", "v3.277.0\n");
    place.run("check --stack dev").ok().hides("yours is");
}

#[test]
fn a_new_time_in_each_export_is_no_competing_write() {
    let place = backend(&fixture("drifted.json"));
    place.write(
        "backend/export.2",
        fixture("drifted.json").replacen("\"time\": \"2026", "\"time\": \"2027", 1),
    );
    place.run(APPLY).ok();
}

#[test]
fn an_undo_across_a_change_of_secrets_provider_says_so() {
    let place = backend(&fixture("drifted.json"));
    place.run(APPLY).ok();
    place.write(
        "backend/dev.json",
        place
            .read("backend/dev.json")
            .replace("\"passphrase\"", "\"service\""),
    );
    place
        .run("undo --stack dev --force --yes")
        .ok()
        .says("another secrets provider");
}

#[test]
fn a_live_stack_is_renamed_by_pulumi_alone() {
    let place = backend(&fixture("drifted.json"));
    for (name, command) in [
        ("project=store", "organization/store/dev"),
        ("stack=prod", "organization/shop/prod"),
    ] {
        place
            .run(&format!(
                "apply --stack dev -r rename-stack --set {name} --dry-run"
            ))
            .refuses(&format!("pulumi stack rename {command}"));
    }
}

#[test]
fn what_no_import_can_restore_is_rehearsed_and_never_said_to_be_restored() {
    let harmful =
        json!({"steps": [{"op": "replace", "urn": "urn:pulumi:dev::shop::a:b:C::x"}]}).to_string();
    let pending = |file: &str| {
        let place = backend(&fixture("pending-create.json"));
        place.write(&format!("backend/{file}"), "");
        place.write("backend/preview.2", &harmful);
        place
    };
    const ADOPT: &str = "apply --stack dev -r adopt-pending-create --set id=db --verify --yes";
    let place = pending("unused");
    place.run(ADOPT).refuses("the stack was not touched");
    assert_eq!(
        place.read("backend/dev.json"),
        fixture("pending-create.json")
    );

    let place = pending("no-rehearsal");
    place
        .run(ADOPT)
        .exits(3)
        .says("the edit was imported")
        .hides("as it was");
    assert!(
        place.read("backend/calls").contains("refresh --yes")
            && named(&place.json("backend/dev.json"), "orders-db").is_object()
    );
    pending("no-rehearsal")
        .run("apply --stack dev -r clear-pending-operations --verify --yes")
        .exits(3)
        .says("no import can bring back")
        .hides("as it was");
    Place::with("pending-create.json")
        .run("apply s.json -r adopt-pending-create --set id=db")
        .ok()
        .says("pulumi refresh --stack dev --target");
}

#[test]
fn a_live_repair_goes_on_until_the_rehearsal_is_clean() {
    use crate::common::terminal::{DOWN, ENTER, Terminal, UP};

    let healthy = Place::with("drifted-show-secrets.json");
    healthy
        .run(&format!("apply s.json {}", crate::common::FOUR))
        .ok();
    let place = backend(&healthy.read("s.json")).unlocked();
    let failing = |name: &str, message: &str| {
        json!({"diagnostics": [{"urn": named(&healthy.json("s.json"), name)["urn"], "severity": "error", "message": message}]}).to_string()
    };
    place.write(
        "backend/preview.1",
        failing("assets", "State version 2 is greater than schema version 1"),
    );
    place.write(
        "backend/preview.2",
        failing(
            "ci-editor",
            "State version 2 is greater than schema version 1",
        ),
    );
    place.write("backend/preview.3", json!({"steps": []}).to_string());
    Terminal::open(&place, "repair --stack dev --run-preview")
        .at("1 resource?", &format!("{UP}{ENTER}"))
        .at("to see what remains?", "y\r")
        .at("1 resource?", &format!("{UP}{ENTER}"))
        .at("the preview is clean", "")
        .at("What next?", ENTER)
        .at("Prove the repair?", &format!("{DOWN}{DOWN}{ENTER}"))
        .at("(y/n)", "y\r")
        .ends(0);
    assert!(place.read("backend/dev.json").contains("schema_version"));
}
