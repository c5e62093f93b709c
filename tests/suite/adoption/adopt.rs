//! `adopt`, against the scripted provider.

use serde_json::{Value, json};

use crate::asking::answers::resource;
use crate::asking::plugin::with_plugin;
use crate::common::scripted::backend;
use crate::common::stacks::{deletes_and_creates, secret, simple, with_provider};
use crate::common::terminal::{ENTER, Terminal};
use crate::common::{Place, fixture, named, parse};

const ADOPT: &str = "adopt s.json --preview p.json";

pub fn declared(name: &str) -> Value {
    let mut entry = simple(name, json!({"name": name, "size": 7}));
    entry.as_object_mut().unwrap().shift_remove("id");
    entry
}

pub fn object(name: &str) -> Value {
    resource(name, json!({}))["outputs"].take()
}

/// A state with `y`, a preview that creates `creates`, and a cloud with `y` and `others`.
pub fn creating(creates: &[Value], mut others: Value) -> Place {
    let place = Place::holding(with_provider([resource("y", json!({}))]));
    place.write("p.json", deletes_and_creates(&[], creates));
    others["y"] = object("y");
    with_plugin(place, "a", &others)
}

/// The same state, after an update that was killed while it created `names`.
pub fn interrupted(names: &[&str], others: Value) -> Place {
    let place = creating(&[], others);
    let mut state = place.json("s.json");
    let operations = names
        .iter()
        .map(|name| json!({"resource": declared(name), "type": "creating"}));
    state["deployment"]["pending_operations"] = operations.collect();
    place.write("s.json", format!("{state:#}"));
    place
}

