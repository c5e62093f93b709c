//! Every finding's code, each with a state or a preview that produces it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::stacks::{self, PREFIX, secret, simple, with_provider};
use crate::common::{recorded, *};

const GONE: &str = "urn:pulumi:dev::shop::a:b:C::gone";
const ROOT_TYPE: &str = "pulumi:pulumi:Stack";
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
fn twin(state: &mut Value, change: impl FnOnce(&mut Value)) {
    let mut copy = named(state, "ci-editor").clone();
    change(&mut copy);
    resources(state).push(copy);
}

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

fn it(state: &mut Value) -> &mut Value {
    named_mut(state, "ci-editor")
}

fn interrupt(state: &mut Value, operation: &str) {
    state["deployment"]["pending_operations"] = json!([{"type": operation, "resource": it(state)}]);
}

type Damage = fn(&mut Value);

/// A code, the exit code of `check`, and a damage that gives this error or warning and no other.
const DAMAGES: &[(&str, i32, Damage)] = &[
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
    ("no-manifest", 0, |s| {
        s["deployment"]["manifest"] = Value::Null
    }),
    ("empty-name", 0, |s| {
        it(s)["urn"] = json!(format!("{PREFIX}gcp:projects/iAMMember:IAMMember::"))
    }),
    ("several-roots", 0, |s| {
        resources(s).push(json!({"urn": format!("{PREFIX}{ROOT_TYPE}::other"), "type": ROOT_TYPE}))
    }),
    ("no-root", 0, |s| {
        *resources(s) = vec![json!({"urn": GONE, "type": "a:b:C"})]
    }),
    ("root-name", 0, |s| {
        *s = parse(&s.to_string().replace("::shop-dev", "::shop-test"))
    }),
    ("bad-secrets-provider", 1, |s| {
        s["deployment"]["secrets_providers"]["type"] = json!("vault")
    }),
    ("too-deep", 0, |s| {
        for _ in 0..130 {
            it(s)["inputs"] = json!({"a": it(s)["inputs"].take()});
        }
    }),
    ("broken-snippet", 1, |s| {
        s["deployment"]["snippets"] = json!([{"uuid": "abc"}])
    }),
    ("missing-extension", 1, |s| {
        it(s)["extensionRef"] = json!("abc")
    }),
    ("pending-create", 1, |s| interrupt(s, "creating")),
    ("pending-operation", 0, |s| interrupt(s, "updating")),
];

/// A code, and the old and the new value of a diff that has this cause.
fn diffs() -> Vec<(&'static str, Value, Value)> {
    vec![
        ("case-only", json!("EU"), json!("eu")),
        ("case-and-spaces", json!("West Europe"), json!("westeurope")),
        ("order-only", json!([1, 2]), json!([2, 1])),
        ("whitespace-only", json!("a b\n"), json!("a  b")),
        ("equivalent-json", json!("{\"a\": 1}"), json!("{\"a\":1}")),
        ("self-link", json!("projects/p/networks/n"), json!("n")),
        ("null-or-empty", json!([]), Value::Null),
        ("number-or-string", json!(80), json!("80")),
        ("knock-on", json!("a"), json!(UNKNOWN)),
        ("masked-by-secret", json!("[secret]"), json!("b")),
        ("real-change", json!("a"), json!("b")),
    ]
}

/// An update of the property `v` of the resource `x`.
fn update(old: Value, new: Value) -> Value {
    json!({"op": "update", "urn": format!("{PREFIX}a:b:C::x"), "oldState": old, "newState": new, "detailedDiff": {"v": {"kind": "update"}}})
}

fn previewing(steps: Value) -> Place {
    let place = Place::empty();
    place.write("p.json", json!({"steps": steps}).to_string());
    place
}

