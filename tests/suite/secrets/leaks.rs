//! No secret leaves the program, in any format or file; and plaintext on disk is announced.

use base64::Engine;
use serde_json::{Value, json};

use crate::asking::plugin::with_plugin;
use crate::common::agent::{Agent, yes};
use crate::common::scripted::with_editor;
use crate::common::stacks::{self, Dice, secret, simple, with_provider};
use crate::common::terminal::Terminal;
use crate::common::{Place, commands, files_under, fixture, parse};

const FORMATS: [&str; 3] = ["text", "json", "markdown"];

/// A state with `word` in a secret, and with copies of that secret in the open.
fn planted(dice: &mut Dice, word: &str) -> Vec<Value> {
    let value = format!(
        "{word}{}",
        ["", "\"quoted\\", " & <more>", "\nsecond line", "é✓"][dice.below(5)]
    );
    let escaped = json!({"password": value}).to_string();
    let mut holder = simple("holder", json!({"token": secret(&json!(value)), "size": 1}));
    holder["outputs"] =
        json!({"token": secret(&json!(value)), "url": format!("db://me:{value}@host")});
    holder["id"] = json!(value);
    let encoded = base64::prelude::BASE64_STANDARD.encode(&value);
    let mut copies = simple(
        "copies",
        json!({"json": escaped, "twice": json!(escaped).to_string(), "data": encoded, "keys": {&value: 1}}),
    );
    copies["initErrors"] = json!([format!("cannot log in with {value}")]);
    let mut twin = simple("twin", json!({}));
    twin["id"] = json!(value);
    vec![holder, copies, twin]
}

/// The files that the commands read beside the state: a log, a history, and the preview of a rename.
fn surround(place: &Place, all: &[Value]) {
    let secret = all[0]["id"].as_str().unwrap();
    place.write(
        "up.log",
        format!(
            "error: cannot log in with {}\n{}",
            &secret[..9],
            &secret[9..]
        ),
    );
    for (at, resources) in [&all[..1], all, &all[2..]].into_iter().enumerate() {
        let state = parse(&with_provider(resources.to_vec()));
        let checkpoint =
            json!({"version": 3, "checkpoint": {"stack": "dev", "latest": state["deployment"]}});
        place.write(
            &format!("history/dev-170000000{at}000000000.checkpoint.json"),
            checkpoint.to_string(),
        );
    }
    let mut renamed = all[1].clone();
    renamed["urn"] = simple("copies-2", json!({}))["urn"].clone();
    place.write(
        "moved.json",
        stacks::deletes_and_creates(&all[1..2], &[renamed]),
    );
}

