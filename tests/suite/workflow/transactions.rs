//! Every command that writes has a dry run, a rehearsal, a verification and an undo.

use serde_json::{Value, json};

use crate::asking::plugin::with_plugin;
use crate::common::agent::{Agent, yes};
use crate::common::scripted::{backend, with_editor};
use crate::common::stacks::{self, deletes_and_creates, simple, with_provider};
use crate::common::terminal::{ENTER, Terminal, UP};
use crate::common::*;

const CLEAN: &str = r#"{"steps": []}"#;

fn resource(size: u32) -> Value {
    let mut resource = simple("a", json!({"name": "a", "size": size}));
    resource["taint"] = json!(true);
    resource
}

fn harm() -> String {
    deletes_and_creates(&[simple("bystander", json!({}))], &[])
}

/// So that `repair` asks for no passphrase.
fn keyless(export: String) -> String {
    let mut state = parse(&export);
    state["deployment"]
        .as_object_mut()
        .unwrap()
        .shift_remove("secrets_providers");
    format!("{state:#}")
}

/// A preview in which the provider has another version of a setting that leads nowhere else.
fn with_new_setting(place: &Place) -> String {
    let old = named(&place.json("backend/dev.json"), "default").clone();
    let mut new = old.clone();
    new["inputs"] = json!({"maxRetries": "3"});
    json!({"steps": [{"op": "update", "urn": old["urn"], "oldState": old, "newState": new}]})
        .to_string()
}

/// The stacks `dev` and `prod`, with all that one of [`line`]'s commands needs.
fn stacks(command: &str) -> Place {
    let place = with_editor(
        backend(&keyless(with_provider([resource(1)]))),
        r#"sed -i.old 's/"size": 1/"size": 2/' "$1""#,
    );
    place.write(
        "backend/prod.json",
        stacks::export([]).replace("dev", "prod"),
    );
    place.write("backend/preview", CLEAN);
    place.write("old.json", keyless(with_provider([resource(5)])));
    place.write(
        "p.json",
        deletes_and_creates(
            &[resource(1)],
            &[simple("b", resource(1)["inputs"].clone())],
        ),
    );
    place.write("clean.json", CLEAN);
    if command == "reread" {
        return with_plugin(place, "a", &json!({"a": {"name": "a", "size": 1}}));
    }
    if command == "adopt" {
        place.write(
            "p.json",
            deletes_and_creates(&[], &[simple("b", json!({"name": "b"}))]),
        );
        return with_plugin(place, "a", &json!({"a": {"name": "a"}, "b": {"name": "b"}}));
    }
    if command == "sync" {
        place.write("p.json", with_new_setting(&place));
        return with_plugin(place, "a", &json!({"a": {"name": "a", "size": 1}}));
    }
    if command == "unblock" {
        let mut protected = resource(1);
        protected["protect"] = json!(true);
        place.write("backend/dev.json", keyless(with_provider([protected])));
    }
    if command == "undo" {
        place.run(&format!("{} --yes", line("apply"))).ok();
    }
    place
}

fn line(command: &str) -> &'static str {
    match command {
        "apply" => "apply --stack dev -r untaint -t a",
        "repair" => "repair --stack dev --preview clean.json",
        "refactor" => "refactor --stack dev --preview p.json",
        "edit" => "edit --stack dev a",
        "restore" => "restore --stack dev --from old.json -t a",
        "move" => "move --stack dev --stack prod -t a",
        "reread" => "reread --stack dev",
        "adopt" => "adopt --stack dev --preview p.json",
        "sync" => "sync --stack dev --preview p.json",
        "unblock" => "unblock --stack dev --lift protected",
        "undo" => "undo --stack dev",
        other => panic!("`{other}` writes, and has no line here"),
    }
}

/// Runs the command to its exit `code`, and returns what it printed.
#[track_caller]
fn run(place: &Place, command: &str, flags: &str, code: i32) -> String {
    let line = format!("{} --yes {flags}", line(command));
    if command != "repair" {
        return place.run(&line).exits(code).all();
    }
    let terminal = Terminal::open(place, &line)
        .at("1 change to 1 resource?", &format!("{UP}{ENTER}"))
        .at("What next?", ENTER);
    // After a rehearsal that shows harm, the menu comes back.
    if code != 0 && flags == "--rehearse" {
        terminal.at("What next?", "\x03")
    } else {
        terminal
    }
    .ends(code)
}

fn contents(place: &Place) -> [String; 2] {
    ["dev", "prod"].map(|stack| place.read(&format!("backend/{stack}.json")))
}

fn writing_commands() -> Vec<String> {
    let writing = commands()
        .into_iter()
        .filter(|(_, help)| help.contains("      --dry-run"));
    let names: Vec<String> = writing.map(|(name, _)| name).collect();
    assert!(names.len() >= 7, "{names:?}");
    names
}

#[test]
fn a_dry_run_writes_nothing_and_still_rehearses() {
    for command in writing_commands() {
        let place = stacks(&command);
        let before = contents(&place);
        let said = run(&place, &command, "--dry-run --rehearse", 0);
        assert!(
            said.contains("Dry run:") && said.contains("Rehearsal:"),
            "{command}: {said}"
        );
        assert_eq!(contents(&place), before, "{command}");
    }
}

