//! `check`: one damage, one finding.

use serde_json::{Value, json};

use crate::common::stacks::{self, PREFIX};
use crate::common::*;

const GONE: &str = "urn:pulumi:dev::shop::a:b:C::gone";
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

fn twin(state: &mut Value, change: impl FnOnce(&mut Value)) {
    let mut copy = named(state, "ci-editor").clone();
    change(&mut copy);
    resources(state).push(copy);
}

#[test]
fn each_damage_gives_its_own_finding_and_no_other() {
    type Damage = fn(&mut Value);
    fn it(state: &mut Value) -> &mut Value {
        named_mut(state, "ci-editor")
    }
    let cases: &[(&str, i32, Damage)] = &[
        ("bad-magic", 1, |s| {
            s["deployment"]["manifest"]["magic"] = json!("0")
        }),
        ("bad-timestamp", 1, |s| {
            it(s)["created"] = json!("yesterday")
        }),
        ("bad-snippet", 1, |s| {
            s["deployment"]["snippets"] = json!([{}])
        }),
        ("wrong-type", 1, |s| it(s)["protect"] = json!("true")),
        ("unknown-field", 0, |s| it(s)["protetc"] = json!(true)),
        ("field-case", 0, |s| it(s)["Protect"] = json!(true)),
        ("duplicate-field", 1, |s| it(s)["Custom"] = json!(true)),
        ("unknown-feature", 0, |s| {
            (s["version"], s["features"]) = (json!(4), json!(["teleport"]))
        }),
        ("no-resources", 0, |s| s["deployment"] = Value::Null),
        ("missing-field", 1, |s| it(s)["type"] = json!("")),
        ("malformed-urn", 1, |s| it(s)["urn"] = json!("nonsense")),
        ("type-mismatch", 0, |s| it(s)["type"] = json!("gcp:a:B")),
        ("parent-mismatch", 0, |s| {
            it(s)["parent"] = named(s, "core")["urn"].clone()
        }),
        ("mixed-stacks", 1, |s| {
            it(s)["urn"] = json!("urn:pulumi:prod::shop::gcp:projects/iAMMember:IAMMember::x")
        }),
        ("mixed-projects", 1, |s| {
            it(s)["urn"] = json!("urn:pulumi:dev::web::gcp:projects/iAMMember:IAMMember::x")
        }),
        ("missing-id", 1, |s| it(s)["id"] = json!("")),
        ("id-without-custom", 1, |s| {
            named_mut(s, "mesh")["id"] = json!("x")
        }),
        ("duplicate-urn", 1, |s| twin(s, |_| {})),
        ("delete-shadows-live", 1, |s| {
            twin(s, |copy| {
                (copy["delete"], copy["retainOnDelete"]) = (json!(true), json!(false))
            })
        }),
        ("shared-id", 0, |s| {
            twin(s, |copy| {
                copy["urn"] = json!(format!("{PREFIX}gcp:projects/iAMMember:IAMMember::b"))
            })
        }),
        ("missing-parent", 1, |s| it(s)["parent"] = json!(GONE)),
        ("missing-dependency", 1, |s| {
            it(s)["deletedWith"] = json!(GONE)
        }),
        ("missing-provider", 1, |s| {
            named_mut(s, "default_6_67_1")["id"] = json!("other")
        }),
        ("out-of-order", 1, |s| resources(s).reverse()),
        ("cycle", 1, |s| {
            named_mut(s, "assets")["dependencies"] = json!([named(s, "index")["urn"]])
        }),
        ("no-provider", 0, |s| it(s)["provider"] = json!("")),
        ("wrong-provider", 0, |s| {
            it(s)["provider"] = named(s, "core-vpc")["provider"].clone()
        }),
        ("bad-provider-version", 0, |s| {
            named_mut(s, "gn-west")["inputs"]["version"] = json!("latest")
        }),
        ("dangling-reference", 0, |s| {
            named_mut(s, "core")["outputs"]["vpc"]["urn"] = json!(GONE)
        }),
        ("malformed-secret", 1, |s| {
            named_mut(s, "shop-dev")["outputs"]["dbPassword"]["plaintext"] = json!("hunter2")
        }),
        ("secret-extra-key", 0, |s| {
            named_mut(s, "shop-dev")["outputs"]["dbPassword"]["value"] = json!(1)
        }),
        ("secret-properties", 1, |s| {
            it(s)["inputs"] = stacks::secret(&json!({}))
        }),
        ("lost-signature", 0, |s| {
            it(s)["inputs"]["a"] = json!({"plaintext": "\"x\""})
        }),
        ("no-secrets-provider", 1, |s| {
            s["deployment"]["secrets_providers"] = Value::Null
        }),
        ("malformed-special", 1, |s| {
            it(s)["inputs"]["a"] = json!({SIGNATURE: "unheard-of"})
        }),
        ("stale-asset-hash", 0, |s| {
            named_mut(s, "index")["inputs"]["source"]["text"] = json!("edited")
        }),
        ("preview-marker", 0, |s| {
            it(s)["inputs"]["a"] = json!("04da6b54-80e4-46f7-96ec-b56ff0331ba9")
        }),
    ];
    for (code, exit, damage) in cases {
        let place = Place::damaged(damage);
        let ran = place.run("check s.json --json");
        assert_eq!(
            (ran.faults(), ran.code),
            (vec![code.to_string()], *exit),
            "{}",
            ran.out
        );
        place.run("check s.json --strict").exits(1).hides("hunter2");
    }
}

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
