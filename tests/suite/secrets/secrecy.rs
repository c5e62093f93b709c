//! What was secret stays secret, in the state and on the way out.

use serde_json::{Value, json};

use crate::common::advice::{run_cure, texts};
use crate::common::scripted::{backend, with_editor};
use crate::common::stacks::{secret, simple, with_provider};
use crate::common::*;

fn is_secret(value: &Value) -> bool {
    value["4dabf18193072939515e22adb298388d"] == "1b47061264138c4ac30d75fd1eb44270"
}

#[test]
fn a_new_providers_settings_become_parameters() {
    const TOKEN: &str = "Zq9-the-real-secret";
    let place = recorded("faults/token-in-recipe");
    let original = place.read("s.json");
    for format in ["text", "json"] {
        place
            .feed(
                &format!("check s.json --preview - --format {format}"),
                &place.read("p.json"),
            )
            .says("provider-token")
            .hides(TOKEN);
    }
    place
        .run("refactor s.json --preview p.json --save-recipe r.yaml")
        .ok()
        .hides(TOKEN);
    assert!(!place.read("r.yaml").contains(TOKEN));
    assert!(is_secret(
        &named(&place.json("s.json"), "other")["inputs"]["token"]
    ));
    place.write("again.json", &original);
    place.write("token", TOKEN);
    place
        .run("apply again.json -r r.yaml --set-file provider-token=token")
        .ok();
    assert_eq!(place.read("again.json"), place.read("s.json"));

    let unmarked = recorded("faults/token-in-recipe");
    unmarked.write(
        "p.json",
        unmarked.read("p.json").replace(TOKEN, "marked-nowhere"),
    );
    unmarked
        .run("refactor s.json --preview p.json --save-recipe r.yaml")
        .ok()
        .hides("marked-nowhere");
    assert!(!unmarked.read("r.yaml").contains("marked-nowhere"));
}

#[test]
fn what_is_typed_over_a_secret_in_a_list_or_over_a_copy_is_a_secret() {
    for script in [
        r#"s/"\[secret at inputs.keys\[0\]\]"/"Typed-0ver-77"/; s/"plain",/"plain", "added",/"#,
        r#"s/"\[secret at inputs.url\]"/"Typed-0ver-77"/"#,
    ] {
        let place = with_editor(
            recorded("faults/edit-secret-list").unlocked(),
            &format!("sed -i.old '{script}' \"$1\""),
        );
        let before = place.read("s.json");
        place
            .run("edit s.json db --yes --save-recipe r.yaml")
            .ok()
            .hides("Typed-0ver");
        assert_ne!(place.read("s.json"), before);
        assert!(
            !place.read("s.json").contains("Typed-0ver")
                && !place.read("r.yaml").contains("Typed-0ver"),
            "{script}"
        );
        place
            .run("show s.json db --show-secrets")
            .ok()
            .says("Typed-0ver-77");
    }
}

#[test]
fn a_value_that_has_become_a_secret_stays_one_through_a_restore() {
    for selection in ["-t a", "", "-t a --path url"] {
        for place in [
            recorded("faults/restore-plaintext"),
            recorded("faults/restore-plaintext").unlocked(),
        ] {
            place.write(
                "earlier.json",
                place.read("earlier.json").replace("@h", "@old-host"),
            );
            place
                .run(&format!("restore s.json --from earlier.json {selection}"))
                .ok()
                .hides("Zebra");
            assert!(!place.read("s.json").contains("Zebra"), "{selection}");
            let is_unlocked = !place.env.is_empty();
            let shown = place.unlocked().run("show s.json a --show-secrets").ok();
            assert_eq!(shown.out.contains("old-host"), is_unlocked, "{selection}");
        }
    }
}

#[test]
fn the_gate_refuses_any_edit_that_puts_a_secret_into_the_open() {
    let inputs = json!({"password": secret(&json!("Kq7-word-0x")), "list": [secret(&json!("Zx9-item-11")), "plain"]});
    let place = Place::holding(with_provider([simple("a", inputs), simple("b", json!({}))]));
    for edit in [
        "-t a -e 'remove: $.inputs.password' -e 'set: {path: $.inputs.password, value: Kq7-word-0x}'",
        "-t b -e 'set: {path: $.inputs.url, value: \"db://me:Kq7-word-0x@h\"}'",
    ] {
        place
            .run(&format!("apply s.json {edit} --force"))
            .refuses("plain text")
            .hides("Kq7-word");
    }
    place
        .run("apply s.json -t a -e 'remove: $.inputs.list[0]'")
        .ok();
}

