//! `adopt` of types that have no facts, and of generated values.

use base64::Engine;
use serde_json::{Value, json};

use super::adopt::{creating, declared, object, outcomes};
use crate::asking::plugin::with_plugin;
use crate::common::stacks::{PREFIX, ROOT_URN, deletes_and_creates, secret, simple, with_provider};
use crate::common::{Place, named};

const ADOPT: &str = "adopt s.json --preview p.json";
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

fn in_database(mut properties: Value, database: &str) -> Value {
    properties["database"] = json!(database);
    properties
}

fn declared_in(name: &str, database: &str) -> Value {
    let mut entry = declared(name);
    entry["inputs"] = in_database(entry["inputs"].take(), database);
    entry
}

fn found_by(place: &Place, more: &str) -> Vec<Value> {
    let report = place.run(&format!("{ADOPT} {more} --json")).ok().json();
    report["adoption"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["found_by"].clone())
        .collect()
}

#[test]
fn an_id_comes_from_a_join_a_description_a_complaint_or_a_map_of_another() {
    let own = in_database(object("x"), "shop");
    let wanted = [declared_in("x", "shop")];
    // The bare name leads to a namesake in another database.
    let joined = creating(
        &wanted,
        json!({"x": in_database(object("x"), "other"), "shop.x": own}),
    );
    assert_eq!(found_by(&joined, ""), ["inputs"]);
    assert_eq!(named(&joined.json("s.json"), "x")["id"], "shop.x");

    let described = creating(&wanted, json!({"dbs/shop/things/x": own}));
    described.write(
        "description",
        "A thing.\n## Import\n* `dbs/{{database}}/things/{{name}}`",
    );
    assert_eq!(found_by(&described, ""), ["description"]);

    let complaining = creating(
        &wanted,
        json!({"x": "expected <name>@<database>", "x@shop": own}),
    );
    assert_eq!(found_by(&complaining, ""), ["description"]);

    let cloud = json!({"v1~shop~x": own, "v1~bills~z": in_database(object("z"), "bills")});
    let taught = creating(
        &[declared_in("z", "bills"), declared_in("x", "shop")],
        cloud,
    );
    assert_eq!(outcomes(&taught, ADOPT), ["cannot-tell"; 2]);
    assert_eq!(found_by(&taught, "--map x=v1~shop~x"), ["map", "example"]);
}

#[test]
fn the_guesses_for_one_resource_keep_to_their_budget_and_only_read() {
    let mut entry = declared_in("x", "shop");
    (entry["inputs"]["schema"], entry["inputs"]["role"]) = (json!("s"), json!("r"));
    let place = creating(&[entry], json!({}));
    place.run(ADOPT).says("None of 32 ids");
    let calls = place.read("calls.log");
    assert!(
        calls.matches("Read").count() <= 36 && !calls.contains("Invoke"),
        "{calls}"
    );
}

#[test]
fn a_nameless_object_counts_only_if_it_is_equal_and_a_near_id_finds_none() {
    let mut entry = declared("x");
    entry["inputs"] = json!({"database": "shop", "size": 7});
    let equal = json!({"database": "shop", "size": 7});
    for (cloud, outcome) in [
        (json!({"shop": equal}), "adopted"),
        (
            json!({"shop": {"database": "shop", "size": 8}}),
            "cannot-tell",
        ),
        (json!({"shop": equal, "shopx0none": equal}), "cannot-tell"),
    ] {
        assert_eq!(
            outcomes(&creating(&[entry.clone()], cloud), ADOPT),
            [outcome]
        );
    }
}

#[test]
fn a_type_with_no_importer_is_refreshed_unless_that_only_echoes() {
    let unimportable = json!({"$import": "resource c doesn't support import", "arn": "arn:x"});
    let place = creating(&[declared("x")], json!({"x": unimportable}));
    assert_eq!(outcomes(&place, ADOPT), ["adopted"]);

    let echoing = creating(
        &[declared("x")],
        json!({"x": unimportable, "xx0none": unimportable}),
    );
    echoing
        .run(ADOPT)
        .says("Nothing shows that it is safe")
        .hides("+ x");
}

