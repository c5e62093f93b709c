//! `check --ask`, `reread` and the others that ask a provider, against the scripted one.

use serde_json::{Value, json};

use crate::asking::plugin::with_plugin;
use crate::common::stacks::{
    PREFIX, ROOT_URN, deletes_and_creates, export, secret, simple, with_provider,
};
use crate::common::terminal::{ENTER, Terminal};
use crate::common::{Place, named, resources};

pub fn resource(name: &str, outputs: Value) -> Value {
    let mut resource = simple(name, json!({"name": name, "size": 7}));
    resource["outputs"] = json!({"name": name, "size": 7, "arn": format!("arn:{name}")});
    resource["outputs"]
        .as_object_mut()
        .unwrap()
        .extend(outputs.as_object().unwrap().clone());
    resource
}

/// `x` with these stored outputs and this object in the cloud, beside a sound `y`.
pub fn stack(stored: Value, object: Value) -> Place {
    let healthy = |name: &str| resource(name, json!({}))["outputs"].take();
    let object = if object.is_object() {
        resource("x", object)["outputs"].take()
    } else {
        object
    };
    let place = Place::holding(with_provider([
        resource("x", stored),
        resource("y", json!({})),
    ]));
    with_plugin(place, "a", &json!({"x": object, "y": healthy("y")}))
}

fn outputs(place: &Place) -> Value {
    named(&place.json("s.json"), "x")["outputs"].clone()
}

fn codes(place: &Place, more: &str) -> Vec<String> {
    let mut codes = place
        .run(&format!("check s.json --ask --json {more}"))
        .findings("code");
    codes.retain(|code| code != "plaintext-secrets");
    codes
}

/// A code, the stored outputs, the cloud's object, and the proof of the cure.
pub fn answers() -> Vec<(&'static str, Value, Value, Option<&'static str>)> {
    vec![
        (
            "entry-rejected",
            json!({"size": "7"}),
            json!({}),
            Some("cloud"),
        ),
        (
            "entry-rejected",
            json!({"size": "seven"}),
            json!({}),
            Some("cloud"),
        ),
        (
            "entry-rejected",
            json!({"size": ["7"]}),
            json!("denied"),
            Some("provider"),
        ),
        (
            "entry-rejected",
            json!({"size": "seven"}),
            json!("denied"),
            None,
        ),
        (
            "differs-from-cloud",
            json!({"size": 8}),
            json!({}),
            Some("cloud"),
        ),
        (
            "differs-from-cloud",
            json!({"name": "X"}),
            json!({}),
            Some("cloud"),
        ),
        (
            "differs-from-cloud",
            json!({"arn": ["arn:x"]}),
            json!({}),
            Some("cloud"),
        ),
        ("real-change", json!({"size": 8}), json!({"size": 8}), None),
        ("cannot-tell", json!({"size": 8}), json!("denied"), None),
        (
            "cannot-tell",
            json!({}),
            json!(["the token was refused"]),
            None,
        ),
        ("cannot-tell", json!({}), json!({"name": "other"}), None),
        ("gone", json!({}), Value::Null, Some("planned")),
    ]
}

/// `x`, whose object has the member that another entry gives it.
pub fn with_member(stored: Value) -> Place {
    let place = stack(stored, json!({"members": ["readers"]}));
    let mut member = simple("member", json!({"role": "x", "member": "readers"}));
    member["outputs"] = member["inputs"].clone();
    let (mut state, mut cloud) = (place.json("s.json"), place.json("cloud.json"));
    cloud["member"] = member["outputs"].clone();
    resources(&mut state).push(member);
    place.write("s.json", state.to_string());
    place.write("cloud.json", cloud.to_string());
    place
}

pub const OTHER_CODES: [&str; 4] = [
    "entry-misfits",
    "still-there",
    "provider-unavailable",
    "undoes-another",
];

