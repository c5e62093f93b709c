//! `redact`: a copy with every fault of its state, and nothing of its owner's.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::redaction::redacts_cleanly;
use crate::common::stacks::{Dice, PREFIX, ROOT_URN, secret, simple, with_provider};
use crate::common::{Place, ROOT, files_under, named_mut};

#[test]
fn every_fixture_is_redacted_with_its_faults() {
    let mut texts = 0;
    for file in files_under(&Path::new(ROOT).join("fixtures")) {
        let bytes = std::fs::read(&file).unwrap();
        let is_state =
            serde_json::from_slice::<Value>(&bytes).is_ok_and(|it| it.get("deployment").is_some());
        if is_state {
            texts += redacts_cleanly(&Place::holding(bytes), file.to_str().unwrap());
        }
    }
    assert!(texts > 1000, "{texts}");
}

#[test]
fn a_word_of_the_owners_is_nowhere_in_the_copy_wherever_it_stood() {
    for seed in 0..5 {
        let word = format!("zq{:x}", Dice(seed).roll());
        let kind = "shop:index:Service";
        let component = json!({"urn": format!("{PREFIX}{kind}::{word}"), "type": kind, "parent": ROOT_URN, "outputs": {&word: 1}});
        let mut resource = simple(
            &word,
            json!({"tags": {&word: word}, "token": secret(&json!({&word: [word]})), "account": 111_122_223_333_u64}),
        );
        for field in ["initErrors", "aliases", "ignoreChanges", "dependencies"] {
            resource[field] = json!([format!("{word} failed")]);
        }
        resource["sourcePosition"] = json!(format!("project:///{word}.ts#1"));
        resource[&word] = json!(word);
        let state = with_provider([component, resource])
            .replace("dev", &word)
            .replace("::shop::", &format!("::{word}::"));
        let place = Place::holding(state);
        redacts_cleanly(&place, &word);
        let copy = place.read("copy.json").to_lowercase();
        assert!(
            !copy.contains(&word) && !copy.contains("111122223333"),
            "{copy}"
        );
    }
}

#[test]
fn a_broken_state_is_shared_in_one_command_and_its_cure_works_on_the_copy() {
    let place = Place::damaged(|state| {
        named_mut(state, "mesh")["dependencies"] = json!([format!("{PREFIX}a:b:C::gone")])
    });
    place.run("redact s.json -o copy.json").ok().says("Kept:");
    place.run("check copy.json").exits(1).says("redacted");
    place
        .run("apply copy.json -r fix-integrity")
        .ok()
        .says("Never import it")
        .hides("pulumi stack import");
    place.run("redact s.json -o again.json").ok();
    assert_ne!(
        place.json("again.json")["deployment"]["resources"][0]["urn"],
        place.json("copy.json")["deployment"]["resources"][0]["urn"]
    );
    place.run("redact s.json -o s.json").exits(2);
}

#[cfg(unix)]
#[test]
fn a_copy_is_never_written_to_a_stack() {
    let state = crate::common::fixture("healthy.json");
    let place = crate::common::scripted::backend(&state).unlocked();
    place.run("redact --stack dev -o copy.json").ok();
    for line in [
        "restore --stack dev --from copy.json",
        "move copy.json --stack dev --type 'gcp:storage:*'",
    ] {
        place
            .run(&format!("{line} --yes --force"))
            .refuses("redacted");
    }
    assert_eq!(place.read("backend/dev.json"), state);
}
