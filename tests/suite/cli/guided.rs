//! `repair`, driven through a pseudo-terminal.

use serde_json::{Value, json};

use crate::common::scripted::with_editor;
use crate::common::stacks::{simple, with_provider};
use crate::common::*;

use crate::common::terminal::{DOWN, ENTER, ESC, Terminal, UP};

/// The printed command and the saved recipe each give the guided result.
fn reproduce(place: &Place, shown: &str, extra: &str) {
    let command = shown
        .split("without questions:")
        .nth(1)
        .unwrap()
        .lines()
        .nth(1)
        .unwrap()
        .trim()
        .strip_prefix("stackmend ")
        .unwrap();
    for line in [
        command
            .replace("out.json", "again.json")
            .replace("=PATH", "=value"),
        format!("apply s.json -r saved.yaml -o again.json {extra}"),
    ] {
        place.run(&line).ok();
        assert_eq!(place.read("again.json"), place.read("out.json"), "{line}");
        std::fs::remove_file(place.path("again.json")).unwrap();
    }
}

#[test]
fn accepting_declining_and_choosing_resources_is_reproduced_exactly() {
    let place = Place::with("drifted-show-secrets.json");
    place.write("p.json", fixture("preview-broken-helm.json"));
    let shown = Terminal::open(
        &place,
        "repair s.json --preview p.json -o out.json --save-recipe saved.yaml",
    )
    .at("Which way?", ENTER)
    .at("2 changes to 1 resource?", &format!("{UP}{ENTER}"))
    .at("1 change to 1 resource?", ENTER)
    .at("strip-fingerprint-inputs:", "")
    .at("2 changes to 1 resource?", ENTER)
    .at("4 changes to 2 resources?", &format!("{DOWN}{ENTER}"))
    .at("Which of 2 resources?", &format!(" {ENTER}"))
    .at("2 changes to 1 resource?", &format!("{UP}{ENTER}"))
    .writes();
    let state = place.json("out.json");
    let has = |name: &str, key: &str| named(&state, name)["inputs"].get(key).is_some();
    assert_eq!(
        [
            has("gke-subnet", "fingerprint"),
            has("linkerd-crds", "resourceNames"),
            has("linkerd-control-plane", "resourceNames")
        ],
        [false, false, true]
    );
    assert_eq!(
        named(&state, "web-cert")["outputs"]["selfManaged"],
        Value::Null
    );
    assert!(
        shown.contains("pulumi stack import --file out.json")
            && shown.contains("stackmend undo out.json")
            && !shown.contains("hunter2")
    );
    reproduce(&place, &shown, "");
}

fn only_fingerprint() -> Place {
    let place = Place::with("drifted.json");
    place
        .run("apply s.json -r match-location-case -r restore-certificate-outputs")
        .ok();
    place
}

#[test]
fn a_wrong_passphrase_is_asked_again_and_none_is_shown() {
    let place = only_fingerprint();
    let shown = Terminal::open(&place, "repair s.json")
        .at("secrets are in the way", ENTER)
        .at("Passphrase (hidden)", "battery\r")
        .at("Wrong passphrase", &format!("{PASSPHRASE}\r"))
        .at("2 changes to 1 resource?", ENTER)
        .writes();
    assert!(!shown.contains("battery") && !shown.contains(PASSPHRASE));
    place
        .unlocked()
        .run("apply s.json -r strip-fingerprint-inputs --expect-no-changes")
        .ok();
}

#[test]
fn no_is_the_default_and_escape_and_ctrl_c_leave_everything_alone() {
    let place = only_fingerprint();
    let before = place.read("s.json");
    for key in ["\x03", "\x1b"] {
        Terminal::open(&place, "repair s.json")
            .at("secrets are in the way", key)
            .ends(2);
        Terminal::open(&place, "repair s.json")
            .at("secrets are in the way", ENTER)
            .at("Passphrase (hidden)", key)
            .ends(2);
    }
    let place = place.unlocked();
    for key in [ENTER, "\x03"] {
        let shown = Terminal::open(&place, "repair s.json")
            .at("1 resource?", ENTER)
            .at("What next?", ENTER)
            .at("(y/n)", key)
            .ends(2);
        assert!(shown.contains("nothing was written"));
    }
    assert_eq!(place.read("s.json"), before);
    place.run("repair s.json").refuses("stackmend apply s.json");
}