#[test]
fn each_other_code_has_its_scene() {
    let missed = stack(json!({}), json!({}));
    failed_on_x(&missed, "refreshing x: 404 not found");
    let found = [
        codes(&generator(json!({"size": 5})), ""),
        codes(&missed, "--log up.log"),
        codes(
            &Place::holding(with_provider([resource("x", json!({}))]))
                .env("PULUMI_HOME", "nowhere"),
            "",
        ),
        codes(&with_member(json!({"members": ["readers"]})), ""),
    ];
    assert_eq!(found.concat(), OTHER_CODES);
}

#[test]
fn each_answer_has_its_finding_and_each_offered_cure_ends_it() {
    for (code, stored, object, proof) in answers() {
        let place = stack(stored.clone(), object.clone());
        let report = place.run("check s.json --ask --json").ok().json();
        let case = format!("{stored} {object}: {report}");
        assert_eq!(codes(&place, ""), [code], "{case}");
        let cure = &report["findings"][0]["cures"][0];
        assert_eq!(cure["proof"].as_str(), proof, "{case}");
        let before = place.read("s.json");
        if cure["args"][0] == "reread" {
            crate::common::advice::run_cure(&place, cure, &report).ok();
            assert_eq!(
                outputs(&place),
                resource("x", json!({}))["outputs"],
                "{case}"
            );
            assert_eq!(
                place.run("check s.json --ask -t y --json").findings("code"),
                [""; 0]
            );
        } else {
            place.run("reread s.json");
            assert_eq!(place.read("s.json"), before, "{case}");
        }
    }
}

#[test]
fn a_sound_stack_has_no_finding_and_nothing_but_questions_reaches_the_plugin() {
    let place = stack(json!({}), json!({}));
    place.run("check s.json").ok();
    assert!(
        !place.path("calls.log").exists(),
        "a plugin was started unasked"
    );
    let ran = place
        .run("check s.json --ask")
        .ok()
        .says("no problems found")
        .says("answered for 2 resources, and read 2");
    assert!(ran.err.contains("pulumi-resource-a") && !ran.out.contains("Starting"));
    let before = place.read("s.json");
    place.run("reread s.json").ok();
    place.run("reread s.json -t x").ok();
    assert_eq!(place.read("s.json"), before);
    let known = ["Handshake", "Configure", "Diff", "Read", "{} {}"];
    assert!(
        place
            .read("calls.log")
            .lines()
            .all(|call| known.contains(&call)),
        "{}",
        place.read("calls.log")
    );
}

#[test]
fn an_object_is_gone_only_if_another_is_found() {
    let place = stack(json!({}), Value::Null);
    assert_eq!(codes(&place, "-t x"), ["gone"]);
    place
        .run("reread s.json -t x")
        .refuses("cannot be read anew");
    place.write("cloud.json", "{}");
    assert_eq!(codes(&place, ""), ["cannot-tell", "cannot-tell"]);
    place.write(
        "s.json",
        with_provider(["w", "x", "y", "z"].map(|name| resource(name, json!({})))),
    );
    place.write(
        "cloud.json",
        json!({"w": resource("w", json!({}))["outputs"]}).to_string(),
    );
    assert_eq!(codes(&place, ""), ["wrong-account"]);
    place
        .run("check s.json --ask")
        .hides("forget-gone-resource");
}

#[test]
fn drift_is_shown_and_a_result_that_would_be_replaced_is_refused() {
    let place = stack(json!({"size": "7"}), json!({"size": 9}));
    place
        .run("reread s.json -t x")
        .ok()
        .says("`up` would then update it, for `size`");
    assert_eq!(outputs(&place)["size"], 9);
    // The cloud may spell a name otherwise, and the provider then wants to replace it.
    let place = stack(json!({"size": "7"}), json!({"name": "X"}));
    place
        .run("reread s.json -t x")
        .refuses("would replace it, for `name`");
    assert_eq!(outputs(&place)["size"], "7");
}

