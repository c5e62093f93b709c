//! `apply`: the main job, its guards and its refusals.

use serde_json::json;

use crate::common::*;

#[test]
fn three_recipes_turn_the_drifted_state_into_the_healthy_one() {
    let place = Place::with("drifted.json").unlocked();
    place.write("healthy.json", fixture("healthy.json"));
    place.run("diff s.json healthy.json").exits(1);
    place
        .run(
            "apply s.json -r strip-fingerprint-inputs -r match-location-case -r \
             restore-certificate-outputs",
        )
        .ok()
        .says("- inputs.fingerprint: \"m8Kc3vR5tAo=\"")
        .says("Plan: 5 changes to 3 resources.")
        .says("risk: The replacement returns")
        .says("pulumi stack import --file s.json --stack dev");
    place
        .run("diff s.json healthy.json")
        .ok()
        .hides("not comparable");
    assert!(!place.read("s.json").contains("plaintext"));
}

#[test]
fn a_second_run_changes_nothing_and_says_why() {
    let place = Place::with("drifted-show-secrets.json");
    place.run(&format!("apply s.json {FOUR}")).ok();
    let once = place.read("s.json");
    let files = files_under(&place.path(""));
    place
        .run(&format!("apply s.json {FOUR}"))
        .ok()
        .says("Nothing to change: what matched has nothing")
        .says("Nothing was written.");
    place
        .run("apply s.json -t assets -e 'remove: $.inputs.locaton'")
        .ok()
        .says("Did you mean `location`?");
    place
        .run("apply s.json -r cloudflare-v6")
        .ok()
        .says("no resource matched");
    assert_eq!(
        (place.read("s.json"), files_under(&place.path(""))),
        (once, files)
    );
}

#[test]
fn a_dry_run_writes_nothing_and_its_hash_pins_the_input() {
    let place = Place::with("drifted-show-secrets.json");
    let report = place
        .run("apply s.json -r strip-fingerprint-inputs --dry-run --json -o out.json")
        .ok()
        .json();
    assert_eq!(files_under(&place.path("")), [place.path("s.json")]);
    let change = json!({
        "recipe": "strip-fingerprint-inputs", "urn": named(&place.json("s.json"), "gke-subnet")["urn"], "op": "remove",
        "path": "inputs.fingerprint", "before": "m8Kc3vR5tAo=", "after": null,
    });
    assert_eq!(
        (&report["version"], &report["changes"][0]),
        (&json!(1), &change)
    );
    let pinned = format!(
        "apply s.json -r match-location-case --expect-sha256 {}",
        report["sha256"].as_str().unwrap()
    );
    place.run(&pinned).ok();
    place
        .run(&pinned)
        .refuses("not the state that was reviewed");
}

#[test]
fn expectations_guard_the_write() {
    let place = Place::with("drifted-show-secrets.json");
    place
        .run("apply s.json -r drop-stale-resource-names --expect 1")
        .refuses("the plan changes 2 resources");
    place
        .run("apply s.json -r drop-stale-resource-names --expect-no-changes")
        .exits(1);
    assert_eq!(place.read("s.json"), fixture("drifted-show-secrets.json"));
    place
        .run("apply s.json -r drop-stale-resource-names --expect 2")
        .ok();
    place
        .run("apply s.json -r drop-stale-resource-names --expect-no-changes")
        .ok();
}

#[test]
fn in_a_pipe_the_state_is_alone_on_standard_output() {
    let place = Place::empty();
    let input = fixture("drifted-show-secrets.json");
    let ran = place
        .feed("apply - -r strip-fingerprint-inputs --json", &input)
        .ok();
    assert!(
        named(&ran.json(), "gke-subnet")["inputs"]
            .get("fingerprint")
            .is_none()
    );
    assert_eq!(
        place.read(parse(&ran.err)["backup"].as_str().unwrap()),
        input
    );
    assert_eq!(place.feed("apply -", &input).ok().out, input);
}