#[test]
fn a_property_is_found_by_search_and_a_secret_value_stays_out_of_the_recipe() {
    let place = Place::with("drifted-show-secrets.json");
    place.run(&format!("apply s.json {FOUR}")).ok();
    let shown = Terminal::open(&place, "repair s.json -o out.json --save-recipe saved.yaml")
        .at("What next?", ENTER)
        .at("Which resource?", "shop-dev\r")
        .at("Which property?", "dbPassword\r")
        .at("Remove it", &format!("{DOWN}{ENTER}"))
        .at("(hidden)", "swordfish\r")
        .at("1 change to 1 resource?", ENTER)
        .writes();
    assert_eq!(
        named(&place.json("out.json"), "shop-dev")["outputs"]["dbPassword"],
        stacks::secret(&json!("swordfish"))
    );
    assert!(!shown.contains("swordfish") && !place.read("saved.yaml").contains("swordfish"));
    place.write("value", "swordfish");
    reproduce(&place, &shown, "--set-file value-1=value");
}

#[test]
fn a_pending_create_and_conflicting_duplicates_are_decided_one_by_one() {
    let mut state = parse(&fixture("pending-create.json"));
    let mut copy = named(&state, "ci-editor").clone();
    copy["id"] = json!("second");
    resources(&mut state).push(copy);
    let place = Place::holding(format!("{state:#}")).unlocked();
    let shown = Terminal::open(&place, "repair s.json -o out.json --save-recipe saved.yaml")
        .at("It exists in the cloud", ENTER)
        .at("would take it.", "db/1\r")
        .at("resource?", ENTER)
        .at("Keep copy 2", &format!("{DOWN}{ENTER}"))
        .at("1 change to 1 resource?", &format!("{UP}{ENTER}"))
        .writes();
    let state = place.json("out.json");
    assert_eq!(
        [
            &named(&state, "orders-db")["id"],
            &named(&state, "ci-editor")["id"]
        ],
        ["db/1", "second"]
    );
    reproduce(&place, &shown, "");
}

#[test]
fn a_live_repair_asks_before_the_preview_and_offers_a_proof() {
    let place = crate::common::scripted::backend(&only_fingerprint().read("s.json")).unlocked();
    place.write("backend/preview.2", json!({"steps": []}).to_string());
    let shown = Terminal::open(&place, "repair --stack dev")
        .at("It runs your program.", "n\r")
        .at("1 resource?", ENTER)
        .at("What next?", ENTER)
        .at("Prove the repair?", &format!("{DOWN}{ENTER}"))
        .at("(y/n)", "y\r")
        .ends(0);
    assert!(
        shown.contains("4 cured")
            && shown.contains("stackmend apply --stack dev -r strip-fingerprint-inputs")
    );
}

#[test]
fn a_providers_new_setting_is_neither_echoed_nor_printed_nor_saved() {
    let place = Place::with("drifted-show-secrets.json");
    place.run(&format!("apply s.json {FOUR}")).ok();
    let shown = Terminal::open(&place, "repair s.json -o out.json --save-recipe saved.yaml")
        .at("What next?", &format!("{DOWN}{ENTER}"))
        .at("Which recipe?", "set-provider-config\r")
        .at("Which resource?", "cluster (pulumi\r")
        .at(
            "The setting's name, such as `kubeconfig`. `@",
            "kubeconfig\r",
        )
        .at("Its new text. `@", "swordfish\r")
        .at("2 changes to 1 resource?", ENTER)
        .writes();
    assert!(!shown.contains("swordfish") && !place.read("saved.yaml").contains("swordfish"));
    reproduce(
        &place,
        &shown.replace("=VALUE-1", "=swordfish"),
        "--set value-1=swordfish",
    );
}

/// Picks the menu's item that is `steps` below its first.
fn menu(steps: usize) -> String {
    DOWN.repeat(steps) + ENTER
}

#[test]
fn on_a_small_screen_escape_goes_back_and_loses_no_answer() {
    let place = only_fingerprint().unlocked();
    let shown = Terminal::of_size(&place, "repair s.json", 80, 24)
        .at("gke-subnet: Apply 2 changes", ENTER)
        .at("What next?", &menu(1))
        .at("Which resource?", "ci-editor\r")
        .at("Which property?", ESC)
        .at("Which resource?", ESC)
        .at("So far: 2 changes to 1 resource", &menu(4))
        .at("Which resource?", "ci-editor\r")
        .at("New name", "builder\r")
        .at("ci-editor: Apply 1 change", ENTER)
        .at("So far: 3 changes to 2 resources", ESC)
        .at("Leave 2 choices unwritten?", "n\r")
        .writes();
    assert!(
        shown.trim_end().lines().last().unwrap().contains("Done:"),
        "{shown}"
    );
    let state = place.json("s.json");
    assert!(
        named(&state, "builder").is_object()
            && named(&state, "gke-subnet")["inputs"]
                .get("fingerprint")
                .is_none()
    );
}

