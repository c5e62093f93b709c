//! `check` on whole states.

use serde_json::{Value, json};

use crate::common::stacks::{self, PREFIX};
use crate::common::*;

const GONE: &str = "urn:pulumi:dev::shop::a:b:C::gone";

#[test]
fn a_healthy_state_is_quiet_with_and_without_the_passphrase() {
    for place in [
        Place::with("healthy.json"),
        Place::with("healthy.json").unlocked(),
    ] {
        assert_eq!(
            place.run("check s.json --strict --json").ok().json()["findings"],
            json!([])
        );
    }
}

#[test]
fn recipes_are_offered_only_where_the_state_shows_their_fault() {
    let offered = |text: String| {
        Place::holding(text)
            .run("check s.json --json")
            .ok()
            .findings("recipe")
    };
    let drifted = fixture("drifted.json");
    assert_eq!(
        offered(drifted.clone()),
        [
            "match-location-case",
            "restore-certificate-outputs",
            "uppercase-locations",
            "strip-fingerprint-inputs"
        ]
    );
    assert_eq!(
        offered(drifted.replace("6.67.1", "7.29.0")),
        ["restore-certificate-outputs", "strip-fingerprint-inputs"]
    );
    let old_cli = Place::holding(fixture("healthy.json").replace("3.125.0", "3.100.0"));
    old_cli.run("apply s.json -r fix-integrity").ok();
    assert_eq!(
        old_cli.run("check s.json --json").ok().findings("recipe"),
        ["refresh-noise"]
    );
}

#[test]
fn all_errors_are_listed_with_near_misses_and_counts() {
    let place = Place::damaged(|state| {
        resources(state).retain(|resource| resource["type"] != "pulumi:providers:gcp");
        named_mut(state, "assets")["protetc"] = json!(true);
        named_mut(state, "mesh")["dependencies"] = json!([GONE]);
    });
    place
        .run("check s.json")
        .exits(1)
        .says("named by 4 resources")
        .says("`protect`")
        .says("2 errors, 1 warning");
}

#[test]
fn damaged_and_lost_secrets_are_found() {
    let mut state = parse(&fixture("healthy.json"));
    named_mut(&mut state, "shop-dev")["outputs"]["dbPassword"]["ciphertext"] =
        json!("v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==");
    let place = Place::holding(state.to_string());
    place.run("check s.json").ok();
    assert_eq!(
        place.unlocked().run("check s.json --json").faults(),
        ["unopenable-secret"]
    );
    let lost = stacks::secret(&Value::Null);
    let lost = stacks::export([
        json!({"urn": format!("{PREFIX}a:b:C::x"), "type": "a:b:C", "outputs": {"a": lost, "b": lost}}),
    ]);
    assert_eq!(
        Place::holding(lost)
            .run("check s.json --json")
            .exits(1)
            .faults(),
        ["null-secrets"]
    );
}

#[test]
fn long_chains_and_many_broken_references_overflow_nothing() {
    let urn = |at: usize| format!("{PREFIX}a:b:C::r{at}");
    let chain = |step: fn(usize) -> usize| {
        Place::holding(stacks::export((0..50_000).map(
            |at| json!({"urn": urn(at), "type": "a:b:C", "dependencies": [urn(step(at))]}),
        )))
    };
    let cycle = chain(|at| (at + 1) % 50_000);
    assert_eq!(cycle.run("check s.json --json").faults(), ["cycle"]);
    let backwards = chain(|at| at + 1);
    backwards.run("apply s.json -r fix-integrity").ok();
    backwards
        .run("apply s.json -t r49999 -e 'delete: {dependents: true}' --dry-run --expect 50000")
        .ok();
    chain(|at| at + 50_000)
        .run("check s.json")
        .exits(1)
        .says("50000 errors")
        .says("49900 more findings");
}
