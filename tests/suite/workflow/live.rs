//! Live stacks and their failures, against a scripted `pulumi`.

use serde_json::json;

use crate::common::scripted::backend;
use crate::common::*;

const APPLY: &str = "apply --stack dev -r match-location-case";

fn drifted() -> Place {
    backend(&fixture("drifted.json"))
}

#[track_caller]
fn is_untouched(place: &Place) {
    assert_eq!(place.read("backend/dev.json"), fixture("drifted.json"));
}

#[test]
fn a_write_needs_consent_and_can_be_undone() {
    let place = drifted();
    place.run(APPLY).refuses("--yes").says("Plan: 2 changes");
    place.run(&format!("{APPLY} --dry-run")).ok();
    assert!(!place.path(".stackmend").exists() && !place.read("backend/calls").contains("import"));
    place
        .run(&format!("{APPLY} --yes"))
        .ok()
        .says("stackmend undo --stack dev");
    assert_ne!(place.read("backend/dev.json"), fixture("drifted.json"));
    place.run("undo --stack dev").refuses("--yes");
    place.run("undo --stack dev --yes").ok();
    is_untouched(&place);
    assert!(
        !place.read("backend/calls").contains("--force")
            && !place.read("backend/calls").contains("--show-secrets")
    );
}

#[test]
fn histories_are_kept_apart_by_backend_and_stack() {
    let place = drifted();
    place.write("backend/prod.json", fixture("drifted.json"));
    place.run(&format!("{APPLY} --yes")).ok();
    place.run("history --stack dev").ok().says("1 edit on");
    place.run("history --stack prod").ok().says("0 edits");
    place.write("backend/url", "s3://two");
    place
        .run("undo --stack dev --yes")
        .refuses("nothing to undo");
    assert!(!place.read(".stackmend/journal.jsonl").contains("swordfish"));
}

#[test]
fn undo_compares_meaning_not_bytes() {
    let place = drifted().unlocked();
    place
        .run("apply --stack dev -r strip-fingerprint-inputs --yes")
        .ok();
    let edited = place.read("backend/dev.json");
    place.write(
        "backend/dev.json",
        edited.replace("roles/editor", "roles/owner"),
    );
    place.run("undo --stack dev --yes").refuses("changed since");
    place.write("s.json", fixture("drifted.json"));
    place.run("apply s.json -r strip-fingerprint-inputs").ok();
    assert_ne!(place.read("s.json"), edited);
    place.write("backend/dev.json", place.read("s.json"));
    place.run("undo --stack dev --yes").ok();
}

#[test]
fn each_failure_passes_on_pulumis_words_and_says_how_things_stand() {
    Place::empty()
        .env("PATH", "")
        .run("check --stack dev")
        .refuses("cannot run `pulumi`");
    drifted()
        .run("check --stack nope")
        .refuses("no stack named 'nope' found")
        .says("pulumi stack ls");
    for (file, text, words) in [
        ("logged-out", String::new(), "Run `pulumi login`"),
        ("dev.locked", String::new(), "currently locked by 1 lock(s)"),
        (
            "dev.locked",
            String::new(),
            "The stack is as it was. The state from before is in .stackmend/",
        ),
        (
            "export.2",
            fixture("healthy.json"),
            "changed after it was exported",
        ),
    ] {
        let place = drifted();
        place.write(&format!("backend/{file}"), text);
        place.run(&format!("{APPLY} --yes")).refuses(words);
        is_untouched(&place);
        assert!(
            !place
                .run("history --stack dev --json")
                .out
                .contains("\"done\"")
        );
    }
}

#[test]
fn an_import_is_judged_by_what_the_stack_then_holds() {
    let interrupted = drifted();
    interrupted.write("backend/die", "");
    interrupted
        .run(&format!("{APPLY} --yes"))
        .ok()
        .says("holds the edit all the same");
    let mangled = drifted();
    mangled.write("backend/mangle", "s/\"protect\": true/\"protect\": false/");
    mangled
        .run(&format!("{APPLY} --yes"))
        .exits(3)
        .says("issuer-key (tls:index:PrivateKey) differs in `protect`")
        .says("stackmend undo --stack dev");
    std::fs::remove_file(mangled.path("backend/mangle")).unwrap();
    mangled.run("undo --stack dev --yes").ok();
    is_untouched(&mangled);
}

#[test]
fn secrets_that_only_pulumi_can_open_come_through_pipes() {
    let cloudy = |name: &str| {
        fixture(name)
            .replace("\"passphrase\"", "\"cloud\"")
            .replace("\"salt\"", "\"url\": \"awskms://key\", \"encryptedkey\"")
    };
    let place = backend(&cloudy("drifted.json"));
    place.write("backend/revealed", cloudy("drifted-show-secrets.json"));
    place
        .run("apply --stack dev -r strip-fingerprint-inputs -o out.json")
        .refuses("only Pulumi can open");
    // As the real import does, this one leaves no plaintext for the next export.
    place.write(
        "backend/mangle",
        "s/\"plaintext\": \".*\"/\"ciphertext\": \"new\"/",
    );
    place
        .run("apply --stack dev -r strip-fingerprint-inputs --yes")
        .ok()
        .hides("hunter2");
    assert!(
        named(&place.json("backend/dev.json"), "gke-subnet")["inputs"]
            .get("fingerprint")
            .is_none()
    );
    assert!(
        files_under(&place.path(".stackmend"))
            .iter()
            .all(|file| !std::fs::read_to_string(file).unwrap().contains("hunter2"))
    );
}

