//! `stackmend mcp`: what its tools give, what a write needs, and what none may do.

use std::time::Duration;

use serde_json::{Value, json};

use crate::asking::answers::stack;
use crate::common::agent::{Agent, yes};
use crate::common::scripted::backend;
use crate::common::{Place, fixture, named};

const CURE: &str = "apply s.json -t x -e 'set: {path: $.outputs.size, value: 7}'";

fn faulty() -> Place {
    stack(json!({"size": 8}), json!({}))
}

fn size(place: &Place) -> Value {
    named(&place.json("s.json"), "x")["outputs"]["size"].clone()
}

fn write(agent: &mut Agent, tried: &Value) -> Result<Value, String> {
    agent.call("write", json!({"plan": tried["plan"]}))
}

#[test]
fn only_the_two_tools_that_write_are_not_marked_as_reading() {
    let listed = Agent::start(&Place::empty(), "", None).request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    let writing = tools
        .iter()
        .filter(|it| it["annotations"]["readOnlyHint"] != true);
    assert_eq!(
        Vec::from_iter(writing.map(|it| &it["name"])),
        ["write", "undo"]
    );
    assert_eq!(tools.len(), 7);
    for tool in tools {
        assert_eq!(tool["inputSchema"]["type"], "object");
        assert!(
            tool["outputSchema"]["properties"]["findings"].is_object(),
            "{tool}"
        );
    }
}

#[test]
fn an_agent_looks_tries_writes_and_undoes_with_a_persons_yes() {
    let place = faulty();
    let before = place.read("s.json");
    let mut agent = Agent::start(&place, "", Some(yes()));
    let seen = agent
        .call("evidence", json!({"state": "s.json", "ask": true}))
        .unwrap();
    assert_eq!(
        seen,
        place.run("check s.json --ask --evidence --json").json()
    );
    assert!(agent.progress.iter().any(|it| it == "Asking the providers"));
    let shown = agent.call("show", json!({"state": "s.json", "name": "x", "ask": true}));
    assert!(shown.unwrap()["resources"][0]["evidence"].is_object());

    let tried = agent.try_edit(CURE).unwrap();
    assert_eq!((&tried["proof"], size(&place)), (&json!("cloud"), json!(8)));
    assert!(write(&mut agent, &tried).unwrap()["backup"].is_string());
    assert_eq!(size(&place), 7);
    assert!(
        agent.questions[0].contains("outputs.size") && agent.questions[0].contains("proof: cloud")
    );
    assert!(
        write(&mut agent, &tried)
            .unwrap_err()
            .contains("no plan with that hash")
    );

    let back = agent.call("undo", json!({"state": "s.json"})).unwrap();
    assert_eq!(size(&place), 7);
    agent.call("undo", json!({"plan": back["plan"]})).unwrap();
    assert!(
        agent.questions[1].contains("outputs.size"),
        "{:?}",
        agent.questions
    );
    assert_eq!(place.read("s.json"), before);
}

#[test]
fn nothing_but_a_ticked_yes_or_the_flag_is_consent() {
    let unticked = json!({"action": "accept", "content": {"write": false}});
    let declined = json!({"action": "decline", "content": {"write": true}});
    for answer in [
        unticked,
        declined,
        json!({"action": "accept"}),
        json!({"action": "cancel"}),
    ] {
        let place = faulty();
        let mut agent = Agent::start(&place, "", Some(answer));
        let tried = agent.try_edit(CURE).unwrap();
        assert!(
            write(&mut agent, &tried)
                .unwrap_err()
                .contains("did not agree")
        );
        assert_eq!(size(&place), 8);
    }
    for (flags, expected) in [("", 8), ("--allow-writes", 7)] {
        let place = faulty();
        let mut agent = Agent::start(&place, flags, None);
        let tried = agent.try_edit(CURE).unwrap();
        let refusal = write(&mut agent, &tried).err().unwrap_or_default();
        assert_eq!(size(&place), expected);
        assert_eq!(
            refusal.contains("stackmend apply --expect-plan"),
            flags.is_empty()
        );
    }
}

#[test]
fn a_write_needs_a_plan_that_passed_its_trial_here_on_this_state() {
    let place = faulty();
    let mut agent = Agent::start(&place, "--allow-writes", None);
    let elsewhere = place.run(&format!("{CURE} --dry-run --json")).json();
    assert!(write(&mut agent, &elsewhere).is_err());

    let harmful = agent.try_edit("apply s.json -t x -e 'set: {path: $.outputs.name, value: z}'");
    let harmful: Value = serde_json::from_str(&harmful.unwrap_err()).unwrap();
    assert!(harmful["plan"].is_string() && write(&mut agent, &harmful).is_err());

    let tried = agent.try_edit(CURE).unwrap();
    place.run("apply s.json -t y -e 'rename: z'").ok();
    assert!(
        write(&mut agent, &tried)
            .unwrap_err()
            .contains("not the plan that was reviewed")
    );
    assert_eq!(size(&place), 8);
}