#[test]
fn leaving_with_answers_asks_and_prints_their_command() {
    let place = only_fingerprint().unlocked();
    let before = place.read("s.json");
    let shown = Terminal::of_size(&place, "repair s.json", 80, 24)
        .at("Apply 2 changes", ENTER)
        .at("What next?", ESC)
        .at("Leave 1 choice unwritten?", "y\r")
        .ends(2);
    assert!(
        shown.contains("stackmend apply s.json -r strip-fingerprint-inputs"),
        "{shown}"
    );
    assert_eq!(place.read("s.json"), before);
}

#[test]
fn escape_returns_to_a_skipped_question_and_from_the_last_one() {
    let place = Place::with("drifted-show-secrets.json");
    let shown = Terminal::open(&place, "repair s.json")
        .at("assets: Review, then apply", ENTER)
        .at("web-cert: Review, then apply", ESC)
        .at("assets: Review, then apply", &format!("{UP}{ENTER}"))
        .at("web-cert: Review, then apply", ESC)
        .at("What next?", &menu(1))
        .at("(y/n)", ESC)
        .at("What next?", &menu(1))
        .at("(y/n)", "y\r")
        .ends(0);
    let state = place.json("s.json");
    assert!(
        named(&state, "gke-subnet")["inputs"]["fingerprint"].is_string(),
        "{shown}"
    );
    assert_ne!(
        named(&state, "assets"),
        named(&parse(&fixture("drifted-show-secrets.json")), "assets")
    );
}

#[test]
fn apply_all_of_these_takes_the_rest_of_a_kind_without_asking() {
    let faults = [("db", "size"), ("queue", "depth"), ("cache", "port")];
    let place = Place::holding(with_provider(faults.map(|(name, key)| {
        let mut resource = simple(name, json!({}));
        resource["outputs"] = json!({key: "3"});
        resource
    })));
    let log = faults.map(|(name, key)| {
        format!("  a:b:C ({name}):\n    error: AttributeName(\"{key}\"): a number is required\n")
    });
    place.write("up.log", log.concat());
    Terminal::open(&place, "repair s.json --log up.log")
        .at("db: Which way?", ENTER)
        .at("Apply all of these: this and 2 more", &menu(1))
        .at("What next?", ENTER)
        .at("(y/n)", "y\r")
        .ends(0);
    let state = place.json("s.json");
    for (name, key) in faults {
        assert_eq!(named(&state, name)["outputs"][key], 3);
    }
}

#[test]
fn the_menu_reparents_deletes_and_opens_the_editor() {
    let place = Place::with("drifted-show-secrets.json");
    place.run(&format!("apply s.json {FOUR}")).ok();
    let place = with_editor(place, r#"sed -i.old 's|roles/editor|roles/viewer|' "$1""#);
    let shown = Terminal::open(&place, "repair s.json -o out.json --save-recipe saved.yaml")
        .at("What next?", &menu(4))
        .at("Which resource?", "web-cert\r")
        .at("Which parent?", "mesh (shop\r")
        .at("resource?", ENTER)
        .at("What next?", &menu(6))
        .at("Which resource?", "index (gcp\r")
        .at("1 resource?", &format!("{UP}{ENTER}"))
        .at("What next?", &menu(3))
        .at("Which resource?", "ci-editor\r")
        .at("2 changes to 1 resource?", ENTER)
        .writes();
    let state = place.json("out.json");
    assert_eq!(
        named(&state, "web-cert")["parent"],
        named(&state, "mesh")["urn"]
    );
    assert!(named(&state, "index").is_null());
    assert_eq!(named(&state, "ci-editor")["inputs"]["role"], "roles/viewer");
    reproduce(&place, &shown, "");
}

#[test]
fn the_questions_go_to_the_terminal_when_the_streams_are_pipes() {
    for streams in ["", "2>&1 | cat"] {
        let place = recorded("lab/stored-type");
        let script = format!("cat error.txt | \"$0\" repair s.json --log - {streams}");
        Terminal::of_script(&place, &script)
            .at("to 1 resource?", &format!("{UP}{ENTER}"))
            .writes();
        assert_ne!(place.read("s.json"), fixture("lab/stored-type/state.json"));
    }
}

#[test]
fn a_script_on_a_terminal_is_refused_and_not_kept_waiting() {
    let place = crate::common::scripted::backend(&fixture("drifted.json"));
    let shown = Terminal::open(
        &place,
        "apply --stack dev -r match-location-case </dev/null",
    )
    .ends(2);
    assert!(shown.contains("no terminal to ask on"), "{shown}");
}
