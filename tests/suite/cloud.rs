//! Pulumi Cloud and other CLI versions, against a scripted `pulumi` that is modelled on their source.

use serde_json::json;

use crate::common::scripted::backend;
use crate::common::{Place, fixture, named};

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
        failing("issuer-key", "it cannot be deleted because it is protected"),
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
