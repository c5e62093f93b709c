//! The write protocol, with a failure at each of its steps.

use std::fs;
use std::path::Path;

use super::backups::Original;
use super::file::Target;
use super::folder::FaultPoint;
use super::receipt::{Intent, Receipt};
use crate::error::Result;
use crate::state::read::input::Input;
use crate::store::disk::Content;
use crate::store::journal::Announcement;

const STEPS: [FaultPoint; 8] = [
    FaultPoint::Lock,
    FaultPoint::Backup,
    FaultPoint::Temporary,
    FaultPoint::Journal,
    FaultPoint::NameBackup,
    FaultPoint::Rename,
    FaultPoint::SyncFolder,
    FaultPoint::Confirm,
];

fn write(target: &Target, text: &str) -> Result<Receipt> {
    let old = target.contents()?.unwrap();
    target
        .prepare(
            Original::of_file(&old),
            Some(Original::of_file(&old)),
            Content::Pieces(&[text.as_bytes()]),
        )?
        .commit(&Intent::default())
}

fn start(folder: &Path) -> Target {
    fs::write(folder.join("s.json"), "old").unwrap();
    Target::new(&folder.join("s.json"), None).unwrap()
}

/// What a plain `undo` would restore.
fn undoable(target: &Target) -> Option<Vec<u8>> {
    let history = target
        .store
        .history(target.contents().unwrap().as_ref().map(Input::sha256))
        .unwrap();
    Some(
        target
            .store
            .read_backup(history.to_undo(None).ok()?.starting_point())
            .unwrap(),
    )
}

#[test]
fn a_failure_at_any_step_leaves_the_old_file_or_an_edit_that_undo_knows() {
    for step in STEPS {
        let folder = tempfile::tempdir().unwrap();
        let target = start(folder.path());
        let mut faulty = target.clone();
        faulty.store.fault = Some(step);
        let written = write(&faulty, "new").is_ok();
        assert_eq!(
            written,
            matches!(step, FaultPoint::SyncFolder | FaultPoint::Confirm),
            "{step:?}"
        );
        assert_eq!(
            fs::read_to_string(&target.path).unwrap(),
            if written { "new" } else { "old" },
            "{step:?}"
        );
        assert_eq!(
            undoable(&target),
            written.then(|| b"old".to_vec()),
            "{step:?}"
        );
        let on_record = target.store.history(None).unwrap().entries.len();
        let left = |folder: &Path, extension: &str| {
            let files = fs::read_dir(folder).into_iter().flatten().flatten();
            files
                .filter(|file| file.path().extension().is_some_and(|it| it == extension))
                .count()
        };
        assert_eq!(
            left(folder.path(), "tmp") + left(&target.store.folder, "tmp"),
            0,
            "{step:?}"
        );
        assert!(left(&target.store.folder, "json") <= on_record, "{step:?}");

        write(&target, "newer").unwrap();
        assert_eq!(
            undoable(&target).unwrap(),
            if written { b"new" } else { b"old" },
            "{step:?}"
        );
    }
}

#[test]
fn an_entry_whose_run_was_killed_before_the_rename_is_not_undone() {
    let folder = tempfile::tempdir().unwrap();
    let target = start(folder.path());
    write(&target, "new").unwrap();
    let now = target.contents().unwrap().unwrap();
    let original = Original::of_file(&now);
    let edit = Announcement {
        input: original,
        before: Some(original),
        after: "0".repeat(64),
        meaning: None,
        backups: Vec::new(),
    };
    target.store.announce(&Intent::default(), edit).unwrap();
    assert_eq!(undoable(&target).unwrap(), b"old");
}

#[test]
fn a_file_that_changed_between_plan_and_write_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let target = start(folder.path());
    let old = target.contents().unwrap().unwrap();
    let prepared = target
        .prepare(
            Original::of_file(&old),
            Some(Original::of_file(&old)),
            Content::Pieces(&[b"new"]),
        )
        .unwrap();
    fs::write(&target.path, "olden").unwrap();
    assert!(
        prepared
            .commit(&Intent::default())
            .unwrap_err()
            .message()
            .contains("changed after it was read")
    );
    assert_eq!(fs::read_to_string(&target.path).unwrap(), "olden");
    assert_eq!(undoable(&target), None);
}

#[test]
fn a_large_file_that_changed_after_its_backup_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let target = start(folder.path());
    let size = crate::state::read::input::LARGE;
    fs::write(&target.path, "a".repeat(size)).unwrap();
    let old = target.contents().unwrap().unwrap();
    let prepared = target
        .prepare(
            Original::of_file(&old),
            Some(Original::of_file(&old)),
            Content::Pieces(&[b"new"]),
        )
        .unwrap();
    fs::write(&target.path, "b".repeat(size)).unwrap();
    assert!(prepared.commit(&Intent::default()).is_err());
    assert_eq!(fs::read(&target.path).unwrap().last(), Some(&b'b'));
}

#[test]
fn a_second_writer_is_refused_whichever_backup_folder_it_uses() {
    let folder = tempfile::tempdir().unwrap();
    let target = start(folder.path());
    let old = target.contents().unwrap().unwrap();
    let first = target
        .prepare(
            Original::of_file(&old),
            Some(Original::of_file(&old)),
            Content::Pieces(&[b"first"]),
        )
        .unwrap();
    let elsewhere = Target::new(&target.path, Some(&folder.path().join("other"))).unwrap();
    for second in [Some(&target), cfg!(unix).then_some(&elsewhere)]
        .into_iter()
        .flatten()
    {
        assert!(
            write(second, "second")
                .unwrap_err()
                .message()
                .contains("another stackmend")
        );
    }
    first.commit(&Intent::default()).unwrap();
    assert_eq!(fs::read_to_string(&target.path).unwrap(), "first");
}