#[test]
fn an_export_whose_secrets_are_all_null_is_never_imported() {
    let place = drifted();
    let nulled = |line: &str| {
        line.split_once("\"plaintext\"")
            .map_or(line.to_owned(), |_| "\"plaintext\": \"null\"".to_owned())
    };
    place.write(
        "backend/revealed",
        fixture("drifted-show-secrets.json")
            .lines()
            .map(nulled)
            .collect::<Vec<_>>()
            .join("\n"),
    );
    place
        .run("apply --stack dev -r strip-fingerprint-inputs --yes --force")
        .refuses("every secret as null");
    is_untouched(&place);
}

#[test]
fn verify_keeps_a_cure_rolls_back_harm_and_reports_a_failed_rollback() {
    let verify = |after: String, file: &str| {
        let place = drifted();
        place.write("backend/preview.2", after);
        place.write(file, "");
        (place.run(&format!("{APPLY} --yes --verify")), place)
    };
    verify(json!({"steps": []}).to_string(), "x")
        .0
        .ok()
        .says("4 cured, 0 remaining, 0 new");
    for after in [
        fixture("preview-broken-helm.json"),
        json!({"diagnostics": [{"severity": "error", "message": "boom"}]}).to_string(),
    ] {
        let (ran, place) = verify(after.clone(), "x");
        ran.refuses("rolled back");
        is_untouched(&place);
        verify(after, "backend/import.2")
            .0
            .exits(3)
            .says("the rollback failed")
            .says("stackmend undo --stack dev");
    }
}

#[test]
fn pulumi_is_forced_only_to_restore_a_state_that_was_broken() {
    let place = backend(&Place::damaged(|state| resources(state).reverse()).read("s.json"));
    place
        .run("apply --stack dev -r fix-integrity --yes --force")
        .ok();
    assert!(!place.read("backend/calls").contains("--force"));
    place.run("undo --stack dev --yes").ok();
    assert!(place.read("backend/calls").contains("stack import --force"));
    backend(&fixture("pending-create.json"))
        .run("apply --stack dev -r clear-pending-operations")
        .exits(2)
        .says("No import can bring those back");
}

#[test]
fn a_rehearsal_that_cannot_work_points_to_verify() {
    let place = backend(&fixture("drifted.json").replace("\"passphrase\"", "\"service\""));
    place
        .run(&format!("{APPLY} --rehearse --dry-run"))
        .refuses("Pulumi Cloud")
        .says("--verify");
}

#[test]
fn one_stacks_failure_spoils_no_other() {
    let place = drifted();
    place.write("backend/a;b.json", fixture("drifted.json"));
    place.write("backend/new.json", r#"{"version": 3, "deployment": null}"#);
    place.write(
        "backend/listing",
        json!([{"name": "dev"}, {"name": "a;b"}, {"name": "new"}]).to_string(),
    );
    place.write("backend/dev.locked", "");
    place
        .run("apply --all-stacks -r match-location-case --yes")
        .exits(3)
        .says("Summary of 3 states")
        .says("stackmend undo --stack 'a;b'");
    is_untouched(&place);
    std::fs::remove_file(place.path("backend/dev.locked")).unwrap();
    place
        .run("apply --all-stacks -r match-location-case --yes")
        .ok();
    assert_eq!(
        place.read("backend/dev.json"),
        place.read("backend/a;b.json")
    );
}

#[test]
fn the_preview_runs_only_when_asked() {
    let place = drifted();
    place.run("check --stack dev").ok();
    assert!(!place.read("backend/calls").contains("preview"));
    place
        .run("check --stack dev --run-preview")
        .ok()
        .says("pulumi.IgnoreChanges([]string{\"fingerprint\"})");
    place.write(
        "backend/preview",
        json!({"diagnostics": [{"severity": "error", "message": "passphrase must be set"}]})
            .to_string(),
    );
    place
        .run("check --stack dev --run-preview")
        .refuses("no diff was looked at")
        .says("Set PULUMI_CONFIG_PASSPHRASE");
}

#[test]
fn half_a_move_leaves_the_resources_in_both_stacks() {
    let place = drifted();
    place.write("backend/prod.json", r#"{"version": 3, "deployment": null}"#);
    place.write("backend/dev.locked", "");
    place
        .run("move --stack dev --stack prod -t ci-editor --yes")
        .exits(3)
        .says("in both states")
        .says("stackmend undo --stack prod");
    is_untouched(&place);
    assert!(
        place
            .read("backend/prod.json")
            .contains("urn:pulumi:prod::shop::gcp:projects/iAMMember:IAMMember::ci-editor")
    );
    place.run("undo --stack prod --yes").ok();
}