#[test]
fn a_child_is_looked_for_under_its_parents_real_name() {
    let mut parent = declared("db");
    parent["inputs"] = json!({"name": "db-1111111", "size": 7, "__defaults": ["name"]});
    let mut child = declared_in("x", "db-1111111");
    child["propertyDependencies"] = json!({"database": [parent["urn"]], "name": [], "size": []});
    let cloud = json!({"db-2222222": object("db-2222222"), "db-2222222/x": in_database(object("x"), "db-2222222")});
    let place = creating(&[parent, child], cloud);
    place.run(ADOPT).says("It needs db");
    assert_eq!(
        outcomes(&place, &format!("{ADOPT} --map db=db-2222222")),
        ["adopted"; 2]
    );
    assert_eq!(
        named(&place.json("s.json"), "x")["inputs"]["database"],
        "db-2222222"
    );
}

const PASSWORD: &str = "made-up-pw-1";

/// The state has a Secret with these values, and has lost the password of 12 letters that goes into it.
fn with_lost_password(values: &[&str]) -> Place {
    let provider = format!("{PREFIX}pulumi:providers:random::default");
    let token = "random:index/randomPassword:RandomPassword";
    let password = json!({"urn": format!("{PREFIX}{token}::pw"), "custom": true, "type": token, "inputs": {"length": 12}, "parent": ROOT_URN,
        "provider": format!("{provider}::r"), "additionalSecretOutputs": ["result"]});
    let mut login = simple("login", json!({}));
    (login["type"], login["urn"]) = (
        json!("kubernetes:core/v1:Secret"),
        json!(format!("{PREFIX}kubernetes:core/v1:Secret::login")),
    );
    let encoded = |value: &&str| {
        (
            value.len().to_string() + &value[..1],
            base64::prelude::BASE64_STANDARD.encode(value),
        )
    };
    login["outputs"] = json!({"data": secret(&values.iter().map(encoded).collect())});
    let mut new = login.clone();
    (new["inputs"], new["propertyDependencies"]) = (
        json!({"stringData": UNKNOWN}),
        json!({"stringData": [password["urn"]]}),
    );
    let mut preview = crate::common::parse(&deletes_and_creates(&[], &[password]));
    preview["steps"]
        .as_array_mut()
        .unwrap()
        .push(json!({"op": "replace", "urn": login["urn"], "oldState": login, "newState": new}));
    let place = Place::holding(with_provider([
        json!({"urn": provider, "custom": true, "id": "r", "type": "pulumi:providers:random"}),
        login,
    ]));
    place.write("p.json", preview.to_string());
    let cloud: Value = values
        .iter()
        .map(|it| (*it, json!({"result": it, "length": 12})))
        .collect();
    with_plugin(place, "random", &cloud)
}

#[test]
fn a_password_comes_back_from_the_secret_that_holds_it_and_stays_secret() {
    let place = with_lost_password(&["app", PASSWORD]);
    place
        .run(ADOPT)
        .ok()
        .says("+ pw")
        .says("No preview has confirmed it")
        .hides(PASSWORD);
    let state = place.json("s.json");
    let entry = named(&state, "pw");
    assert_eq!(
        [&entry["id"], &entry["outputs"]["result"]],
        [&json!("none"), &secret(&json!(PASSWORD))]
    );
}

#[test]
fn a_password_stays_lost_where_it_is_in_doubt_or_not_wanted() {
    for (values, more) in [
        (&["app"][..], ""),
        (&[PASSWORD, "other-pw-two"], ""),
        (&[PASSWORD], "--map pw=none"),
    ] {
        let place = with_lost_password(values);
        place
            .run(&format!("{ADOPT} {more}"))
            .says("`stringData` of login")
            .says("locked out")
            .hides("+ pw");
        assert!(named(&place.json("s.json"), "pw").is_null());
    }
}