#[test]
fn a_leak_is_found_and_hidden_in_every_form_that_the_mask_knows() {
    for hide in [
        "-r hide-leaked-secrets",
        "-r hide-text --set-file text=pw.txt",
    ] {
        let place = recorded("faults/encoded-leaks").unlocked();
        place
            .run("check s.json")
            .ok()
            .says("leaked-secret")
            .says("5 more places");
        let found = place
            .run("find --text-file pw.txt s.json --json")
            .ok()
            .hides("Zebra")
            .json();
        assert_eq!(
            found["matches"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["in_secret"] == false)
                .count(),
            6
        );
        place.run(&format!("apply s.json {hide}")).ok();
        assert!(
            !place.read("s.json").contains("Zebra") && !place.read("s.json").contains("WmVicmE")
        );
    }
    let place = recorded("faults/k8s-leak-missed").unlocked();
    assert_eq!(
        place.run("check s.json --json").findings("code"),
        ["leaked-secret"]
    );
    place.run("apply s.json -r hide-leaked-secrets").ok();
    place.run("check s.json").ok().hides("leaked-secret");
}

#[test]
fn find_names_the_updates_and_backups_that_hold_a_secret() {
    let leaking = with_provider([simple("a", json!({"url": "db://me:p%40ss-w0rd@h"}))]);
    let place = backend(&leaking);
    place.write("backend/url", "https://app.example.com/me");
    place.write("backend/version.1", with_provider([]));
    place.write("backend/version.2", &leaking);
    place.write(
        "backend/history",
        json!([{"version": 2}, {"version": 1}]).to_string(),
    );
    place.write("word", "p@ss-w0rd");
    let find = || {
        place
            .run("find --text-file word --stack dev --json")
            .ok()
            .hides("w0rd")
            .json()
    };
    let report = find();
    run_cure(&place, &report["cures"][0], &report).ok();
    let report = find();
    assert_eq!(
        (&report["earlier"]["updates"], &report["cures"]),
        (&json!([2]), &json!([]))
    );
    let backups = texts(&report["earlier"]["backups"]);
    assert_eq!(
        backups
            .iter()
            .map(|path| place.read(path))
            .collect::<Vec<_>>(),
        [leaking]
    );
}

#[test]
fn a_log_gives_away_no_passphrase_and_no_part_of_a_secret() {
    let place = recorded("faults/logs").unlocked();
    place.write("said.txt", "error: tried correct-horse in vain");
    for cut in [290, 3_990] {
        place.write(
            &format!("cut-{cut}.txt"),
            format!(
                "error: {}Zebra-pw-1234{}",
                "x".repeat(cut),
                if cut < 600 {
                    " y".repeat(600)
                } else {
                    String::new()
                }
            ),
        );
    }
    for log in [
        "env-dump.txt",
        "secret-wrapped.txt",
        "said.txt",
        "cut-290.txt",
        "cut-3990.txt",
    ] {
        for format in ["text", "json", "markdown"] {
            let ran = place
                .run(&format!("check s.json --log {log} --format {format}"))
                .says("Pulumi said");
            ran.hides("correct-horse")
                .hides("Made-up-key")
                .hides("Zebra")
                .hides("-1234");
        }
    }
    place
        .run("check --log said.txt")
        .exits(1)
        .hides("correct-horse");
}

#[test]
fn a_secret_that_is_one_of_our_own_words_breaks_no_command_and_no_code() {
    let mut state = parse(&fixture("drifted-show-secrets.json"));
    named_mut(&mut state, "shop-dev")["outputs"]["words"] =
        secret(&json!(["fingerprint", "recipe-applies"]));
    let place = Place::holding(format!("{state:#}"));
    place
        .run("check s.json")
        .ok()
        .says("-r strip-fingerprint-inputs");
    assert!(
        place
            .run("check s.json --json")
            .findings("code")
            .contains(&"recipe-applies".to_owned())
    );
}
