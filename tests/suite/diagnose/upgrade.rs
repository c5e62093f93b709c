//! `check --upgrade`, against two versions of the scripted provider.

use serde_json::{Value, json};

use crate::asking::plugin::{with_next_version, with_plugin};
use crate::common::advice::texts;
use crate::common::scripted::backend;
use crate::common::stacks::{PREFIX, secret, simple, with_provider};
use crate::common::{Place, Ran, named, named_mut, parse};

const FORECAST: &str = "check s.json --upgrade a@2.0.0";

/// `more` are the outputs that no input gave.
pub fn typed(kind: &str, name: &str, inputs: Value, more: Value) -> Value {
    let mut resource = simple(name, inputs.clone());
    resource["urn"] = json!(format!("{PREFIX}a:b:{kind}::{name}"));
    (resource["type"], resource["outputs"]) = (json!(format!("a:b:{kind}")), inputs);
    for (key, value) in more.as_object().unwrap() {
        resource["outputs"][key] = value.clone();
    }
    resource
}

/// The resources under a provider of version 1.0.0 with these settings.
pub fn state(resources: Vec<Value>, mut settings: Value) -> Value {
    let mut state = parse(&with_provider(resources));
    settings["version"] = json!("1.0.0");
    named_mut(&mut state, "default")["inputs"] = settings;
    state
}

/// Both versions are installed, and the cloud has each resource of `state`.
pub fn with_both(place: Place, package: &str, state: &Value) -> Place {
    let resources = state["deployment"]["resources"].as_array().unwrap().iter();
    let cloud: Value = resources
        .filter_map(|it| Some((it["id"].as_str()?, it.get("outputs")?.clone())))
        .collect();
    with_next_version(with_plugin(place, package, &cloud), package)
}

fn stack(resources: Vec<Value>, settings: Value) -> Place {
    let state = state(resources, settings);
    with_both(Place::holding(state.to_string()), "a", &state)
}

fn ops(ran: &Ran, key: &str) -> Vec<String> {
    let report = ran.json();
    let resources = report["forecast"]["resources"].as_array().unwrap().iter();
    let op = |it: &Value| {
        let name = it["urn"].as_str().unwrap().rsplit("::").next().unwrap();
        format!("{} {name}", it[key].as_str().unwrap())
    };
    resources.map(op).collect()
}

fn run_first_cure(place: &Place, ran: &Ran) {
    let args = texts(&ran.json()["findings"][0]["cures"][0]["args"]);
    let line = shlex::try_join(args.iter().map(String::as_str)).unwrap();
    place.run(&line).ok();
}

/// A code, its resource, the operation before and after the steps, and what the report says.
pub fn causes() -> Vec<(&'static str, Value, [&'static str; 2], &'static str)> {
    let none = || json!({});
    let x = |kind, inputs, more| typed(kind, "x", inputs, more);
    vec![
        (
            "upgrade-drops-type",
            x("Gone", none(), none()),
            ["fail", "fail"],
            "take `x` out of the program",
        ),
        (
            "upgrade-renames-type",
            x("Old", none(), none()),
            ["fail", "same"],
            "use the type `a:b:New`",
        ),
        (
            "upgrade-cannot-read",
            x("C", none(), json!({"size": 7})),
            ["fail", "same"],
            "today's version cannot use the result",
        ),
        (
            "upgrade-rejects-input",
            x("C", json!({"legacy": 1}), none()),
            ["fail", "same"],
            "leave out `legacy`",
        ),
        (
            "upgrade-rejects-input",
            x("C", json!({"strict": "true"}), none()),
            ["fail", "update"],
            "set `strict` to `true`",
        ),
        (
            "upgrade-replaces",
            x("Named", none(), json!({"name": "own"})),
            ["replace", "same"],
            "set `name` to `\"own\"`",
        ),
        (
            "upgrade-changes-value",
            x("Tiered", none(), json!({"tier": "basic"})),
            ["update", "same"],
            "set `tier` to `\"basic\"`",
        ),
        (
            "upgrade-updates",
            x("Regional", none(), none()),
            ["update", "update"],
            "It would add `region`",
        ),
    ]
}

pub const OTHER_CODES: [&str; 1] = ["upgrade-rejects-setting"];

