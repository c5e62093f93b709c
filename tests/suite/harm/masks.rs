//! Credentials that nothing marks, secrets that only Pulumi opens, and what must stay readable.

use std::path::Path;

use serde_json::json;

use crate::common::scripted::backend;
use crate::common::stacks::{secret, simple, with_provider};
use crate::common::{Place, ROOT, copy_folder, fixture, named_mut, parse, recorded, resources};

const WORD: &str = "Vx7mQ2pLk9ZtR4wn";

#[test]
fn a_credential_of_the_environment_or_in_a_message_is_masked() {
    const KEY: &str = "madeUp/Zq8xW3kP0vLr7TnB5yHc2JdF9sGm4EaU1";
    let place = recorded("faults/gate-prints-env-credential").env("AWS_SECRET_ACCESS_KEY", KEY);
    let preview = place.read("p.json");
    for said in [
        KEY.to_owned(),
        format!("DB_PASSWORD: {WORD}"),
        format!("postgres://app:{WORD}@db/orders"),
        format!("Bearer {WORD}"),
    ] {
        place.write("p.json", preview.replace(KEY, &said));
        for form in ["text", "json", "markdown"] {
            let line = format!("check --preview p.json --gate --format {form}");
            place
                .run(&line)
                .says("cannot sign in")
                .hides(KEY)
                .hides(WORD);
        }
    }
}

/// A stack under Vault whose password is `word`, with a plain copy of it: as it is stored, and as Pulumi opens it.
fn under_vault(word: &str) -> [String; 2] {
    let open = secret(&json!(word));
    let mut closed = open.clone();
    closed.as_object_mut().unwrap().shift_remove("plaintext");
    closed["ciphertext"] = json!(format!("v1:AAAAAAAAAAAAAAAA:{}", "AAAA".repeat(word.len())));
    [closed, open].map(|password| {
        let entries = [
            simple("db", json!({"password": password})),
            simple("app", json!({"note": format!("use {word}")})),
        ];
        let mut state = parse(&with_provider(entries));
        state["deployment"]["secrets_providers"] =
            json!({"type": "cloud", "state": {"url": "hashivault://key", "encryptedkey": "QUJD"}});
        state.to_string()
    })
}

#[test]
fn a_live_stacks_secrets_are_opened_through_pulumi_so_that_their_copies_are_masked() {
    let [closed, open] = under_vault(WORD);
    let place = backend(&closed);
    place.write("backend/revealed", &open);
    place.write("up.log", format!("error: {WORD} was refused\n"));
    place
        .run("check --stack dev --log up.log")
        .says("leaked-secret")
        .hides("plaintext-secrets")
        .hides(WORD);
    place.run("show --stack dev app").ok().hides(WORD);
    place
        .run("apply --stack dev -t app -e 'remove: $.inputs.note' --yes")
        .ok()
        .hides(WORD);
    assert!(!place.read("backend/dev.json").contains("plaintext"));
    let mut edited = parse(&open);
    resources(&mut edited).last_mut().unwrap()["inputs"] = json!({});
    place.write("backend/dev.revealed", edited.to_string());
    place
        .run("undo --stack dev --dry-run")
        .ok()
        .says("inputs.note")
        .hides(WORD);
}

#[test]
fn an_undo_lists_a_secret_that_it_cannot_compare() {
    let [closed, open] = under_vault(WORD);
    let place = backend(&closed);
    place.write("backend/revealed", open);
    place.write("backend/no-rehearsal", "");
    // As Pulumi does, the import encrypts what it is given in plain text.
    place.write(
        "backend/mangle",
        r#"s/"plaintext": *"[^,}]*"/"ciphertext":"v1:AAAAAAAAAAAAAAAA:QkJCQg=="/"#,
    );
    place
        .run("apply --stack dev -t db -e 'set: {path: $.inputs.password, value: another}' --yes")
        .ok();
    place
        .run("undo --stack dev --dry-run")
        .ok()
        .says("inputs.password");
}

#[test]
fn what_has_a_passwords_name_is_masked_where_no_secret_can_be_opened() {
    let place = recorded("faults/closed-secret-copies");
    place.write("up.log", format!("error: {WORD} was refused\n"));
    for line in [
        "show s.json api",
        "show s.json api --json",
        "check --preview p.json",
        "check s.json --log up.log",
    ] {
        place.run(line).says("[secret]").hides(WORD);
    }
    place.run("show s.json api --show-secrets").ok().says(WORD);
}

#[test]
fn a_property_is_masked_whatever_it_is_called() {
    recorded("faults/json-own-words-unmasked")
        .unlocked()
        .run("show s.json fn --json")
        .ok()
        .hides("correct-horse");
}

#[test]
fn the_journal_goes_by_the_backend_and_not_by_its_password_or_spelling() {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/url", "postgres://me:first@db/state");
    place
        .run("apply --stack dev -r match-location-case --yes")
        .ok();
    place.write("backend/url", "postgres://db/other");
    place
        .run("undo --stack dev --yes")
        .refuses("nothing to undo");
    place.write(
        "backend/url",
        "postgresql://me:second@DB:5432/state/?sslmode=require",
    );
    place.run("undo --stack dev --yes").ok();
    assert_eq!(place.read("backend/dev.json"), fixture("drifted.json"));
}

#[test]
fn a_journal_that_went_by_the_spelling_still_undoes_after_the_password_has_changed() {
    let frozen = Path::new(ROOT).join("fixtures/format-1/keyed-by-spelling");
    for url in [
        "postgres://me:first@db/state",
        "postgres://me:second@db/state",
    ] {
        let place = backend(&fixture("format-1/keyed-by-spelling/now.json"));
        copy_folder(&frozen.join("store"), &place.path(".stackmend"));
        place.write("backend/url", url);
        place
            .run("apply --stack dev -t b -e 'rename: c' --yes")
            .ok();
        place.run("undo --stack dev --yes").ok();
        place.run("undo --stack dev --yes").ok();
        assert_eq!(
            place.read("backend/dev.json"),
            fixture("format-1/keyed-by-spelling/before.json")
        );
    }
}

#[test]
fn ports_and_ids_are_shown() {
    let place = recorded("faults/half-replaced").unlocked();
    place
        .run("list s.json --json")
        .ok()
        .hides("[secret]")
        .says("orders_prod");
    place
        .run("show s.json default_3_18_1")
        .ok()
        .says(r#"inputs.port: "5432""#)
        .says("inputs.password: [secret]");

    let place =
        Place::damaged(|state| named_mut(state, "gn-west")["inputs"]["serviceKey"] = json!(WORD));
    place.run("show s.json gn-west").ok().hides(WORD);
}