#[test]
fn a_rehearsal_that_shows_harm_stops_the_write() {
    for command in writing_commands() {
        let place = stacks(&command);
        let before = contents(&place);
        place.write("backend/preview.2", harm());
        let said = run(&place, &command, "--rehearse", 2);
        assert!(
            said.contains("in the rehearsal, the edit brought 1 new diff"),
            "{command}: {said}"
        );
        assert_eq!(contents(&place), before, "{command}");
    }
}

#[test]
fn a_verification_that_shows_harm_rolls_every_state_back() {
    for command in writing_commands() {
        // A move previews each of its two stacks before and after.
        for harmed in if command == "move" { 3..5 } else { 2..3 } {
            let place = stacks(&command);
            let before = contents(&place);
            place.write(&format!("backend/preview.{harmed}"), harm());
            let said = run(&place, &command, "--verify", 2);
            assert!(said.contains("rolled back"), "{command}: {said}");
            assert_eq!(contents(&place), before, "{command}");
        }
    }
}

#[test]
fn a_proven_write_stays_until_it_is_undone() {
    for command in writing_commands() {
        let place = stacks(&command);
        let before = contents(&place);
        let said = run(&place, &command, "--rehearse --verify", 0);
        assert!(
            said.contains("Rehearsal:") && said.contains("Verification:"),
            "{command}: {said}"
        );
        assert_ne!(contents(&place), before, "{command}");
        place
            .run(if command == "undo" {
                "undo --stack dev --to 2 --yes"
            } else {
                "undo --stack dev --yes"
            })
            .ok();
        if command == "move" {
            place.run("undo --stack prod --yes").ok();
        }
        assert_eq!(contents(&place), before, "{command}");
    }
}

#[test]
fn each_has_the_providers_judge_it() {
    for command in writing_commands().iter().filter(|it| *it != "repair") {
        let cloud = json!({"a": {"name": "a", "size": 1}, "b": {"name": "b"}});
        let place = with_plugin(stacks(command), "a", &cloud);
        let before = contents(&place);
        // The provider would not confirm this pair by itself.
        let pair = if command == "refactor" {
            "--map a=b"
        } else {
            ""
        };
        let line = format!("{} {pair} --ask --dry-run", line(command));
        let ran = place.run(&format!("{line} --json"));
        let first = parse(ran.out.lines().next().unwrap());
        assert!(
            first["proof"].is_string() && first["trial"]["answered"] == 1,
            "{command}: {}",
            ran.all()
        );
        place.run(&line).says("Trial:");
        assert_eq!(contents(&place), before, "{command}");
    }
}

#[test]
fn each_is_held_to_the_hash_of_its_dry_run() {
    for command in writing_commands().iter().filter(|it| *it != "repair") {
        let place = stacks(command);
        let before = contents(&place);
        let dry_run = place
            .run(&format!("{} --dry-run --json", line(command)))
            .ok();
        let hash = parse(dry_run.out.lines().next().unwrap())["plan"].take();
        assert!(
            run(&place, command, "--expect-plan 00", 2).contains("not the plan that was reviewed")
        );
        assert_eq!(contents(&place), before, "{command}");
        run(&place, command, &format!("--expect-plan {hash}"), 0);
        assert_ne!(contents(&place), before, "{command}");
    }
}

#[test]
fn an_agents_write_stays_until_it_is_undone() {
    for command in ["apply", "reread", "restore", "adopt", "refactor"] {
        let place = stacks(command);
        let before = contents(&place);
        let mut agent = Agent::start(&place, "", Some(yes()));
        let args = shlex::split(line(command)).unwrap();
        let tried = agent
            .call("try_edit", json!({"args": args, "skip_providers": true}))
            .unwrap();
        assert_eq!(contents(&place), before, "{command}");
        agent.call("write", json!({"plan": tried["plan"]})).unwrap();
        assert_ne!(contents(&place), before, "{command}");
        let back = agent.call("undo", json!({"stack": "dev"})).unwrap();
        agent.call("undo", json!({"plan": back["plan"]})).unwrap();
        assert_eq!(
            (contents(&place), agent.questions.len()),
            (before, 2),
            "{command}"
        );
    }
}

fn move_with_pending_operation() -> Place {
    let place = stacks("move");
    let mut state = place.json("backend/dev.json");
    state["deployment"]["pending_operations"] =
        json!([{"resource": simple("other", json!({})), "type": "updating"}]);
    place.write("backend/dev.json", format!("{state:#}"));
    place
}

#[test]
fn a_move_whose_source_has_a_pending_operation_is_tried_on_a_copy_first() {
    let place = move_with_pending_operation();
    let before = contents(&place);
    place.write("backend/preview.3", harm());
    assert!(run(&place, "move", "--verify", 2).contains("in the rehearsal"));
    assert_eq!(contents(&place), before);
}

#[test]
fn a_rollback_that_loses_a_pending_operation_still_takes_back_both_halves_of_a_move() {
    let place = move_with_pending_operation();
    let before = contents(&place);
    place.write("backend/no-rehearsal", "");
    place.write("backend/preview.4", harm());
    assert!(run(&place, "move", "--verify", 3).contains("rolled back in both stacks"));
    assert_eq!(contents(&place), before);
}

#[test]
fn a_rollback_that_fails_for_the_source_leaves_the_resources_in_the_destination() {
    let place = stacks("move");
    place.write("backend/preview.3", harm());
    place.write("backend/import.3", "");
    let said = run(&place, "move", "--verify", 3);
    assert!(
        said.contains("the rollback failed") && said.contains("stackmend undo --stack dev"),
        "{said}"
    );
    assert!(named(&place.json("backend/prod.json"), "a").is_object());
}
