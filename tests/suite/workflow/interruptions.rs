//! Signals, lost output and locks, against a scripted `pulumi`.

use serde_json::{Value, json};

use crate::common::scripted::{backend, with_editor};
use crate::common::terminal::{DOWN, ENTER, Terminal, UP};
use crate::common::{BINARY, Place, Ran, files_under, fixture, named, parse};

const APPLY: &str = "apply --stack dev -r match-location-case --yes";
const SIGNALS: [&str; 3] = ["INT", "TERM", "HUP"];

fn signalled_at(call: &str, signal: &str) -> Place {
    let place = backend(&fixture("drifted.json"));
    place.write(&format!("backend/signal.{call}"), signal);
    place
}

#[test]
fn any_signal_during_a_verification_rolls_back() {
    for signal in SIGNALS {
        let place = signalled_at("preview.2", signal);
        place
            .run(&format!("{APPLY} --verify"))
            .exits(130)
            .says("rolled back");
        assert_eq!(
            place.read("backend/dev.json"),
            fixture("drifted.json"),
            "{signal}"
        );
    }
}

#[test]
fn a_signal_while_the_editor_is_open_ends_with_its_own_code() {
    for (signal, editor_exit) in [("INT", 130), ("TERM", 0), ("HUP", 1)] {
        // The shell that starts the editor may stand between the two.
        let script = format!("kill -{signal} $(cat pid); sleep 0.2; exit {editor_exit}");
        let place = with_editor(Place::with("drifted.json"), &script);
        let mut shell = place.program("/bin/sh", "-c");
        shell.args(["echo $$ >pid; exec \"$0\" edit s.json ci-editor", BINARY]);
        Ran::of(shell, "")
            .exits(130)
            .says("nothing was written")
            .hides("the editor");
        assert_eq!(place.read("s.json"), fixture("drifted.json"));
    }
}

#[test]
fn undo_knows_an_import_that_was_never_read_back() {
    let place = signalled_at("import.1", "KILL");
    // A real import writes other bytes than it is given.
    place.write("backend/mangle", "s/^    //");
    place.run(APPLY).exits(-1);
    let edited = place.read("backend/dev.json");
    std::fs::remove_file(place.path("backend/mangle")).unwrap();

    place.write(
        "backend/dev.json",
        edited.replace("roles/editor", "roles/owner"),
    );
    place.run("undo --stack dev --yes").refuses("changed since");
    place.write("backend/dev.json", edited);
    place.run("undo --stack dev --yes").ok();
    assert_eq!(place.read("backend/dev.json"), fixture("drifted.json"));
}