#[test]
fn each_cause_has_its_operation_and_a_cure_that_was_tried() {
    for (code, resource, [before, after], said) in causes() {
        let place = stack(
            vec![resource, typed("C", "y", json!({}), json!({}))],
            json!({}),
        );
        let state = place.read("s.json");
        let exit = i32::from(before != "update");
        let ran = place.run(&format!("{FORECAST} --json")).exits(exit);
        assert_eq!(ran.findings("code")[0], code);
        assert_eq!(ops(&ran, "op"), [format!("{before} x"), "same y".into()]);
        assert_eq!(ops(&ran, "op_after_steps")[0], format!("{after} x"));
        assert_eq!(ran.json()["forecast"]["ready"], exit == 0);
        place.run(FORECAST).says(said);
        assert_eq!(place.read("s.json"), state);
    }
}

#[test]
fn a_state_edit_makes_the_stack_ready_and_stands_after_the_change_of_the_program() {
    let sized = |name| typed("C", name, json!({}), json!({"size": 7}));
    let place = stack(vec![sized("x"), sized("y")], json!({}));
    let ran = place.run(&format!("{FORECAST} --json")).exits(1);
    assert_eq!(ran.findings("code"), ["upgrade-cannot-read"]);
    let steps = ran.json()["forecast"]["steps"].take();
    assert_eq!(steps[0]["text"], "Change the program to a@2.0.0.");
    assert_eq!(
        steps[1]["commands"],
        json!(["stackmend reread s.json -t x -t y --upgrade a@2.0.0"])
    );
    run_first_cure(&place, &ran);
    assert_eq!(named(&place.json("s.json"), "y")["outputs"]["size"], "7");
    place.run(FORECAST).ok().says("ready, with no change");

    // The way back has the same fault, the other way round.
    place.write("s.json", place.read("s.json").replace("1.0.0", "2.0.0"));
    let back = "check s.json --upgrade a@1.0.0";
    run_first_cure(&place, &place.run(&format!("{back} --json")).exits(1));
    place.run(back).ok();
}

#[test]
fn a_recipe_is_tried_too_and_comes_after_the_general_cure() {
    let place = stack(
        vec![typed("C", "x", json!({}), json!({"size": 7}))],
        json!({}),
    );
    for (name, step) in [
        ("fits", "convert: {path: $.outputs.size, to: string}"),
        ("idle", "set: {path: $.outputs.other, value: 1}"),
    ] {
        let rules = format!("[{{match: {{type: \"a:b:C\"}}, steps: [{step}]}}]");
        place.write(
            &format!("own/{name}.yaml"),
            format!("version: 1\nname: {name}\nrules: {rules}\n"),
        );
    }
    let report = place.run(&format!("{FORECAST} -r own --json")).json();
    let cures = report["findings"][0]["cures"].as_array().unwrap();
    let commands: Vec<String> = cures
        .iter()
        .map(|it| texts(&it["args"]).join(" "))
        .collect();
    assert!(
        commands.len() == 2 && commands[0].starts_with("reread") && commands[1].contains("fits"),
        "{commands:?}"
    );
}

#[test]
fn a_refused_setting_is_named_and_no_object_is_read_without_it() {
    let sized = typed("C", "x", json!({}), json!({"size": 7}));
    let place = stack(vec![sized], json!({"legacy": "role", "tenant": "one"}));
    let ran = place.run(&format!("{FORECAST} --json")).exits(1);
    assert_eq!(
        ran.findings("code"),
        ["upgrade-rejects-setting", "upgrade-cannot-read"]
    );
    ran.says("leave out `legacy`");
    assert!(!place.read("calls.log").contains("Read"));
}

#[test]
fn a_replacement_brings_others_with_it() {
    let none = || json!({});
    let source = typed("Named", "x", none(), json!({"name": "own"}));
    let user = |name: &str, inputs: Value| {
        let key = inputs.as_object().unwrap().keys().next().unwrap().clone();
        let mut user = typed("C", name, inputs, none());
        user["propertyDependencies"] = json!({key: [source["urn"]]});
        user
    };
    let mut strict = typed("Regional", "strict", none(), none());
    strict["replaceOnChanges"] = json!(["*"]);
    let users = [
        user("by-name", json!({"name": "own-2"})),
        user("by-id", json!({"of": "x"})),
        user("apart", json!({"of": "other"})),
    ];
    let place = stack(
        [std::slice::from_ref(&source), &users[..], &[strict]].concat(),
        none(),
    );
    let ran = place.run(&format!("{FORECAST} --json"));
    assert_eq!(
        ops(&ran, "op"),
        [
            "replace x",
            "replace by-name",
            "update by-id",
            "same apart",
            "replace strict"
        ]
    );
    ran.says("follows from the replacement of `x`");

    let place = stack(vec![typed("C", "y", none(), none())], json!({"zone": "a"}));
    assert_eq!(
        ops(&place.run(&format!("{FORECAST} --json")).exits(1), "op"),
        ["replace y"]
    );
}