#[test]
fn recipes_and_steps_run_in_the_order_given() {
    let lower = "-e 'lowercase: $.inputs.location'";
    for (line, location) in [
        (format!("{lower} -r uppercase-locations"), "AU"),
        (format!("-r uppercase-locations {lower}"), "au"),
    ] {
        let state = Place::with("drifted.json")
            .run(&format!("apply s.json -t assets {line} -o -"))
            .ok()
            .json();
        assert_eq!(named(&state, "assets")["inputs"]["location"], location);
    }
}

#[test]
fn each_refusal_names_its_cause_and_leaves_everything_alone() {
    let place = Place::with("drifted-show-secrets.json");
    place.write("cut.json", &fixture("drifted.json")[..9000]);
    place.write(
        "bad.yaml",
        "version: 1\nname: x\nrules:\n  - steps:\n      - remvoe: $.a\n",
    );
    place.write("file", "");
    for (line, cause) in [
        ("missing.json -r fix-integrity", "cannot read missing.json"),
        ("cut.json -r fix-integrity", "truncated"),
        (
            "s.json -r strip-fingerprint-input",
            "Did you mean `strip-fingerprint-inputs`?",
        ),
        ("s.json -r bad.yaml", "bad.yaml, line 5"),
        (
            "s.json -r match-location-case --backup-dir file/below",
            "cannot write to file/below",
        ),
        ("s.json -e 'remove: $.inputs.name'", "which resources"),
        (
            "s.json -t asets -e 'remove: $.inputs.name'",
            "Bucket::assets",
        ),
        ("s.json -t assets -e 'remove: $.parent'", "`reparent`"),
        (
            "s.json -t assets -e 'remove: $.id' --force",
            "would introduce 1 error",
        ),
        (
            "s.json -r set-provider-version --set package=gcp",
            "needs the parameter `to`",
        ),
        ("s.json -r fix-integrity --set to=1", "has a parameter `to`"),
        ("s.json -r fix-integrity --rehearse", "need a live stack"),
    ] {
        assert_eq!(
            place
                .run(&format!("apply {line} -o - --format markdown"))
                .exits(2)
                .out,
            "",
            "{line}"
        );
        place.run(&format!("apply {line}")).refuses(cause);
    }
    assert_eq!(place.read("s.json"), fixture("drifted-show-secrets.json"));
}

