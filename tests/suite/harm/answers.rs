//! What a provider's answer is worth.

use serde_json::{Value, json};

use crate::asking::answers::with_member;
use crate::asking::answers::{resource, stack};
use crate::asking::plugin::with_plugin;
use crate::common::stacks::{PREFIX, deletes_and_creates, secret, simple, with_provider};
use crate::common::terminal::{ENTER, Terminal};
use crate::common::{Place, Ran, fixture, named, named_mut, parse};

fn asked(place: &Place, more: &str) -> Ran {
    place.run(&format!("check s.json --ask --json {more}")).ok()
}

fn cures(ran: &Ran) -> usize {
    let report = ran.json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|it| it["cures"].as_array().unwrap().len())
        .sum()
}

#[track_caller]
fn stays_as_it_is(place: &Place, lines: &[&str]) {
    let before = place.read("s.json");
    for line in lines {
        let ran = place.run(line);
        assert_eq!(place.read("s.json"), before, "{line}: {}", ran.all());
    }
}

/// An entry of a provider that knows its objects by their names alone.
fn nameless(name: &str) -> Value {
    let mut entry = simple(name, json!({"name": name, "size": 7}));
    entry["outputs"] = json!({"name": name, "size": 7, "encoding": "UTF8"});
    entry
}

fn cloud_of(entries: &[Value]) -> Value {
    let object = |it: &Value| (it["id"].as_str().unwrap().to_owned(), it["outputs"].clone());
    entries.iter().map(object).collect()
}

#[test]
fn an_importers_default_is_not_the_clouds() {
    let made_up = json!({"$import": {"skipFinalSnapshot": true}});
    let place = stack(json!({"skipFinalSnapshot": false}), made_up.clone());
    assert_eq!(asked(&place, "").findings("code"), [""; 0]);
    stays_as_it_is(&place, &["reread s.json", "reread s.json -t x"]);
    for stored in [
        json!({"size": "7", "skipFinalSnapshot": false}),
        json!({"size": "7"}),
    ] {
        let place = stack(stored.clone(), made_up.clone());
        place.run("reread s.json").ok();
        let outputs = named(&place.json("s.json"), "x")["outputs"].clone();
        assert_eq!(outputs["size"], 7);
        assert_eq!(outputs["skipFinalSnapshot"], stored["skipFinalSnapshot"]);
    }
}

#[test]
fn an_adopted_entry_has_no_importers_default() {
    let place = stack(json!({}), json!({"$import": {"skipFinalSnapshot": true}}));
    let x = resource("x", json!({}));
    place.write("s.json", with_provider([resource("y", json!({}))]));
    place.write(
        "p.json",
        deletes_and_creates(&[], &[simple("x", x["inputs"].clone())]),
    );
    place.run("adopt s.json --preview p.json").ok();
    let state = place.json("s.json");
    assert_eq!(named(&state, "x")["outputs"]["arn"], "arn:x");
    assert_eq!(
        named(&state, "x")["outputs"]["skipFinalSnapshot"],
        Value::Null
    );
}

#[test]
fn the_command_that_repair_prints_gives_its_bytes() {
    let mut state = parse(&with_provider([
        resource("x", json!({"size": "7"})),
        resource("y", json!({"size": "7"})),
    ]));
    // With the passphrase, this secret can be opened, and encrypted again.
    let sample = parse(&fixture("drifted.json"));
    state["deployment"]["secrets_providers"] = sample["deployment"]["secrets_providers"].clone();
    let key = named(&sample, "web-cert")["inputs"]["selfManaged"].clone();
    assert!(key.to_string().contains("ciphertext"));
    named_mut(&mut state, "x")["inputs"]["key"] = key;
    let cloud = cloud_of(&[resource("x", json!({})), resource("y", json!({}))]);
    let place = with_plugin(Place::holding(state.to_string()), "a", &cloud).unlocked();
    let shown = Terminal::open(&place, "repair s.json --ask -o out.json")
        .at("From the provider?", ENTER)
        .at("Write out.json?", "y\r")
        .ends(0);
    let guided = place.read("out.json");
    std::fs::remove_file(place.path("out.json")).unwrap();
    let (_, command) = shown.split_once("without questions:").unwrap();
    let line = command.trim().lines().next().unwrap().trim();
    place.run(line.strip_prefix("stackmend ").unwrap()).ok();
    assert_eq!(place.read("out.json"), guided);
}

#[test]
fn old_inputs_come_only_from_inputs_and_a_time_that_moves_on_is_no_fault() {
    let stored = json!({"__inputs": secret(&json!({"name": "x"})), "latestRestorableTime": "2026-01-01T00:00:00Z"});
    let object = json!({
        "latestRestorableTime": "2026-01-01T00:05:00Z", "tags": {}, "__meta": "{}",
        "$import": {"__inputs": {"name": "x", "retention": 4}},
    });
    let place = stack(stored.clone(), object.clone());
    assert_eq!(asked(&place, "").findings("code"), ["plaintext-secrets"]);
    stays_as_it_is(&place, &["reread s.json", "reread s.json -t x"]);
    let mut faulty = stored.clone();
    faulty["size"] = json!("7");
    let place = stack(faulty, object);
    place.run("reread s.json").ok();
    assert_eq!(
        named(&place.json("s.json"), "x")["outputs"],
        resource("x", stored)["outputs"]
    );
}