#[test]
fn what_the_cloud_does_not_return_stays_and_so_does_every_secret() {
    let (given, made) = (
        secret(&json!("given-password")),
        secret(&json!("made-up-key")),
    );
    let mut x = resource(
        "x",
        json!({"size": "7", "guard": true, "password": given, "key": made, "token": secret(&json!("old-token"))}),
    );
    x["inputs"]["password"] = given.clone();
    x["inputs"]["token"] = secret(&json!("new-token"));
    x["inputs"]["lost"] = json!(true);
    x["protect"] = json!(true);
    let object = json!({"password": "", "key": "another-key", "token": "new-token", "url": "db://me:given-password@host"});
    let cloud = json!({"x": resource("x", object)["outputs"]});
    let place = with_plugin(Place::holding(with_provider([x.clone()])), "a", &cloud);
    for line in [
        "check s.json --ask",
        "check s.json --ask --json",
        "reread s.json --save-recipe r.yaml",
    ] {
        place
            .run(line)
            .ok()
            .hides("given-password")
            .hides("made-up-key")
            .hides("-token")
            .hides("another-key");
    }
    assert!(!place.read("r.yaml").contains("password"));
    let changes = json!({"size": 7, "lost": true, "token": x["inputs"]["token"], "url": secret(&json!("db://me:given-password@host"))});
    x["outputs"]
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    assert_eq!(*named(&place.json("s.json"), "x"), x);
}

#[test]
fn a_secret_in_a_providers_error_is_masked() {
    let place = stack(
        json!({"size": secret(&json!("not-a-number"))}),
        json!("denied to s3cr3t-k3y"),
    )
    .env("CLOUD_SECRET_KEY", "s3cr3t-k3y");
    place
        .run("check s.json --ask")
        .says("cannot use")
        .says("denied to")
        .hides("not-a-number")
        .hides("s3cr3t-k3y");
}

#[test]
fn a_wrong_id_is_put_right_only_by_what_the_entry_itself_records() {
    let place = stack(json!({}), json!({}));
    for wrong in ["nothing", "y"] {
        let mut x = resource("x", json!({}));
        x["id"] = json!(wrong);
        place.write("s.json", with_provider([x]));
        place.run("reread s.json").ok();
        assert_eq!(named(&place.json("s.json"), "x")["id"], "x");
    }
    // Another object has since taken the name.
    let mut x = resource("x", json!({"arn": "arn:older"}));
    x["id"] = json!("nothing");
    place.write("s.json", with_provider([x, resource("y", json!({}))]));
    assert_eq!(codes(&place, ""), ["gone"]);
}

pub fn generator(outputs: Value) -> Place {
    let provider = json!({"urn": format!("{PREFIX}pulumi:providers:random::default"), "custom": true, "id": "p", "type": "pulumi:providers:random"});
    let x = json!({
        "urn": format!("{PREFIX}random:b:C::x"), "custom": true, "id": "none", "type": "random:b:C", "inputs": {"size": 7},
        "outputs": outputs, "parent": ROOT_URN, "provider": format!("{}::p", provider["urn"].as_str().unwrap()),
    });
    with_plugin(
        Place::holding(export([provider, x])),
        "random",
        &json!({"none": {"size": 4, "result": "none"}}),
    )
}

#[test]
fn what_no_cloud_holds_is_never_read_and_gets_the_smallest_edit() {
    let made = secret(&json!("made-up-password"));
    for stored in [
        json!({"size": ["7"], "strict": "true", "result": [made]}),
        json!({"strict": true, "Result": made}),
        json!({"size": 5, "strict": true, "result": made}),
    ] {
        let place = generator(stored.clone());
        place.run("reread s.json").ok().says("proof: provider");
        assert_eq!(
            outputs(&place),
            json!({"size": 7, "strict": true, "result": made}),
            "{stored}"
        );
        assert!(!place.read("calls.log").contains("Read"));
    }
}