#[test]
fn no_tool_shows_a_secret_forces_or_leaves_the_project() {
    let place = Place::with("drifted.json");
    place.write("project/s.json", fixture("drifted.json"));
    place.write("project/Pulumi.yaml", "name: shop\nruntime: go\n");
    std::os::unix::fs::symlink(place.path(""), place.path("project/link")).unwrap();
    let mut agent = Agent::start(&place, "--cwd project --allow-writes", None);
    let outside = place.path("s.json").display().to_string();
    for (line, refusal) in [
        (
            "apply s.json -r untaint --show-secrets",
            "no tool takes --show-secrets",
        ),
        ("apply s.json -r untaint --force", "no tool takes --force"),
        ("apply s.json -yr untaint", "no tool takes --yes"),
        (
            "apply s.json -r untaint --backup-dir ..",
            "no tool takes --backup-dir",
        ),
        ("apply --recursive -r untaint", "no tool takes --recursive"),
        (
            "reread s.json --upgrade a@./program",
            "no tool takes --upgrade",
        ),
        (
            "refactor s.json --preview p.json --save-recipe r.yaml",
            "no tool takes --save-recipe",
        ),
        ("redact s.json -o -", "must start with one of"),
        ("apply ../s.json -r untaint", "outside the project"),
        ("apply link/s.json -r untaint", "outside the project"),
        ("apply none/../../s.json -r untaint", "outside the project"),
        ("apply s.json -r ../r.yaml", "outside the project"),
        (
            "apply s.json -r untaint -olink/new.json",
            "outside the project",
        ),
        ("apply s.json -r untaint -o -", "is no file"),
        (
            "apply s.json -r untaint --set-file a=../s.json",
            "outside the project",
        ),
        (
            &format!("restore s.json --from {outside}"),
            "outside the project",
        ),
        ("apply --stack dev -C .. -r untaint", "outside the project"),
        (
            "apply --stack acme/other/dev -r untaint",
            "not one stack of this project",
        ),
        (
            "apply --stack '*' -r untaint",
            "not one stack of this project",
        ),
    ] {
        let said = agent.try_edit(line).unwrap_err();
        assert!(said.contains(refusal), "{line}: {said}");
    }
    for (tool, arguments, refusal) in [
        (
            "evidence",
            json!({"state": "s.json", "log": outside}),
            "outside the project",
        ),
        (
            "gate",
            json!({"preview": "../s.json"}),
            "outside the project",
        ),
        ("log", json!({"state": "link"}), "outside the project"),
        ("undo", json!({"state": "../s.json"}), "outside the project"),
        (
            "show",
            json!({"state": "s.json", "name": "--show-secrets"}),
            "--show-secrets",
        ),
        (
            "show",
            json!({"state": "s.json", "name": "mesh", "show_secrets": true}),
            "unknown field",
        ),
    ] {
        let said = agent.call(tool, arguments).unwrap_err();
        assert!(said.contains(refusal), "{tool}: {said}");
    }
}

#[test]
fn a_pasted_error_is_the_log() {
    let place = faulty();
    let arguments = json!({"state": "s.json", "error": "error: the moon is in the way"});
    let seen = Agent::start(&place, "", None)
        .call("evidence", arguments)
        .unwrap();
    assert_eq!(
        seen["evidence"]["errors"][0]["text"],
        "the moon is in the way"
    );
}

#[test]
fn a_cancelled_call_ends_its_plugins_and_the_server_goes_on() {
    let place = stack(json!({"quirk": "hang"}), json!({}));
    let mut agent = Agent::start(&place, "", None);
    let call = json!({"name": "evidence", "arguments": {"state": "s.json", "ask": true}});
    let id = agent.begin("tools/call", call);
    let soon = |test: &dyn Fn() -> bool| {
        (0..600).any(|_| {
            test() || {
                std::thread::sleep(Duration::from_millis(50));
                false
            }
        })
    };
    let calls = || std::fs::read_to_string(place.path("calls.log")).unwrap_or_default();
    assert!(soon(&|| calls().contains("Diff")));
    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    let pids = place.read("pids");
    let is_running = |pid: &str| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/stat"));
        status.is_ok_and(|it| !it.contains(") Z "))
    };
    assert!(soon(&|| !pids.split_whitespace().any(is_running)));
    agent
        .call("show", json!({"state": "s.json", "name": "y"}))
        .unwrap();
}

#[test]
fn the_gate_and_a_rehearsal_run_on_the_live_stack() {
    let place = backend(&fixture("drifted.json")).unlocked();
    let mut agent = Agent::start(&place, "", None);
    assert_eq!(
        agent.call("gate", json!({"stack": "dev"})).unwrap()["gate"]["passed"],
        false
    );
    let args = ["apply", "--stack", "dev", "-r", "strip-fingerprint-inputs"];
    let tried = agent
        .call("try_edit", json!({"args": args, "rehearse": true}))
        .unwrap();
    assert!(tried["rehearsal"].is_object());
    assert_eq!(tried["trial"]["remarks"][0]["code"], "not-asked");
}