#[test]
fn another_accounts_namesake_is_not_read_anew() {
    let place = stack(json!({"size": "7"}), json!({}));
    place.write(
        "cloud.json",
        json!({"x": resource("x", json!({"arn": "arn:other"}))["outputs"]}).to_string(),
    );
    let ran = asked(&place, "");
    assert_eq!(
        (ran.findings("code"), cures(&ran)),
        (vec!["wrong-account".to_owned()], 0)
    );
    stays_as_it_is(&place, &["reread s.json", "reread s.json -t x"]);
}

#[test]
fn a_shared_name_makes_nothing_gone_and_lets_nothing_be_adopted_or_paired() {
    let entries = ["a", "b", "c"].map(nameless);
    let cloud = cloud_of(&[nameless("a"), nameless("b"), nameless("new")]);
    let place = with_plugin(Place::holding(with_provider(entries.clone())), "a", &cloud);
    for more in ["", "-t c"] {
        assert_eq!(
            asked(&place, more).hides("pulumi refresh").findings("code"),
            ["cannot-tell"]
        );
    }
    let new = simple("new", nameless("new")["inputs"].take());
    place.write("p.json", deletes_and_creates(&[], &[new]));
    stays_as_it_is(
        &place,
        &[
            "adopt s.json --preview p.json",
            "adopt s.json --preview p.json --map new=new",
        ],
    );
    let renamed = simple("z", entries[0]["inputs"].clone());
    place.write("p.json", deletes_and_creates(&entries[..1], &[renamed]));
    place
        .run("refactor s.json --preview p.json --ask")
        .refuses("another account");
}

#[test]
fn where_only_names_speak_a_fault_is_cured_and_drift_is_not_written() {
    let cloud = cloud_of(&["a", "b"].map(nameless));
    for (size, in_cloud, is_cured) in [(json!("7"), 7, true), (json!(7), 9, false)] {
        let (mut a, mut cloud) = (nameless("a"), cloud.clone());
        (a["outputs"]["size"], cloud["a"]["size"]) = (size, json!(in_cloud));
        let place = with_plugin(
            Place::holding(with_provider([a, nameless("b")])),
            "a",
            &cloud,
        );
        let ran = asked(&place, "");
        assert_eq!(
            (ran.findings("code").len(), cures(&ran)),
            (1, usize::from(is_cured))
        );
        place.run("reread s.json");
        assert_eq!(named(&place.json("s.json"), "a")["outputs"]["size"], 7);
    }
}

#[test]
fn no_cure_records_what_another_entry_manages() {
    assert_eq!(
        asked(&with_member(json!({"members": []})), "").findings("code"),
        [""; 0]
    );

    let place = with_member(json!({"members": [], "size": "7"}));
    place.run("reread s.json").ok();
    assert_eq!(
        named(&place.json("s.json"), "x")["outputs"],
        resource("x", json!({"members": []}))["outputs"]
    );

    let ran = asked(&with_member(json!({"members": ["readers"]})), "");
    assert_eq!(ran.findings("code"), ["undoes-another"]);
    assert!(ran.findings("ignore_changes")[0].contains("members"));

    // It may as well be another stack's.
    let ran = asked(
        &stack(json!({"members": []}), json!({"members": ["readers"]})),
        "",
    );
    assert_eq!(
        (ran.findings("code"), cures(&ran)),
        (vec!["differs-from-cloud".to_owned()], 0)
    );
}

#[test]
fn a_type_without_an_importer_is_read_as_a_refresh_does() {
    let mut grant = simple("grant", json!({"privileges": ["USAGE"]}));
    grant["outputs"] = grant["inputs"].clone();
    for (privileges, codes) in [
        (json!(["USAGE"]), &[][..]),
        (json!([]), &["differs-from-cloud"]),
    ] {
        let cloud = json!({"grant": {"privileges": privileges, "$import": "no importer"}});
        let place = with_plugin(Place::holding(with_provider([grant.clone()])), "a", &cloud);
        let ran = asked(&place, "");
        assert_eq!(ran.findings("code"), codes);
        assert_eq!(ran.json()["asked"]["read"], 1);
    }
}

#[test]
fn classic_azure_is_kept_from_registering_resource_providers() {
    let mut state = parse(
        &with_provider([resource("x", json!({}))])
            .replace("providers:a", "providers:azure")
            .replace("a:b:C", "azure:b:C"),
    );
    named_mut(&mut state, "default")["inputs"] =
        json!({"skipProviderRegistration": "false", "resourceProviderRegistrations": "all"});
    assert_eq!(named(&state, "x")["urn"], format!("{PREFIX}azure:b:C::x"));
    let place = with_plugin(
        Place::holding(state.to_string()),
        "azure",
        &cloud_of(&[resource("x", json!({}))]),
    );
    asked(&place, "");
    let calls = place.read("calls.log");
    assert!(
        calls.contains(r#"{"skipProviderRegistration":true}"#),
        "{calls}"
    );
}

#[test]
fn every_object_is_read_however_many_there_are() {
    let entries: Vec<Value> = (0..130)
        .map(|at| resource(&format!("r{at}"), json!({})))
        .collect();
    let mut cloud = cloud_of(&entries);
    cloud["r77"]["size"] = json!(9);
    let ran = asked(
        &with_plugin(Place::holding(with_provider(entries)), "a", &cloud),
        "",
    );
    assert_eq!(ran.findings("code"), ["differs-from-cloud"]);
    assert_eq!(ran.json()["asked"]["read"], 130);
}
