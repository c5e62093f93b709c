//! The skill for coding agents: its front matter by the Agent Skills specification, and its commands.

use crate::common::advice::texts;
use crate::common::scripted::backend;
use crate::common::{ROOT, fixture};

fn skill() -> String {
    std::fs::read_to_string(format!("{ROOT}/skills/stackmend/SKILL.md")).unwrap()
}

#[test]
fn its_front_matter_keeps_the_specifications_limits() {
    let text = skill();
    let front = text.strip_prefix("---\n").unwrap().split("\n---\n").next();
    let fields = front
        .unwrap()
        .lines()
        .map(|line| line.split_once(": ").unwrap());
    let [
        ("name", "stackmend"),
        ("description", description),
        ("compatibility", needs),
    ] = fields.collect::<Vec<_>>()[..]
    else {
        panic!("other fields");
    };
    // A plain YAML value ends at either of these.
    assert!(
        [description, needs]
            .iter()
            .all(|it| !it.contains(": ") && !it.contains(" #"))
    );
    assert!(description.len() <= 1024 && needs.len() <= 500);
}

#[test]
fn its_loop_cures_a_stack_and_its_other_commands_run() {
    let place = backend(&fixture("drifted.json")).unlocked();
    let text = skill();
    let lines = text.lines().filter(|line| line.starts_with("stackmend "));
    let lines: Vec<&str> = lines.map(|line| &line["stackmend ".len()..]).collect();
    let [check, dry_run, write, check_again, undo, others @ ..] = &lines[..] else {
        panic!("{lines:?}");
    };
    let has_cure = |line: &str| {
        let report = place.run(line).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let mut cures = findings.flat_map(|it| it["cures"].as_array().cloned().unwrap_or_default());
        cures.any(|cure| {
            assert!(cure["needs"].is_array() && cure["side_effects"].is_array());
            assert!(text.contains(&format!("| `{}` |", cure["proof"].as_str().unwrap())));
            dry_run.starts_with(&(texts(&cure["args"]).join(" ") + " --ask"))
        })
    };
    assert!(has_cure(check));
    let planned = place.run(dry_run).ok().json();
    assert_eq!(place.read("backend/dev.json"), fixture("drifted.json"));
    let write = write.replace("PLAN", planned["plan"].as_str().unwrap());
    let written = place.run(&write).ok().json();
    assert!(planned["rehearsal"].is_object() && written["backup"].is_string());
    assert_eq!(written["changes"], planned["changes"]);
    assert!(!has_cure(check_again));
    assert_eq!(
        place.run(undo).ok().json()["changes"]
            .as_array()
            .unwrap()
            .len(),
        planned["changes"].as_array().unwrap().len()
    );
    assert_eq!(others.len(), 3);
    for line in others {
        let ran = place.run(line);
        // This stack has no plugins.
        if line.contains("--upgrade") {
            ran.says("is not installed");
        } else if line.contains("--destroy") {
            assert!(ran.json()["destroy"]["blockers"].is_array());
        } else {
            assert!(ran.json()["error"].is_null(), "{line}: {}", ran.all());
            ran.ok();
        }
    }
}
