//! Secrets: opened when needed, sealed again, and never shown.

use serde_json::{Value, json};

use crate::common::*;

fn ciphertexts(text: &str) -> Vec<&str> {
    text.lines()
        .filter(|line| line.contains("\"ciphertext\""))
        .collect()
}

#[test]
fn a_closed_secret_or_a_wrong_passphrase_names_both_ways_out() {
    for place in [
        Place::with("drifted.json"),
        Place::with("drifted.json").env("PULUMI_CONFIG_PASSPHRASE", "wrong"),
    ] {
        place
            .run("apply s.json -r strip-fingerprint-inputs")
            .refuses("PULUMI_CONFIG_PASSPHRASE")
            .says("export --show-secrets");
        assert_eq!(place.read("s.json"), fixture("drifted.json"));
    }
}

#[test]
fn only_the_edited_secret_is_encrypted_anew_each_time_with_a_new_nonce() {
    let place = Place::with("drifted.json").env("PULUMI_CONFIG_PASSPHRASE_FILE", "phrase");
    place.write("phrase", format!("{PASSPHRASE}\n"));
    let [first, second] = [0, 1].map(|_| {
        place
            .run("apply s.json -r strip-fingerprint-inputs -o -")
            .ok()
            .out
    });
    let before = fixture("drifted.json");
    for other in [&before, &second] {
        assert_eq!(
            ciphertexts(&first)
                .iter()
                .zip(ciphertexts(other))
                .filter(|(a, b)| *a != b)
                .count(),
            1
        );
    }
}

#[test]
fn a_secret_is_copied_unopened_and_a_search_counts_what_stayed_closed() {
    let place = Place::with("drifted.json");
    place
        .run("apply s.json -r restore-certificate-outputs")
        .ok()
        .hides("stayed closed");
    let state = place.json("s.json");
    let certificate = named(&state, "web-cert");
    assert_eq!(
        certificate["outputs"]["selfManaged"],
        certificate["inputs"]["selfManaged"]
    );
    place
        .run("apply s.json -t gke-subnet -e 'remove: $..fingerprint' --dry-run")
        .ok()
        .says("1 secret stayed closed");
}

#[test]
fn what_was_secret_stays_secret_when_copied_out_or_set_over() {
    let place = Place::with("drifted-show-secrets.json");
    let steps = "-e 'copy: {from: $.inputs.values.db.password, to: $.inputs.copy}' -e 'set: \
                 {path: $.outputs.values, value: swordfish}'";
    place
        .run(&format!("apply s.json -t linkerd-control-plane {steps}"))
        .ok()
        .hides("hunter2")
        .hides("swordfish");
    let state = place.json("s.json");
    let release = named(&state, "linkerd-control-plane");
    assert_eq!(
        [&release["inputs"]["copy"], &release["outputs"]["values"]],
        [
            &stacks::secret(&json!("hunter2")),
            &stacks::secret(&json!("swordfish"))
        ]
    );
    assert!(!place.read(".stackmend/journal.jsonl").contains("swordfish"));
}

#[test]
fn a_value_from_a_file_is_stored_as_a_secret_and_never_shown() {
    let place = Place::with("drifted.json").unlocked();
    place.write("token", "swordfish\n");
    place
        .run(
            "apply s.json -r set-provider-config -t gn-west --set key=token --set-file \
             value=token --json",
        )
        .ok()
        .hides("swordfish");
    for file in files_under(&place.path(""))
        .into_iter()
        .filter(|file| !file.ends_with("token"))
    {
        assert!(
            !std::fs::read_to_string(&file)
                .unwrap()
                .contains("swordfish"),
            "{file:?}"
        );
    }
    place
        .run("show s.json gn-west")
        .ok()
        .hides("swordfish")
        .says("shop-1234")
        .says("0.32.0");
    place
        .run("show s.json gn-west --show-secrets")
        .ok()
        .says("inputs.token: \"swordfish\"");
}

#[test]
fn a_leaked_value_is_hidden_while_it_is_marked_and_where_it_repeats_a_secret() {
    let leak = |state: &mut Value| {
        named_mut(state, "linkerd-control-plane")["outputs"]["url"] =
            json!("db://root:hunter2@host")
    };
    let place = Place::damaged(leak);
    place
        .run("apply s.json -t linkerd-control-plane -e 'remove: $.outputs.url' --dry-run")
        .ok()
        .hides("hunter2");
    place
        .run(
            "apply s.json -t ci-editor -e 'uppercase: $.inputs.role' -e 'mark-secret: \
             $.inputs.role'",
        )
        .ok()
        .hides("roles/editor")
        .hides("ROLES/EDITOR");
}

#[test]
fn a_backup_with_plaintext_is_announced() {
    Place::with("drifted.json")
        .run("apply s.json -r match-location-case")
        .ok()
        .hides("plaintext");
    let place = Place::with("drifted-show-secrets.json");
    place
        .run("apply s.json -r match-location-case")
        .ok()
        .says("holds secrets in plaintext")
        .says("rm .stackmend/");
    place
        .run("history s.json")
        .ok()
        .says("1 with plaintext secrets");
}

#[test]
fn a_new_secret_that_cannot_be_encrypted_is_announced() {
    let place = Place::with("drifted.json");
    place
        .run("apply s.json -t assets -e 'mark-secret: $.inputs.name' --dry-run")
        .ok()
        .says("a new secret in plaintext");
    place
        .unlocked()
        .run("apply s.json -t assets -e 'mark-secret: $.inputs.name'")
        .ok()
        .hides("new secret in plaintext");
}

#[test]
fn a_secret_is_hidden_in_ids_and_provider_errors_among_few_or_many() {
    for others in [0, 200] {
        let place = Place::damaged(|state| {
            let release = named_mut(state, "linkerd-control-plane");
            (release["id"], release["initErrors"]) =
                (json!("hunter2"), json!(["bad password hunter2"]));
            release["outputs"]["more"] =
                stacks::secret(&(0..others).map(|at| format!("word-{at}")).collect());
        });
        place
            .run("show s.json linkerd-control-plane")
            .ok()
            .says("1.9.3")
            .hides("hunter2");
        place
            .run("apply s.json -t linkerd-control-plane -e 'remove: $.initErrors'")
            .ok()
            .hides("hunter2");
    }
}