#[test]
fn force_passes_old_errors_but_no_pending_create_and_no_empty_state() {
    let place = Place::damaged(|state| {
        named_mut(state, "assets")["dependencies"] = json!(["urn:pulumi:dev::shop::a:b:C::gone"])
    });
    place
        .run("apply s.json -r match-location-case")
        .refuses("1 error from before")
        .says("-r fix-integrity");
    place
        .run("apply s.json -r match-location-case --force")
        .ok();
    Place::with("pending-create.json")
        .run("apply s.json -r uppercase-locations --force")
        .refuses("pending create");
    Place::holding(r#"{"version":3,"deployment":null}"#)
        .run("apply s.json -o out.json --force")
        .refuses("no resources");
}

#[test]
fn an_edit_keeps_every_other_byte() {
    let odd =
        r#""big": 12345678901234567890123, "e": 1.50E+3, "s": "\u003c\/", "n": null, "l": [ ], "#;
    let text = fixture("drifted.json")
        .replacen(
            "\"location\": \"AU\"",
            &format!("{odd}\"location\": \"AU\""),
            1,
        )
        .replace('\n', "\r\n");
    let place = Place::holding(&text);
    place
        .run(
            "apply s.json --type gcp:storage:Bucket -e 'set: {path: $.inputs.location, value: EU}'",
        )
        .ok();
    assert_eq!(place.read("s.json"), text.replacen("\"AU\"", "\"EU\"", 1));
}

#[test]
fn the_engine_minds_the_providers_bookkeeping() {
    let place = Place::damaged(|state| {
        named_mut(state, "assets")["outputs"]["__pulumi_raw_state_delta"] = json!({"obj": {}})
    });
    place
        .run("apply s.json -r match-location-case")
        .ok()
        .says("- outputs.__pulumi_raw_state_delta");
    place
        .run("apply s.json -t gke-subnet -e 'remove: $.inputs.fingerprint'")
        .ok()
        .says("it will not cure a diff");
}

#[test]
fn one_of_several_files_may_fail_alone() {
    let place = Place::with("drifted.json");
    place.write("bad.json", "{");
    place.write("t.json", fixture("drifted.json"));
    let ran = place
        .run("apply s.json bad.json t.json -r match-location-case --json")
        .exits(3);
    let written: Vec<_> = ran
        .out
        .lines()
        .map(|line| parse(line)["written"].as_bool())
        .collect();
    assert_eq!(written, [Some(true), None, Some(true)]);
    assert_eq!(place.read("s.json"), place.read("t.json"));
}

#[test]
fn text_from_a_state_stays_text() {
    let name = "a\u{1b}[2J'$(x)`<b>\u{202e}```";
    let place = Place::holding(fixture("drifted.json").replace(
        "::assets",
        &format!("::{}", json!(name).to_string().trim_matches('"')),
    ));
    for command in [
        "check s.json",
        "list s.json",
        "apply s.json -r match-location-case --dry-run",
    ] {
        for format in ["text --color always", "markdown", "json"] {
            place
                .run(&format!("{command} --format {format}"))
                .ok()
                .hides("\u{1b}[2J")
                .hides("\u{202e}");
        }
    }
    place
        .run("check s.json --format markdown")
        .says("&lt;b&gt;")
        .says("````sh");
    place
        .run("check s.json")
        .says(r#"targets: ["a\u001b[2J'\''$(x)`<b>"#);
}

#[test]
fn no_edit_makes_what_pulumi_would_misread() {
    let place = Place::with("drifted.json").unlocked();
    let salt = "v1:AAAAAAAAAAA=:v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==";
    for (line, cause) in [
        (
            "-t gke-subnet -e 'copy: {from: $.outputs.__inputs, to: $.inputs}'".to_owned(),
            "would introduce 1 error",
        ),
        (
            "-e 'deployment: [remove: $.secrets_providers]'".to_owned(),
            "no secret of this state would open",
        ),
        (
            format!(
                "-e 'deployment: [set: {{path: $.secrets_providers.state.salt, value: \
                 \"{salt}\"}}]'"
            ),
            "no secret of this state would open",
        ),
        (
            "--id '' -e 'remove: $.outputs'".to_owned(),
            "no resource has the id",
        ),
    ] {
        place
            .run(&format!("apply s.json {line} --force"))
            .refuses(cause);
    }
    Place::with("drifted-show-secrets.json")
        .run("apply s.json -e 'deployment: [remove: $.secrets_providers]' --force")
        .refuses("would introduce");
    place
        .run(
            "apply s.json -t gke-subnet -e 'remove: $.outputs.__inputs' -e 'copy: {from: \
             $.inputs, to: $.outputs.__inputs}'",
        )
        .ok();
    assert!(
        named(&place.json("s.json"), "gke-subnet")["outputs"]["__inputs"]["ciphertext"].is_string()
    );
}

#[test]
fn a_rule_that_matches_nothing_does_nothing() {
    let place = Place::with("drifted-show-secrets.json");
    for rule in [
        r#"{match: {provider-version: ">=99.0.0"}, use: strip-fingerprint-inputs}"#,
        r#"{match: {cli-version: "<3.0.0"}, use: match-location-case}"#,
        r#"{match: {type: "nope:*"}, steps: [deployment: [remove: $.manifest.time]]}"#,
    ] {
        place
            .run(&format!("apply s.json -e '{rule}' --expect-no-changes"))
            .ok();
    }
    place
        .run("apply s.json missing.json -r fix-integrity")
        .exits(2);
}
