//! `refactor --ask`, where an object gets another type or provider.

use serde_json::{Value, json};

use super::adopt::{declared, object};
use crate::asking::answers::resource;
use crate::asking::plugin::with_plugin;
use crate::common::stacks::{PREFIX, deletes_and_creates, with_provider};
use crate::common::{Place, named};

const REFACTOR: &str = "refactor s.json --preview p.json";

/// `old` is of the package `other`, and has the object `x`. `y` depends on it. The program has `new` in its place.
fn converting(other: &str, new: Value, cloud: Value) -> Place {
    let provider = json!({"urn": format!("{PREFIX}pulumi:providers:{other}::default"), "custom": true, "id": "q", "type": format!("pulumi:providers:{other}")});
    let mut old = resource("x", json!({}));
    (old["urn"], old["type"]) = (
        json!(format!("{PREFIX}{other}:b:Thing::old")),
        json!(format!("{other}:b:Thing")),
    );
    old["provider"] = json!(format!("{}::q", provider["urn"].as_str().unwrap()));
    let mut user = resource("y", json!({}));
    user["dependencies"] = json!([old["urn"]]);
    let place = Place::holding(with_provider([provider, old.clone(), user]));
    place.write("p.json", deletes_and_creates(&[old], &[new]));
    with_plugin(place, "a", &cloud)
}

fn both() -> Value {
    json!({"x": object("x"), "y": object("y")})
}

#[test]
fn a_dynamic_resource_becomes_a_real_one_in_one_edit() {
    let place = converting("pulumi-nodejs", declared("x"), both());
    let before = place.read("s.json");
    place.run(REFACTOR).says("tried `--ask`").says("DELETES");
    assert_eq!(place.read("s.json"), before);

    place
        .run(&format!("{REFACTOR} --ask"))
        .ok()
        .says("takes the place of old")
        .hides("DELETES");
    let state = place.json("s.json");
    assert!(named(&state, "old").is_null());
    assert_eq!(named(&state, "x")["outputs"]["arn"], "arn:x");
    assert_eq!(
        named(&state, "y")["dependencies"],
        json!([named(&state, "x")["urn"]])
    );
    place.run("undo s.json").ok();
    assert_eq!(place.read("s.json"), before);
}

#[test]
fn a_pair_of_two_providers_needs_the_new_one_to_find_the_object() {
    let line = format!("{REFACTOR} --map old=x");
    let missing = converting("other", declared("x"), json!({"y": object("y")}));
    let before = missing.read("s.json");
    missing.run(&line).refuses("add `--ask`");
    missing
        .run(&format!("{line} --ask"))
        .refuses("was not found as");
    assert_eq!(missing.read("s.json"), before);

    let place = converting("other", declared("x"), both());
    place.run(&format!("{line} --ask")).ok();
    assert!(named(&place.json("s.json"), "old").is_null());
}

#[test]
fn what_only_has_the_old_ones_logical_name_is_not_taken_for_it() {
    let mut new = declared("old");
    new["inputs"]["name"] = json!("z");
    let place = converting("other", new, both());
    let before = place.read("s.json");
    place
        .run(&format!("{REFACTOR} --ask"))
        .says("DELETES")
        .hides("takes the place");
    assert_eq!(place.read("s.json"), before);
}

#[test]
fn an_object_that_was_looked_up_is_managed_from_then_on() {
    let mut looked_up = resource("x", json!({}));
    looked_up["external"] = json!(true);
    let step = json!({"op": "create-replacement", "urn": looked_up["urn"], "oldState": looked_up, "newState": declared("x")});
    let place = with_plugin(
        Place::holding(with_provider([looked_up, resource("y", json!({}))])),
        "a",
        &both(),
    );
    place.write("p.json", json!({"steps": [step]}).to_string());
    place
        .run(&format!("{REFACTOR} --ask"))
        .ok()
        .says("managed from now on");
    assert_eq!(named(&place.json("s.json"), "x"), &resource("x", json!({})));
    assert!(!place.read("s.json").contains("external"));
}

#[test]
fn a_renamed_type_is_imported_by_the_old_id_in_the_form_that_its_provider_describes() {
    let mut old = resource("www", json!({}));
    old["id"] = json!("f00d");
    (old["urn"], old["type"]) = (
        json!(format!("{PREFIX}a:b:Record::www")),
        json!("a:b:Record"),
    );
    let mut new = declared("www");
    new["inputs"] = json!({"name": "www.shop.example", "zoneId": "z1", "size": 7});
    let place = Place::holding(with_provider([old.clone(), resource("y", json!({}))]));
    place.write("p.json", deletes_and_creates(&[old], &[new.clone()]));
    place.write("description", "## Import\n'<zone_id>/<dns_record_id>'");
    // The provider answers with the bare id, as the old entry has it.
    new["inputs"]["$id"] = json!("f00d");
    let place = with_plugin(
        place,
        "a",
        &json!({"z1/f00d": new["inputs"], "f00d": "malformed id", "y": object("y")}),
    );
    place
        .run(&format!("{REFACTOR} --ask --dry-run"))
        .says("takes the place of www (a:b:Record)")
        .hides("DELETES");
}

#[test]
fn an_inline_part_is_adopted_and_the_update_that_would_undo_it_is_named() {
    let mut whole = resource("y", json!({"members": ["x"]}));
    whole["inputs"]["members"] = json!(["x"]);
    let mut part = declared("x");
    part["propertyDependencies"] = json!({"size": [whole["urn"]], "name": []});
    let mut preview = crate::common::parse(&deletes_and_creates(&[], &[part]));
    let update = json!({"op": "update", "urn": whole["urn"], "oldState": whole, "newState": declared("y"), "diffReasons": ["members"]});
    preview["steps"].as_array_mut().unwrap().push(update);
    let place = with_plugin(Place::holding(with_provider([whole])), "a", &both());
    place.write("p.json", preview.to_string());
    place
        .run(&format!("{REFACTOR} --ask"))
        .ok()
        .says("+ x")
        .says("`ignoreChanges` for `members`");
}