#[test]
fn a_planted_secret_is_in_no_output_and_no_file_but_the_states() {
    for seed in 0..5 {
        let mut dice = Dice(seed);
        let word = format!("Zq{:x}", dice.roll());
        let all = planted(&mut dice, &word);
        let mut changed = all[1].clone();
        changed["inputs"]["json"] = json!("other");
        let update = json!({"op": "update", "urn": changed["urn"], "oldState": all[1], "newState": changed, "diffReasons": ["json"]});
        let failure = json!({"severity": "error", "message": format!("denied for {}", all[0]["id"].as_str().unwrap())});
        let lines = [
            "check s.json",
            "check s.json --log up.log",
            "edit s.json copies --yes",
            "edit s.json holder --dry-run",
            "refactor s.json --preview moved.json --save-recipe saved.yaml",
            "log history",
            "log history -t holder",
            "log history -t copies --path json",
            "recipes show saved.yaml",
            "check s.json --preview p.json",
            "check s.json --ask",
            "check s.json --destroy --log up.log",
            "sync s.json --preview p.json",
            "unblock s.json --renew --preview p.json --forget failed --log up.log",
            "check s.json --preview p.json --log up.log --ask --evidence",
            "check s.json --evidence -t holder -t copies -t twin",
            "show s.json holder --ask",
            "show s.json copies --ask --preview p.json",
            "apply s.json -t copies -e 'remove: $.inputs.keys.*' --ask",
            "apply s.json -t holder -e 'remove: $.outputs.url' --ask",
            "check s.json --upgrade a@1.0.0",
            "check s.json --preview p.json --gate",
            "check s.json --preview moved.json --gate",
            "reread s.json --dry-run",
            "reread s.json -t holder --dry-run",
            "adopt s.json --preview moved.json --dry-run",
            &format!(
                "adopt s.json --preview moved.json --map copies-2={}",
                all[0]["id"]
                    .as_str()
                    .map(|id| shlex::try_quote(id).unwrap())
                    .unwrap()
            ),
            "list s.json",
            "show s.json holder",
            "show s.json copies",
            "show s.json twin",
            "diff s.json bare.json",
            "diff bare.json s.json",
            "diff s.json other.json",
            &format!("list s.json --id {}", &word[1..]),
            "apply s.json -t holder -e 'delete: {}'",
            "apply s.json -t copies -e 'uppercase: $.inputs.json'",
            "apply s.json -t copies -e 'remove: $.inputs.*'",
            "apply s.json -t holder -e 'split: {path: $.outputs.url, on: q}'",
            "apply s.json -t copies -e 'remove: $.inputs.keys.*'",
            "apply s.json -t holder -e 'copy: {from: $.id, to: $.inputs.name}' -e 'lowercase: \
             $.inputs.name'",
            "apply s.json -t holder -e 'convert: {path: $.outputs.url, to: number}'",
            "apply s.json -t twin -e 'set: {path: $.id, value: x}'",
            "move s.json d.json -t holder",
            "find a s.json",
            "find --text-file word.json s.json",
            "restore s.json --from other.json",
            "restore bare.json --from s.json -t holder --dry-run",
            "apply s.json -r hide-leaked-secrets",
            "apply s.json other.json --type a:b:C -e 'remove: $.inputs.*' --dry-run",
            "redact s.json -o -",
            "history s.json",
            "undo s.json",
        ];
        // `repair` has no formats and needs a terminal; `mcp` has its own test, and the other two read no state.
        for (command, _) in commands()
            .iter()
            .filter(|(name, _)| !["repair", "mcp", "completions", "man"].contains(&name.as_str()))
        {
            assert!(
                lines
                    .iter()
                    .any(|line| line.starts_with(&format!("{command} "))),
                "`{command}` is not tried"
            );
        }
        let place = with_editor(
            Place::empty(),
            r#"sed -i.old 's/"size": 1/"size": 2/; s/"keys"/"locks"/' "$1""#,
        );
        let id = all[0]["id"].as_str().unwrap();
        let place = with_plugin(
            place,
            "a",
            &json!({id: {"size": 1, "token": id, "link": format!("to/{id}")}, "copies": format!("denied to {id}")}),
        );
        surround(&place, &all);
        place.write(
            "p.json",
            json!({"steps": [update], "diagnostics": [failure]}).to_string(),
        );
        place.write("bare.json", with_provider([]));
        place.write("word.json", &word);
        place.write(
            "other.json",
            with_provider([simple("holder", json!({})), simple("copies", json!({}))]),
        );
        let encoded = base64::prelude::BASE64_STANDARD.encode(&word[..12]);
        for (line, format) in lines
            .iter()
            .flat_map(|line| FORMATS.map(|format| (line, format)))
        {
            place.write("s.json", with_provider(all.clone()));
            place.write("d.json", stacks::export([]).replace("dev", "prod"));
            let output = place.run(&format!("{line} --format {format}")).all();
            assert!(
                !output.to_lowercase().contains(&word[2..].to_lowercase())
                    && !output.contains(&encoded),
                "{line}:\n{output}"
            );
            assert!(
                !output.contains("Usage:") && !output.contains("panicked"),
                "{line}:\n{output}"
            );
        }
        let shown = Terminal::open(
            &place,
            "repair s.json --preview p.json --log up.log --dry-run",
        )
        .at("?", "\x03")
        .ends(2);
        assert!(!shown.contains(&word), "{shown}");
        for file in files_under(&place.path("")).iter().filter(|file| {
            file.extension()
                .is_none_or(|it| it != "json" && it != "log")
        }) {
            assert!(
                !std::fs::read_to_string(file).unwrap().contains(&word),
                "{file:?}"
            );
        }
    }
}