/// A code, with a place and a command that report it among other things.
fn scenes() -> Vec<(&'static str, Place, &'static str)> {
    const STATE: &str = "check s.json";
    const PREVIEW: &str = "check --preview p.json";
    const BOTH: &str = "check s.json --preview p.json";
    let edited =
        |old: &str, new: &str| Place::holding(fixture("healthy.json").replacen(old, new, 1));
    let with_preview = |state: &str, preview: &str| {
        let place = Place::with(state);
        place.write("p.json", fixture(preview));
        place
    };
    let lost = stacks::secret(&Value::Null);
    let nulls = stacks::export([json!({"urn": GONE, "type": "a:b:C", "outputs": {"a": lost}})]);
    let (set, other) = (json!({"v": 1}), json!({"w": 1}));
    let step = |op: &str, name: &str| json!({"op": op, "urn": format!("{PREFIX}a:b:C::{name}")});
    let provider =
        |name: &str| json!({"provider": format!("{PREFIX}pulumi:providers:a::{name}::1")});
    let failed = Place::empty();
    failed.write(
        "p.json",
        json!({"diagnostics": [{"severity": "error", "message": "boom"}]}).to_string(),
    );
    let mut damaged = parse(&fixture("healthy.json"));
    named_mut(&mut damaged, "shop-dev")["outputs"]["dbPassword"]["ciphertext"] =
        json!("v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==");
    vec![
        ("unreadable", Place::holding("{"), STATE),
        (
            "risky-update",
            recorded("faults/gate-destructive-updates"),
            PREVIEW,
        ),
        ("byte-order-mark", edited("{", "\u{feff}{"), STATE),
        #[cfg(unix)]
        (
            "state-changed",
            crate::diagnose::history::edited_input(),
            crate::diagnose::history::CHECK,
        ),
        #[cfg(unix)]
        (
            "lost-resource",
            crate::diagnose::history::lost_resource(),
            crate::diagnose::history::CHECK,
        ),
        #[cfg(unix)]
        (
            "last-run-failed",
            crate::diagnose::history::after_failed_up(),
            "check --stack dev",
        ),
        (
            "duplicate-key",
            edited("\"role\":", "\"role\": 1, \"role\":"),
            STATE,
        ),
        (
            "undecodable-value",
            edited("\"role\":", "\"big\": 1e999, \"role\":"),
            STATE,
        ),
        (
            "misplaced-resources",
            edited("\"resources\":", "\"resourcs\":"),
            STATE,
        ),
        (
            "wrong-passphrase",
            Place::with("healthy.json").env("PULUMI_CONFIG_PASSPHRASE", "wrong"),
            STATE,
        ),
        (
            "unopenable-secret",
            Place::holding(damaged.to_string()).unlocked(),
            STATE,
        ),
        ("null-secrets", Place::holding(nulls), STATE),
        (
            "leaked-secret",
            Place::holding(with_provider([simple(
                "db",
                json!({"password": secret(&json!("k3y-of-the-db")), "url": "me:k3y-of-the-db@host"}),
            )])),
            STATE,
        ),
        (
            "plaintext-secrets",
            Place::with("drifted-show-secrets.json"),
            STATE,
        ),
        (
            "stuck-delete",
            Place::damaged(|state| it(state)["delete"] = json!(true)),
            STATE,
        ),
        ("recipe-applies", Place::with("drifted.json"), STATE),
        (
            "known-symptom",
            with_preview("drifted.json", "preview.json"),
            BOTH,
        ),
        (
            "stale-preview",
            with_preview("healthy.json", "preview.json"),
            BOTH,
        ),
        (
            "no-operation",
            with_preview("drifted.json", "refresh-preview-legacy.json"),
            PREVIEW,
        ),
        ("preview-failed", failed, PREVIEW),
        (
            "tainted",
            Place::damaged(|state| it(state)["taint"] = json!(true)),
            STATE,
        ),
        (
            "forced-replacement",
            Place::with("faults/preview-taint.json"),
            "check --preview s.json",
        ),
        ("init-errors", recorded("reports/init-errors"), BOTH),
        (
            "suspect-replacement",
            recorded("reports/azure-aks-major-upgrade"),
            BOTH,
        ),
        ("provider-upgrade", recorded("lab/major-upgrade"), BOTH),
        ("deletes-kept-object", recorded("lab/same-object"), BOTH),
        (
            "likely-rename",
            previewing(json!([step("delete", "old"), step("create", "new")])),
            PREVIEW,
        ),
        (
            "provider-changed",
            previewing(json!([update(provider("old"), provider("new"))])),
            PREVIEW,
        ),
        (
            "computed-value",
            previewing(json!([update(json!({"outputs": set}), json!({}))])),
            PREVIEW,
        ),
        (
            "output-lost",
            previewing(json!([update(
                json!({"inputs": set, "outputs": other}),
                json!({"inputs": set})
            )])),
            PREVIEW,
        ),
        (
            "server-added",
            previewing(json!([update(
                json!({"inputs": set, "propertyDependencies": other}),
                json!({})
            )])),
            PREVIEW,
        ),
    ]
}

#[test]
fn each_damage_gives_its_own_finding_and_no_other() {
    for (code, exit, damage) in DAMAGES {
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
fn each_diff_gets_its_own_cause() {
    for (code, old, new) in diffs() {
        let place = previewing(json!([update(
            json!({"inputs": {"v": old}}),
            json!({"inputs": {"v": new}})
        )]));
        assert_eq!(
            place.run("check --preview p.json --json").findings("code"),
            [code]
        );
    }
}

#[test]
fn each_scene_shows_its_finding() {
    for (code, place, line) in scenes() {
        let found = place.run(&format!("{line} --json")).findings("code");
        assert!(
            found.iter().any(|other| other == code),
            "no {code} in {found:?}"
        );
    }
}

/// The page of findings is made from the code, and held to it by another test.
#[test]
fn every_code_is_produced_by_one_of_these_tests() {
    let page =
        std::fs::read_to_string(std::path::Path::new(ROOT).join("docs/findings.md")).unwrap();
    let documented: BTreeSet<&str> = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .collect();
    let mut produced: BTreeSet<&str> = DAMAGES.iter().map(|(code, ..)| *code).collect();
    produced.extend(
        crate::diagnose::errors::MESSAGES
            .iter()
            .map(|(code, _)| *code),
    );
    produced.extend(
        crate::diagnose::evidence::VERDICTS
            .iter()
            .flat_map(|(_, codes, _)| *codes),
    );
    produced.extend(
        crate::diagnose::evidence::parties()
            .into_iter()
            .map(|(code, ..)| code),
    );
    produced.extend(diffs().into_iter().map(|(code, ..)| code));
    produced.extend(scenes().into_iter().map(|(code, ..)| code));
    produced.extend(
        crate::asking::answers::answers()
            .into_iter()
            .map(|(code, ..)| code),
    );
    produced.extend(crate::asking::answers::OTHER_CODES);
    produced.extend(crate::diagnose::stuck::CODES);
    produced.insert(crate::workflow::backends::LOST);
    produced.extend(
        crate::diagnose::upgrade::causes()
            .into_iter()
            .map(|(code, ..)| code),
    );
    produced.extend(crate::diagnose::upgrade::OTHER_CODES);
    produced.extend(crate::diagnose::certainty::RELATIONS.map(|(_, code, _)| code));
    assert_eq!(produced, documented);
}