#[test]
fn an_output_does_not_follow_an_input_that_the_program_contradicts() {
    let place = generator(json!({"size": 5}));
    assert_eq!(codes(&place, ""), ["entry-misfits"]);
    place
        .run("reread s.json --dry-run")
        .says("If the input is what was edited");
    place.write("p.json", r#"{"steps": []}"#);
    assert_eq!(codes(&place, "--preview p.json"), [""; 0]);
}

#[test]
fn a_saved_conversion_cures_another_stack_and_leaves_a_sound_one_alone() {
    let mut x = resource("x", json!({"size": "7"}));
    x["outputs"]["Name"] = x["outputs"]
        .as_object_mut()
        .unwrap()
        .shift_remove("name")
        .unwrap();
    let place = stack(json!({}), json!({}));
    place.write("s.json", with_provider([x.clone()]));
    place.run("reread s.json --save-recipe r.yaml").ok();
    (x["outputs"]["size"], x["outputs"]["Name"]) = (json!("12"), json!("z"));
    place.write("s.json", with_provider([x]));
    place.run("apply s.json -r ./r.yaml").ok();
    assert_eq!(
        outputs(&place),
        json!({"name": "z", "size": 12, "arn": "arn:x"})
    );
    place
        .run("apply s.json -r ./r.yaml --expect-no-changes")
        .ok();
    let place = stack(json!({"size": 8}), json!({}));
    place
        .run("reread s.json --save-recipe r.yaml")
        .ok()
        .says("No recipe was saved");
    assert!(!place.path("r.yaml").exists());
}

/// The preview of an update of `size`, where the program has `declared`.
fn preview_size(place: &Place, declared: u32) {
    let old = named(&place.json("s.json"), "x").clone();
    let mut new = old.clone();
    new["inputs"]["size"] = json!(declared);
    place.write("p.json", json!({"steps": [{"op": "update", "urn": old["urn"], "oldState": old, "newState": new, "diffReasons": ["size"]}]}).to_string());
}

#[test]
fn a_diff_is_settled_as_the_states_or_the_clouds_or_the_programs() {
    for (stored, object, declared, code, cures) in [
        (8, 7, 7, "differs-from-cloud", 1),
        (8, 8, 7, "real-change", 0),
        (7, 7, 9, "real-change", 0),
    ] {
        let place = stack(json!({"size": stored}), json!({"size": object}));
        preview_size(&place, declared);
        let ran = place.run("check s.json --preview p.json --ask --json");
        assert_eq!(ran.findings("code"), [code], "{}", ran.out);
        assert_eq!(
            ran.json()["findings"][0]["cures"].as_array().unwrap().len(),
            cures
        );
        assert_eq!(ran.json()["asked"]["resources"], 1);
    }
}

pub fn failed_on_x(place: &Place, message: &str) {
    place.write(
        "up.log",
        format!("Diagnostics:\n  a:b:C (x):\n    error: {message}\n"),
    );
}

#[test]
fn an_unknown_error_leads_to_asking_and_asking_to_its_cure() {
    let place = stack(json!({"size": "seven"}), json!({}));
    failed_on_x(&place, "zork");
    let hint = place
        .run("check s.json --log up.log --json")
        .findings("hint")
        .remove(0);
    assert!(hint.contains("`stackmend check s.json --ask`."), "{hint}");
    assert_eq!(codes(&place, "--log up.log"), ["entry-rejected"]);
    place
        .run("check s.json --log up.log --ask")
        .says("zork")
        .says("stackmend reread s.json -t x");
    place.run("reread s.json").ok();
    place
        .run("check s.json --log up.log --ask")
        .says("reads no value that differs")
        .hides("To ask the providers");
}

#[test]
fn an_object_that_a_run_missed_is_forgotten_only_if_it_is_gone() {
    for (object, code) in [
        (json!({}), "still-there"),
        (Value::Null, "gone"),
        (json!("denied"), "cannot-tell"),
    ] {
        let place = stack(json!({}), object);
        failed_on_x(&place, "refreshing x: 404 not found");
        place
            .run("check s.json --log up.log")
            .says("forget-gone-resource");
        assert_eq!(codes(&place, "--log up.log"), [code]);
        assert_eq!(
            place
                .run("check s.json --log up.log --ask")
                .out
                .contains("forget-gone-resource"),
            code == "gone"
        );
    }
}

#[test]
fn a_recipes_cure_is_tried_on_the_provider() {
    for (step, object, proof) in [
        (
            "set: {path: $.outputs.size, value: 7}",
            json!("denied"),
            Some("provider"),
        ),
        (
            "set: {path: $.outputs.size, value: many}",
            json!("denied"),
            None,
        ),
        (
            "set: {path: $.outputs.size, value: 7}",
            json!({"size": 8}),
            None,
        ),
    ] {
        let place = stack(json!({"size": 8}), object);
        place.write("r.yaml", format!("version: 1\nname: guess\nsummary: A guess\nrules:\n  - match: {{name: x}}\n    steps:\n      - {step}\n"));
        let cure = |more: &str| {
            place
                .run(&format!("check s.json -r ./r.yaml --json {more}"))
                .json()["findings"][0]["cures"][0]
                .clone()
        };
        assert!(cure("").is_object());
        assert_eq!(cure("--ask")["proof"].as_str(), proof, "{step}");
    }
}

#[test]
fn a_pair_is_confirmed_by_the_provider_or_refused() {
    let place = stack(json!({}), json!({}));
    let x = resource("x", json!({}));
    place.write(
        "p.json",
        deletes_and_creates(
            std::slice::from_ref(&x),
            &[simple("z", x["inputs"].clone())],
        ),
    );
    let line = "refactor s.json --preview p.json --ask --dry-run";
    assert_eq!(
        place.run(&format!("{line} --json")).ok().json()["pairs"][0]["proof"],
        "provider"
    );
    place.write(
        "s.json",
        with_provider([resource("x", json!({"name": "other"}))]),
    );
    place.run(line).refuses("would replace it, for `name`");
    place
        .run(&format!("{line} --map x=z"))
        .ok()
        .says("would replace it");
}

#[test]
fn repair_offers_to_ask_and_starts_nothing_if_that_is_declined() {
    let place = stack(json!({"size": "7"}), json!({}));
    Terminal::open(&place, "repair s.json")
        .at("Ask the providers?", ENTER)
        .at("What next?", "\x03")
        .ends(2);
    assert!(!place.path("pids").exists());
    let shown = Terminal::open(&place, "repair s.json")
        .at("Ask the providers?", "y\r")
        .at("From the provider?", ENTER)
        .at("Write s.json?", "y\r")
        .ends(0);
    assert!(shown.contains("stackmend reread s.json -t x"), "{shown}");
    assert_eq!(outputs(&place)["size"], 7);
}

#[test]
fn a_trial_shows_a_cause_only_if_the_provider_objected_before_it() {
    for (stored, path, certainty) in [
        (json!({"size": "seven"}), "size", "shown"),
        (json!({"spare": 1}), "spare", "likely"),
    ] {
        let place = stack(stored, json!("denied"));
        failed_on_x(&place, "zork");
        place.write("r.yaml", format!("version: 1\nname: guess\nsuggest: false\nsymptom: {{error: [{{pattern: zork, sample: zork}}]}}\nrules: [{{steps: [set: {{path: $.outputs.{path}, value: 7}}]}}]\n"));
        let report = place
            .run("check s.json -r ./r.yaml --log up.log --ask --json")
            .json();
        let finding = &report["findings"][0];
        assert_eq!(
            [
                &finding["code"],
                &finding["cures"][0]["proof"],
                &finding["certainty"]
            ],
            ["known-error", "provider", certainty],
            "{report}"
        );
    }
}
