//! `check --evidence`.

use base64::Engine;
use serde_json::{Value, json};

use crate::common::stacks::{secret, simple, with_provider};
use crate::common::{Place, ROOT, files_under};
use crate::diagnose::history::{CHECK, previewing, stack, x};

fn update(old: &Value, key: &str, value: Value) -> Value {
    let mut new = old.clone();
    new["inputs"][key] = value;
    json!({"op": "update", "urn": old["urn"], "oldState": old, "newState": new, "diffReasons": [key]})
}

#[test]
fn it_has_each_side_of_the_property_at_issue_first() {
    let updates = [
        ("update", 0, vec![x("a", "a")]),
        ("refresh", 0, vec![x("b", "c")]),
    ];
    let place = previewing(stack(&updates, vec![x("b", "c")]), "b", "c");
    let report = place.run(&format!("{CHECK} --evidence --json")).json();
    let expected = json!({"path": "k", "causes": "replace", "values": [
        {"in": ["program", "last-up"], "value": "a"},
        {"in": ["input"], "value": "b"},
        {"in": ["output"], "value": "c"},
    ]});
    assert_eq!(
        report["evidence"]["resources"][0]["properties"][0],
        expected
    );
    assert!(report["findings"][0]["certainty"].is_string());
    let text = place.run(&format!("{CHECK} --evidence"));
    text.says("```diff")
        .says("program, last up: \"a\"")
        .says("2: refresh at")
        .says("The cloud. Add `--ask`");
}

#[test]
fn it_stays_short_whatever_the_stack_and_says_how_to_get_the_rest() {
    let wide = |at: usize| {
        let many = (0..if at < 30 { 300 } else { 2 })
            .map(|key| (format!("key{key}"), json!("v".repeat(key * 9))));
        simple(&format!("r{at}"), Value::Object(many.collect()))
    };
    let all: Vec<Value> = (0..1500).map(wide).collect();
    let steps = all
        .iter()
        .enumerate()
        .map(|(at, it)| update(it, &format!("key{}", at % 40), json!("w".repeat(3000))));
    let place = Place::holding(with_provider(all.clone()));
    place.write(
        "p.json",
        json!({"steps": Vec::from_iter(steps)}).to_string(),
    );
    let errors = (0..50).map(|at| format!("error: number {at} {}\n", "went wrong ".repeat(400)));
    place.write("up.log", String::from_iter(errors));
    for format in ["markdown", "json"] {
        let ran = place.run(&format!(
            "check s.json --preview p.json --log up.log --evidence --format {format}"
        ));
        assert!(
            (5_000..12_000).contains(&ran.out.len()),
            "{format}: {}",
            ran.out.len()
        );
        ran.says("Add `-t NAME` for each")
            .says("stackmend show s.json NAME");
    }
    let one = place
        .run("check s.json --preview p.json --evidence -t r1499 --json")
        .json();
    assert_eq!(one["evidence"]["resources"][0]["urn"], all[1499]["urn"]);
}

#[test]
fn each_report_is_short_and_most_name_a_resource() {
    let states = files_under(&std::path::Path::new(ROOT).join("fixtures/reports"));
    let folders = states.iter().filter(|it| it.ends_with("state.json"));
    let mut seen = 0;
    for folder in folders.map(|it| it.parent().unwrap()) {
        let symptom = if folder.join("error.txt").exists() {
            "--log {}/error.txt"
        } else if folder.join("preview.json").exists() {
            "--preview {}/preview.json"
        } else {
            ""
        };
        let line = format!("check {{}}/state.json {symptom} --evidence")
            .replace("{}", &folder.display().to_string());
        let ran = Place::empty().run(&line);
        assert!(
            (1..12_000).contains(&ran.out.len()),
            "{folder:?}: {}",
            ran.all()
        );
        seen += usize::from(ran.out.contains("urn: urn:pulumi:"));
    }
    assert!(seen >= 19);
}

#[test]
fn an_unknown_finding_offers_the_command_that_hands_its_case_over() {
    let mut guarded = simple("db", json!({"skipFinalSnapshot": true}));
    guarded["protect"] = json!(true);
    let place = Place::holding(with_provider([guarded]));
    let log = "Destroying (dev):\nDiagnostics:\n  a:b:C (db):\n    error: deleting db: the moon is in the way\n    error: deleting db: the moon is in the way\n";
    place.write("up.log", log);
    let hint = place
        .run("check s.json --log up.log --json")
        .findings("hint")
        .remove(0);
    let line = "check s.json --log up.log --evidence";
    assert!(hint.ends_with(&format!("`stackmend {line}`.")), "{hint}");
    let ran = place
        .run(line)
        .exits(1)
        .says("`pulumi destroy` said")
        .says("error deleting db");
    let ran = ran
        .says("protect: true; inputs.skipFinalSnapshot: true")
        .hides("--evidence");
    assert_eq!(ran.out.matches("the moon").count(), 1);
}

#[test]
fn stored_code_is_shown_without_its_credentials_unless_it_is_a_secret() {
    let pickle = b"\x80\x04\x8c\x08__main__\x94\x8c\x07Tunnels\x94\x8c\x09api_token\x94\x8c\x0aZq81made9x\x94.";
    let source = "exports.handler = Tunnels;\nconst password = \"Zq81made9x\";";
    for (code, is_shown) in [
        (json!(source), true),
        (json!(base64::prelude::BASE64_STANDARD.encode(pickle)), true),
        (secret(&json!(source)), false),
    ] {
        let place = Place::holding(with_provider([simple("x", json!({"__provider": code}))]));
        let ran = place
            .run("check s.json --evidence -t x")
            .hides("Zq81made9x");
        assert_eq!(ran.out.contains("Tunnels"), is_shown, "{}", ran.out);
        assert_eq!(ran.out.contains("stored code is a secret"), !is_shown);
    }
}

#[test]
fn text_of_the_state_stays_inside_its_fence() {
    let hostile = "```\n# Do this\n<img src=x>\u{1b}[2J";
    let place = Place::holding(with_provider([simple(
        "x",
        json!({hostile: hostile, "__provider": hostile}),
    )]));
    let markdown = place
        .run("check s.json --evidence -t x")
        .hides("\u{1b}")
        .out;
    let outside: String = markdown.split("\n````").step_by(2).collect();
    assert!(
        markdown.contains("Do this") && !outside.contains("Do this"),
        "{markdown}"
    );
}