#[test]
fn a_planted_secret_is_in_nothing_that_the_server_sends() {
    for seed in 0..5 {
        let mut dice = Dice(seed);
        let word = format!("Zq{:x}", dice.roll());
        let all = planted(&mut dice, &word);
        let id = all[0]["id"].as_str().unwrap();
        let cloud = json!({id: {"size": 2, "token": id, "link": format!("to/{id}")}, "copies": format!("denied to {id}")});
        let place = with_plugin(Place::holding(with_provider(all.clone())), "a", &cloud);
        surround(&place, &all);
        let mut agent = Agent::start(&place, "", Some(yes()));
        let edit = agent
            .try_edit("apply s.json -t copies -e 'remove: $.inputs.*'")
            .unwrap();
        let calls = [
            (
                "evidence",
                json!({"state": "s.json", "error": format!("error: denied to {id}"), "ask": true, "targets": ["holder", "copies"]}),
            ),
            (
                "show",
                json!({"state": "s.json", "name": "holder", "ask": true}),
            ),
            ("log", json!({"state": "history", "targets": ["copies"]})),
            ("gate", json!({"state": "s.json", "preview": "moved.json"})),
            ("write", json!({"plan": edit["plan"]})),
            ("undo", json!({"state": "s.json"})),
        ];
        let listed = agent.request("tools/list", json!({}));
        assert_eq!(
            listed["result"]["tools"].as_array().unwrap().len(),
            calls.len() + 1
        );
        for (tool, arguments) in calls {
            agent.call(tool, arguments).unwrap();
        }
        assert!(!agent.heard.contains(&word[2..]), "{}", agent.heard);
    }
}

#[test]
fn an_id_that_is_an_encrypted_secret_is_masked() {
    let place = Place::with("faults/secret-id.json").unlocked();
    let shown = place
        .run("show s.json pw --show-secrets --json")
        .ok()
        .json();
    let id = shown["resources"][0]["id"].as_str().unwrap();
    for line in [
        "list s.json --json",
        "show s.json pw --json",
        "show s.json k8s",
        "apply s.json -t pw -e 'delete: {dependents: true}' --dry-run --format markdown",
    ] {
        place.run(line).ok().hides(id);
    }
}

#[test]
fn a_move_that_puts_plaintext_into_a_file_says_so() {
    let place = Place::with("drifted-show-secrets.json");
    place.write("d.json", stacks::export([]).replace("dev", "prod"));
    for format in FORMATS {
        place
            .run(&format!(
                "move s.json d.json -t mesh --dry-run --format {format}"
            ))
            .ok()
            .says("new secret in plaintext");
    }
}

#[test]
fn marking_a_secret_says_what_happens_in_every_format() {
    for format in FORMATS {
        let place = Place::with("healthy.json");
        let ran = place
            .run(&format!(
                "apply s.json -t assets -e 'mark-secret: $.inputs.name' --format {format}"
            ))
            .ok();
        let ran = ran
            .says("new secret in plaintext")
            .says("Treat it as leaked")
            .says("backup holds secrets in plaintext");
        ran.says(if format == "json" {
            "\"marked_secret\":true"
        } else {
            "becomes a secret, with the same value"
        });
        assert_eq!(
            place.run("history s.json --json").json()["entries"][0]["plaintext"],
            true
        );
        place
            .run(&format!("undo s.json --format {format}"))
            .ok()
            .says("backup holds secrets in plaintext");
    }
}

#[test]
fn check_says_which_secrets_went_unchecked() {
    let place = Place::holding(fixture("healthy.json"));
    let closed = place.run("check s.json --json").json()["closed_secrets"]
        .as_u64()
        .unwrap();
    assert!(closed > 0);
    place
        .run("check s.json")
        .ok()
        .says(&format!("{closed} secrets not checked"));
    place
        .unlocked()
        .run("check s.json")
        .ok()
        .hides("not checked");
}