#[test]
fn a_live_move_outlasts_a_signal_and_is_finished_after_a_kill() {
    const MOVE: &str = "move --stack dev --stack prod -t ci-editor --yes";
    for signal in ["INT", "TERM", "HUP", "KILL"] {
        let place = signalled_at("import.1", signal);
        place.write("backend/prod.json", r#"{"version": 3, "deployment": null}"#);
        if place.run(MOVE).code != 0 {
            assert_eq!(signal, "KILL");
            place.run(MOVE).ok().says("This one finishes it");
        }
        let has = |stack: &str| {
            named(&place.json(&format!("backend/{stack}.json")), "ci-editor").is_object()
        };
        assert!(has("prod") && !has("dev"), "{signal}");
    }
}

#[test]
fn a_rehearsals_folder_is_private_and_goes_after_a_signal() {
    let place = signalled_at("preview.1", "TERM");
    std::fs::create_dir(place.path("tmp")).unwrap();
    let tmp = place.path("tmp");
    let place = place.env("TMPDIR", tmp);
    place
        .run(&format!("{APPLY} --rehearse"))
        .exits(130)
        .says("cancelled");
    assert!(place.read("backend/scratch").starts_with("drwx------"));
    assert_eq!(std::fs::read_dir(place.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_draft_is_never_where_git_would_see_it() {
    for backups in ["", "--backup-dir elsewhere"] {
        // The file size limit lets the backup through, and ends the run while it drafts the larger result.
        let place = Place::with("drifted-show-secrets.json");
        place.write("large", "x".repeat(900_000));
        let line = format!(
            "ulimit -f 400; exec \"$0\" apply s.json -t assets -e 'set: {{path: $.inputs.x, \
             value: \"${{v}}\"}}' --set-file v=large {backups}"
        );
        let mut shell = place.program("/bin/sh", "-c");
        shell.args([&line, BINARY]);
        Ran::of(shell, "").exits(-1);
        let drafts: Vec<_> = files_under(&place.path(""))
            .into_iter()
            .filter(|file| file.extension().is_some_and(|it| it == "tmp"))
            .collect();
        assert!(!drafts.is_empty());
        for draft in drafts {
            assert_eq!(
                std::fs::read_to_string(draft.with_file_name(".gitignore")).unwrap(),
                "*\n",
                "{draft:?}"
            );
        }
        place
            .run(&format!("apply s.json -r match-location-case {backups}"))
            .ok();
        assert!(
            files_under(&place.path(""))
                .iter()
                .all(|file| !file.to_string_lossy().contains(".stackmend-"))
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_a_failure() {
    let place = Place::with("drifted.json");
    let into_full_disk = |line: &str| {
        let mut shell = place.program("/bin/sh", "-c");
        shell.args([&format!("\"$0\" {line} >/dev/full"), BINARY]);
        Ran::of(shell, "")
    };
    into_full_disk("apply s.json -r match-location-case --dry-run --format markdown")
        .refuses("could not be written");
    into_full_disk("list s.json --json").refuses("could not be written");
    into_full_disk("apply s.json -r match-location-case")
        .exits(3)
        .says("The edit itself was made");
}

#[test]
fn a_guided_repair_names_a_lock_early_and_keeps_its_answers() {
    let place = Place::with("drifted-show-secrets.json");
    place
        .run("apply s.json -r strip-fingerprint-inputs -r restore-certificate-outputs")
        .ok();
    let place = backend(&place.read("s.json")).unlocked();
    place.write(
        "backend/listing",
        json!([{"name": "dev", "updateInProgress": true}]).to_string(),
    );
    place.write("backend/url", "https://cloud.example.com/me");
    place.write("backend/dev.locked", "");
    let answered = || {
        Terminal::open(&place, "repair --stack dev")
            .at("holds this stack's lock", "")
            .at("`pulumi cancel`?", "n\r")
            .at("It runs your program.", "n\r")
            .at("1 resource?", &format!("{UP}{ENTER}"))
            .at("What next?", ENTER)
            .at("Prove the repair?", &format!("{DOWN}{DOWN}{ENTER}"))
            .at("(y/n)", "y\r")
    };
    let shown = answered().at("Try the write again?", "n\r").ends(2);
    assert!(shown.contains("stackmend apply --stack dev -r match-location-case"));

    let waiting = answered().at("Try the write again?", "");
    std::fs::remove_file(place.path("backend/dev.locked")).unwrap();
    assert!(waiting.at("", "y\r").ends(0).contains("Imported into"));
}

#[test]
fn only_what_the_edit_changed_counts_against_it() {
    let verify = |before: Value, after: Value| {
        let place = backend(&fixture("drifted.json"));
        place.write("backend/preview.1", before.to_string());
        place.write("backend/preview.2", after.to_string());
        place.run(&format!("{APPLY} --verify"))
    };
    let state = parse(&fixture("drifted.json"));
    let delete = |name: &str| json!({"op": "delete", "urn": named(&state, name)["urn"], "oldState": named(&state, name)});
    let failure = json!([{"severity": "error", "message": "it is protected"}]);
    let cut_short = json!({"steps": [delete("issuer-key")], "diagnostics": failure});

    verify(
        cut_short.clone(),
        json!({"steps": [delete("issuer-key"), delete("ci-editor")]}),
    )
    .ok()
    .says("0 new")
    .says("now succeeds");
    verify(cut_short.clone(), json!({"steps": [delete("assets")]})).refuses("1 new diff");
    verify(cut_short.clone(), cut_short)
        .ok()
        .says("still fails, as it did before");
    let void = json!({"diagnostics": failure});
    verify(void.clone(), void.clone())
        .refuses("with and without the edit")
        .hides("broke");
    verify(json!({"steps": []}), void).refuses("the edit broke the preview");
}