#[test]
fn what_todays_version_does_too_is_not_blamed_on_the_upgrade() {
    let drifted = typed("C", "x", json!({"name": "a"}), json!({"name": "b"}));
    let place = stack(vec![drifted], json!({}));
    place
        .run(FORECAST)
        .exits(1)
        .says("the upgrade is not the cause")
        .hides("ignoreChanges");
}

#[test]
fn a_schema_is_fetched_only_when_needed_and_only_once() {
    let fetches = |place: &Place| place.read("calls.log").matches("GetSchema").count();
    let place = stack(
        vec![typed("Regional", "x", json!({}), json!({}))],
        json!({}),
    );
    place.run(FORECAST).ok();
    assert_eq!(fetches(&place), 0);

    let place = stack(vec![typed("Old", "x", json!({}), json!({}))], json!({}));
    place.run(FORECAST).exits(1);
    let kept = crate::common::files_under(&place.path("home/stackmend/schemas"));
    let ran = place.run(&format!("{FORECAST} --json")).exits(1);
    assert_eq!(fetches(&place), 1);
    std::fs::write(&kept[0], "{\"cut").unwrap();
    place.run(FORECAST).says("a:b:New");
    assert_eq!(fetches(&place), 2);
    run_first_cure(&place, &ran);
    place.run(FORECAST).ok();
}

#[test]
fn asking_finds_a_renamed_type_by_the_schema() {
    let place = stack(vec![typed("Old", "x", json!({}), json!({}))], json!({}));
    place.write("s.json", place.read("s.json").replace("1.0.0", "2.0.0"));
    let ran = place.run("check s.json --ask --json").ok();
    assert_eq!(ran.findings("code"), ["type-removed"]);
    assert_eq!(ran.json()["findings"][0]["cures"][0]["proof"], "provider");
    run_first_cure(&place, &ran);
    assert_eq!(named(&place.json("s.json"), "x")["type"], "a:b:New");
}

#[test]
fn a_value_to_pin_that_is_secret_is_not_shown() {
    let named = typed(
        "Named",
        "x",
        json!({}),
        json!({"name": secret(&json!("hunter2-name"))}),
    );
    let place = stack(vec![named], json!({}));
    for format in ["text", "json", "markdown"] {
        place
            .run(&format!("{FORECAST} --format {format}"))
            .exits(1)
            .says("its stored output")
            .hides("hunter2");
    }
}

#[test]
fn what_cannot_be_asked_is_never_ready() {
    let place = stack(vec![typed("C", "x", json!({}), json!({}))], json!({}));
    place
        .run("check s.json --upgrade a@3.0.0")
        .refuses("a 3.0.0, is not installed");
    place
        .run("check s.json --upgrade b@2.0.0")
        .refuses("the package `b`");
    place
        .run("reread s.json --upgrade b@2.0.0")
        .refuses("the package `b`");
    place
        .run("check s.json --upgrade a@./file")
        .refuses("only for a Terraform provider");
    place
        .run("check s.json --upgrade a@2")
        .exits(2)
        .says("the whole version");
    place.write(
        "home/plugins/resource-a-v2.0.0/pulumi-resource-a",
        "#!/bin/sh\nexit 1\n",
    );
    place
        .run(FORECAST)
        .exits(1)
        .says("provider-unavailable")
        .says("not ready");
}

#[test]
fn one_table_shows_which_stacks_are_ready() {
    let states = [
        (
            "ready",
            state(
                vec![typed("Regional", "x", json!({}), json!({}))],
                json!({}),
            ),
        ),
        (
            "stuck",
            state(vec![typed("Gone", "x", json!({}), json!({}))], json!({})),
        ),
        ("other", parse(&crate::common::stacks::export([]))),
    ];
    let place = with_both(backend(""), "a", &states[0].1);
    std::fs::remove_file(place.path("Pulumi.yaml")).unwrap();
    for (name, state) in &states {
        place.write(
            &format!("{name}/Pulumi.yaml"),
            format!("name: {name}\nruntime: go\n"),
        );
        place.write(&format!("{name}/backend/url"), "s3://one");
        place.write(&format!("{name}/backend/listing"), r#"[{"name": "dev"}]"#);
        place.write(
            &format!("{name}/backend/dev.json"),
            state.to_string().replace("shop", name),
        );
    }
    place
        .run("check --recursive --upgrade a@2.0.0")
        .exits(1)
        .says("stack dev in other  does not use it")
        .says("stack dev in ready  ready: 1 would be updated")
        .says("stack dev in stuck  not ready: 1 would fail");
}
