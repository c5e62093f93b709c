//! Backups, history and undo, on a disk that may misbehave.

use std::fs;

use crate::common::*;

fn set(place: &Place, role: &str) -> Ran {
    place.run(&format!(
        "apply s.json -t ci-editor -e 'set: {{path: $.inputs.role, value: {role}}}'"
    ))
}

fn role(place: &Place) -> String {
    named(&place.json("s.json"), "ci-editor")["inputs"]["role"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn backup(place: &Place, entry: usize) -> std::path::PathBuf {
    place.path(
        place.run("history s.json --json").ok().json()["entries"][entry]["backup"]
            .as_str()
            .unwrap(),
    )
}

#[test]
fn undo_goes_back_step_by_step_to_the_original_bytes_and_can_be_redone() {
    let original = format!("\u{feff}{}", fixture("drifted.json"));
    let place = Place::holding(&original);
    place.run("undo s.json").refuses("nothing to undo");
    for value in ["a", "b", "c"] {
        drop(set(&place, value).ok());
    }
    place.run("undo s.json").ok();
    assert_eq!(role(&place), "b");
    place.run("undo s.json --to 1").ok();
    assert_eq!(place.read("s.json"), original);
    place.run("undo s.json").refuses("no edit is in effect");
    place.run("undo s.json --to 4").ok();
    assert_eq!(role(&place), "c");
    place
        .run("history s.json")
        .ok()
        .says("6 edits")
        .says("undo to before 4");
}

#[test]
fn undo_refuses_a_file_that_changed_since_and_keeps_it_when_forced() {
    let place = Place::with("drifted.json");
    set(&place, "a").ok();
    place.write("s.json", "edited by hand");
    place.run("undo s.json").refuses("changed since entry 1");
    place.run("undo s.json --force").ok();
    assert_eq!(place.read("s.json"), fixture("drifted.json"));
    assert_eq!(fs::read(backup(&place, 1)).unwrap(), b"edited by hand");
}

#[test]
fn a_file_that_the_output_replaces_is_backed_up_too() {
    let place = Place::with("drifted.json");
    place.write("out/old.json", "something else");
    place
        .run("apply s.json -r match-location-case -o out/old.json")
        .ok();
    place.run("undo out/old.json").ok();
    assert_eq!(place.read("out/old.json"), "something else");
    assert_eq!(place.read("out/.stackmend/.gitignore"), "*\n");
}

#[test]
fn any_backup_folder_is_found_again_and_ignored_by_git() {
    let place = Place::with("drifted.json");
    place.write("mixed/.gitignore", "*.log");
    for folder in [".stackmend", "mixed", "mixed"] {
        place
            .run(&format!(
                "apply s.json -r match-location-case --backup-dir {folder}"
            ))
            .ok();
        place
            .run(&format!("undo s.json --backup-dir {folder}"))
            .ok();
    }
    let ignored = place.read("mixed/.gitignore");
    assert!(
        ignored.starts_with("*.log\n/[0-9a-f]") && ignored.matches("journal").count() == 1,
        "{ignored}"
    );
}

#[test]
fn a_damaged_or_missing_backup_is_never_restored() {
    let place = Place::with("drifted.json");
    set(&place, "a").ok();
    let path = backup(&place, 0);
    fs::write(&path, "damaged").unwrap();
    place.run("undo s.json").refuses("is damaged");
    fs::remove_file(&path).unwrap();
    place.run("undo s.json").refuses("is missing");
    assert_eq!(role(&place), "a");

    // The next backup of the same bytes fixes a damaged one.
    fs::write(&path, "damaged").unwrap();
    place.write("s.json", fixture("drifted.json"));
    set(&place, "b").ok();
    place.run("undo s.json").ok();
    assert_eq!(place.read("s.json"), fixture("drifted.json"));
}

#[test]
fn a_torn_journal_line_spoils_no_other() {
    let place = Place::with("drifted.json");
    set(&place, "a").ok();
    place.write(
        ".stackmend/journal.jsonl",
        place.read(".stackmend/journal.jsonl") + r#"{"version":1,"subj"#,
    );
    set(&place, "b").ok();
    place
        .run("history s.json")
        .ok()
        .says("2 edits")
        .says("1 line of the journal could not be read");
    place.run("undo s.json --to 1").ok();
    assert_eq!(place.read("s.json"), fixture("drifted.json"));
}

#[test]
fn pruning_keeps_what_recent_edits_and_other_files_need() {
    let place = Place::with("drifted.json");
    place.write("t.json", fixture("drifted.json"));
    place.run("apply t.json -r match-location-case").ok();
    for value in ["a", "b", "c"] {
        drop(set(&place, value).ok());
    }
    place
        .run("history s.json --prune 1")
        .ok()
        .says("Deleted 1 backup");
    place.run("undo s.json").ok();
    place.run("undo t.json").ok();
    place
        .run("history t.json --prune 0")
        .ok()
        .says("Deleted 2 backups");
}

#[test]
fn the_frozen_samples_of_format_1_still_open() {
    let place = Place::empty();
    copy_folder(
        &std::path::Path::new(ROOT).join("fixtures/format-1"),
        &place.path(""),
    );
    fs::rename(place.path("store"), place.path(".stackmend")).unwrap();
    place
        .run("history s.json")
        .ok()
        .says("3 edits")
        .says("(undone)")
        .hides("could not be read");
    place.run("undo s.json").ok();
    assert_eq!(place.read("s.json"), fixture("drifted.json"));
    place
        .run("recipes test recipe.yaml")
        .ok()
        .says("1 case passed");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    use super::*;

    #[test]
    fn links_are_followed_and_modes_are_kept_or_private() {
        let place = Place::empty();
        place.write("real/state.json", fixture("drifted.json"));
        fs::set_permissions(
            place.path("real/state.json"),
            fs::Permissions::from_mode(0o640),
        )
        .unwrap();
        symlink("real/state.json", place.path("s.json")).unwrap();
        set(&place, "a").ok();
        place.run("apply s.json -o new.json").ok();
        assert!(place.path("s.json").is_symlink());
        let mode = |path: std::path::PathBuf| fs::metadata(path).unwrap().mode() & 0o777;
        assert_eq!(
            [
                mode(place.path("s.json")),
                mode(place.path("new.json")),
                mode(backup(&place, 0))
            ],
            [0o640, 0o600, 0o600]
        );
        place.run("undo real/state.json").ok();
        place
            .run("apply s.json -o real")
            .refuses("not a regular file");
    }

    #[test]
    fn a_read_only_folder_is_refused() {
        let place = Place::with("drifted.json");
        fs::copy(BINARY, place.path("stackmend")).unwrap();
        fs::set_permissions(place.path(""), fs::Permissions::from_mode(0o555)).unwrap();
        // Through a shell: another test's child may still hold the fresh copy open for a moment.
        let mut command = place.program(
            "/bin/sh",
            "-c 'for _ in 1 2 3; do ./stackmend --version && break; /bin/sleep 1; done; \
             ./stackmend apply s.json -r match-location-case'",
        );
        if fs::metadata(place.path("")).unwrap().uid() == 0 {
            command.uid(65534);
        }
        Ran::of(command, "").refuses("Permission denied");
        assert_eq!(place.read("s.json"), fixture("drifted.json"));
        fs::set_permissions(place.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[test]
    fn a_write_that_runs_out_of_room_leaves_the_old_file_and_no_litter() {
        let place = Place::with("drifted.json");
        let limited = place.program(
            "/bin/sh",
            &format!(r#"-c 'trap "" XFSZ; ulimit -f 8; exec "$0" apply s.json -r match-location-case' '{BINARY}'"#),
        );
        Ran::of(limited, "").refuses("Free some space");
        assert_eq!(place.read("s.json"), fixture("drifted.json"));
        assert!(
            files_under(&place.path(""))
                .iter()
                .all(|file| file.extension().is_none_or(|it| it != "tmp"))
        );
        set(&place, "a").ok();
    }

    #[test]
    fn a_closed_pipe_is_no_crash() {
        let place = Place::holding(stacks::services(300, 3));
        for line in [
            "list s.json --json",
            "apply s.json -r strip-fingerprint-inputs -o -",
        ] {
            let mut child = place
                .program(BINARY, line)
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            drop(child.stdout.take());
            assert_eq!(child.wait().unwrap().code(), Some(0), "{line}");
        }
    }

    #[test]
    fn of_writers_at_once_each_either_lands_or_is_refused() {
        let place = Place::holding(stacks::services(200, 3));
        let edit = |at: usize| {
            place
                .run(&format!(
                    "apply s.json -t res-1 -e 'set: {{path: $.inputs.k{at}, value: 1}}'"
                ))
                .code
        };
        let codes: Vec<i32> = std::thread::scope(|scope| {
            let writers: Vec<_> = (0..6).map(|at| scope.spawn(move || edit(at))).collect();
            writers
                .into_iter()
                .map(|writer| writer.join().unwrap())
                .collect()
        });
        let state = place.json("s.json");
        assert!(codes.contains(&0));
        for (at, code) in codes.into_iter().enumerate() {
            assert_eq!(
                code,
                if named(&state, "res-1")["inputs"]
                    .get(format!("k{at}"))
                    .is_some()
                {
                    0
                } else {
                    2
                }
            );
        }
    }

    #[test]
    fn a_large_state_is_backed_up_whole_or_leaves_no_draft() {
        let text = stacks::services(30, 2500);
        let place = Place::holding(&text);
        assert!(text.len() > 16 << 20);
        place.run("apply s.json -r cloudflare-v6").ok();
        assert!(
            files_under(&place.path(".stackmend"))
                .iter()
                .all(|file| fs::metadata(file).unwrap().len() < 100)
        );
        place.run("apply s.json -r strip-fingerprint-inputs").ok();
        assert!(fs::read(backup(&place, 0)).unwrap() == text.as_bytes());
    }
}