pub fn outcomes(place: &Place, line: &str) -> Vec<String> {
    let report = place.run(&format!("{line} --json")).json();
    let results = report["adoption"]
        .as_array()
        .unwrap_or_else(|| panic!("{report}"));
    results
        .iter()
        .map(|it| it["outcome"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_pending_create_is_adopted_if_it_is_there_and_cleared_if_not() {
    let place = interrupted(&["x", "z"], json!({"x": object("x")}));
    let before = place.read("s.json");
    place
        .run("check s.json")
        .exits(1)
        .says("stackmend adopt s.json");
    assert_eq!(outcomes(&place, "adopt s.json"), ["adopted", "absent"]);
    let state = place.json("s.json");
    assert_eq!(named(&state, "x"), &resource("x", json!({})));
    assert!(!place.read("s.json").contains("creating"));
    place.run("undo s.json").ok();
    assert_eq!(place.read("s.json"), before);
}

#[test]
fn a_pending_create_stays_unless_its_absence_is_proven() {
    let unproven = [
        json!({"x": "denied"}),
        json!({"x": ["the token has expired"]}),
    ];
    let elsewhere = interrupted(&["x"], json!({}));
    elsewhere.write("cloud.json", "{}");
    for place in unproven
        .map(|cloud| interrupted(&["x"], cloud))
        .into_iter()
        .chain([elsewhere])
    {
        let before = place.read("s.json");
        place
            .run("adopt s.json")
            .refuses("could not be settled")
            .says("look for: name x")
            .says("--map x=ID");
        assert_eq!(place.read("s.json"), before);
        place.run("adopt s.json --map x=none").ok();
        assert!(!place.read("s.json").contains("creating"));
    }
}

#[test]
fn another_resources_id_shows_an_absence_only_where_it_is_a_pattern() {
    let outcome_beside = |examples: &[(&str, &str, Value)]| {
        let mut pending = declared("x");
        pending["inputs"]["vault"] = json!("red");
        let (mut entries, mut cloud) = (Vec::new(), json!({}));
        for (name, id, vault) in examples {
            let mut entry = resource(name, json!({}));
            entry["id"] = json!(id);
            entry["inputs"]["vault"] = vault.clone();
            cloud[*id] = entry["outputs"].clone();
            entries.push(entry);
        }
        let mut state = parse(&with_provider(entries));
        state["deployment"]["pending_operations"] =
            json!([{"resource": pending, "type": "creating"}]);
        outcomes(
            &with_plugin(Place::holding(state.to_string()), "a", &cloud),
            "adopt s.json",
        )
    };
    let [red, blue] = [json!("red"), json!("blue")];
    assert_eq!(
        outcome_beside(&[("y", "red/y", red.clone()), ("z", "red/z", red.clone())]),
        ["absent"]
    );
    for unlike in [
        &[("y", "3f9a/y", red.clone())][..],
        &[("y", "3f9a/y", red.clone()), ("z", "77c1/z", red.clone())],
        &[("y", "blue/y", blue.clone()), ("z", "blue/z", blue.clone())],
    ] {
        assert_eq!(outcome_beside(unlike), ["cannot-tell"], "{unlike:?}");
    }
}

#[test]
fn a_difference_is_shown_and_a_secret_stays_one() {
    let mut entry = declared("x");
    entry["protect"] = json!(true);
    entry["additionalSecretOutputs"] = json!(["result"]);
    let place = creating(
        &[entry],
        json!({"x": {"name": "x", "size": 9, "result": "made-by-the-cloud"}}),
    )
    .unlocked();
    let mut state = place.json("s.json");
    let keyed = parse(&fixture("drifted.json"));
    state["deployment"]["secrets_providers"] = keyed["deployment"]["secrets_providers"].clone();
    place.write("s.json", format!("{state:#}"));
    place
        .run(ADOPT)
        .ok()
        .says("`up` would update `size`")
        .hides("made-by-the-cloud");
    let state = place.json("s.json");
    let adopted = named(&state, "x");
    assert_eq!(
        [&adopted["protect"], &adopted["outputs"]["size"]],
        [&json!(true), &json!(9)]
    );
    let signature = secret(&json!(0))
        .as_object()
        .unwrap()
        .keys()
        .next()
        .unwrap()
        .clone();
    assert!(
        adopted["outputs"]["result"].get(signature).is_some(),
        "{adopted}"
    );
}

#[test]
fn a_given_id_is_proven_like_any_other() {
    let place = creating(
        &[declared("x"), declared("z")],
        json!({"1": object("x"), "2": object("z")}),
    );
    let before = place.read("s.json");
    for (maps, why) in [
        ("--map x=2 --map z=1", "has another `name`"),
        ("--map x=3", "finds no object with that id"),
        ("--map w=1", "that is not being created"),
        ("--map x", "is not NAME=ID"),
        ("--map x=1 --map x=2", "two ids"),
    ] {
        place.run(&format!("{ADOPT} {maps}")).refuses(why);
        assert_eq!(place.read("s.json"), before);
    }
    assert_eq!(
        outcomes(&place, &format!("{ADOPT} --map x=1 --map z=2")),
        ["adopted"; 2]
    );
    assert_eq!(named(&place.json("s.json"), "z")["id"], "2");
}

#[test]
fn an_object_gets_no_second_owner() {
    let mut again = declared("again");
    again["inputs"]["name"] = json!("y");
    creating(&[again], json!({}))
        .run(ADOPT)
        .says("It belongs to y")
        .says("stackmend refactor")
        .hides("+ again");

    let mut twin = declared("twin");
    twin["inputs"]["name"] = json!("x");
    assert_eq!(
        outcomes(
            &creating(&[declared("x"), twin], json!({"x": object("x")})),
            ADOPT
        ),
        ["refused"; 2]
    );
}

#[test]
fn an_owner_is_known_under_the_id_that_its_create_made_up() {
    let as_aws = |text: String| {
        text.replace("a:b:C", "aws:iam/rolePolicyAttachment:RolePolicyAttachment")
            .replace("providers:a", "providers:aws")
    };
    let inputs = json!({"role": "r", "policyArn": "p"});
    let place = Place::holding(as_aws(with_provider([simple("r-2026", inputs.clone())])));
    let mut again = declared("again");
    again["inputs"] = inputs.clone();
    place.write("p.json", as_aws(deletes_and_creates(&[], &[again])));
    with_plugin(place, "aws", &json!({"r/p": inputs, "r-2026": inputs}))
        .run(ADOPT)
        .says("It belongs to r-2026")
        .hides("+ again");
}

#[test]
fn nothing_is_adopted_where_the_stacks_other_objects_are_not() {
    let place = creating(&[declared("x")], json!({}));
    place.write("cloud.json", json!({"x": object("x")}).to_string());
    place.run(ADOPT).says("another account's").hides("+ x");
}

#[test]
fn an_auto_named_object_is_offered_and_never_guessed() {
    let mut entry = declared("x");
    entry["inputs"] = json!({"name": "x-1111111", "size": 7, "__defaults": ["name"]});
    let place = creating(&[entry], json!({"x-2222222": object("x-2222222")}));
    place.write("list.json", r#"["x-2222222"]"#);
    place.run(ADOPT).says("--map x=x-2222222").hides("+ x");
    place.run(&format!("{ADOPT} --map x=x-2222222")).ok();
    assert_eq!(
        named(&place.json("s.json"), "x")["inputs"]["name"],
        "x-2222222"
    );
}

#[test]
fn only_a_lookup_that_the_facts_allow_is_called() {
    let as_aws = |text: String, token: &str| {
        text.replace("a:b:C", token)
            .replace("providers:a", "providers:aws")
    };
    for (token, answer, outcome) in [
        ("aws:sns/topic:Topic", json!({"arn": "arn:x"}), "adopted"),
        (
            "aws:sns/topic:Topic",
            json!("multiple topics matched"),
            "cannot-tell",
        ),
        ("aws:sns/topic:Topic", json!("access denied"), "cannot-tell"),
        (
            "aws:lambda/invocation:Invocation",
            json!({"id": "arn:x"}),
            "cannot-tell",
        ),
    ] {
        let place = Place::holding(as_aws(with_provider([]), token));
        place.write(
            "p.json",
            as_aws(deletes_and_creates(&[], &[declared("x")]), token),
        );
        place.write(
            "lookups.json",
            json!({"aws:sns/getTopic:getTopic": answer}).to_string(),
        );
        let place = with_plugin(place, "aws", &json!({"arn:x": object("x")}));
        assert_eq!(outcomes(&place, ADOPT), [outcome], "{token}");
        assert_eq!(
            place.read("calls.log").contains("Invoke"),
            token.contains("sns")
        );
    }
}

#[test]
fn another_stack_of_the_project_keeps_its_object() {
    let place = backend(&with_provider([resource("y", json!({}))]));
    place.write(
        "backend/prod.json",
        with_provider([resource("x", json!({}))]).replace("dev", "prod"),
    );
    place.write("backend/listing", r#"[{"name": "dev"}, {"name": "prod"}]"#);
    place.write("p.json", deletes_and_creates(&[], &[declared("x")]));
    let place = with_plugin(place, "a", &json!({"x": object("x"), "y": object("y")}));
    place
        .run("adopt --stack dev --preview p.json --yes")
        .says("of the stack `prod`");
    assert_eq!(
        parse(&place.read("backend/dev.json")),
        parse(&with_provider([resource("y", json!({}))]))
    );
}

#[test]
fn repair_offers_to_look_for_a_pending_create() {
    let place = interrupted(&["x"], json!({"x": object("x")}));
    let said = Terminal::open(&place, "repair s.json")
        .at("Ask the providers?", ENTER)
        .at("Look for the missing objects", &format!("y{ENTER}"))
        .at("Write s.json?", &format!("y{ENTER}"))
        .ends(0);
    assert!(said.contains("stackmend adopt s.json"), "{said}");
    assert_eq!(named(&place.json("s.json"), "x")["outputs"]["arn"], "arn:x");
}
