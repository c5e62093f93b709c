//! The main job: export, apply, import.

use crate::common::*;
use crate::rig::{Rig, THREE};

const BROKEN: &str = "BROKEN_HELM=1";

fn cures_and_comes_back(export: &str, prefix: &str) {
    let rig = Rig::drifted();
    assert_eq!(rig.changes(BROKEN), 6);
    let ran = rig
        .sh(&format!(
            "{export} | {prefix} stackmend apply - {THREE} -r drop-stale-resource-names --json | \
             pulumi stack import"
        ))
        .ok();
    rig.sh(&format!("{BROKEN} pulumi preview --expect-no-changes"))
        .ok();
    rig.sh(&format!(
        "{export} | {prefix} stackmend apply - {THREE} -r drop-stale-resource-names \
         --expect-no-changes"
    ))
    .ok();
    rig.sh(&format!(
        "pulumi stack import --file {}",
        parse(&ran.err)["backup"].as_str().unwrap()
    ))
    .ok();
    assert_eq!(rig.changes(BROKEN), 6);
}

#[test]
fn four_recipes_cure_six_changes_in_the_ciphertext_export() {
    cures_and_comes_back("pulumi stack export", "");
}

#[test]
fn four_recipes_cure_six_changes_in_the_plaintext_export_without_the_passphrase() {
    cures_and_comes_back(
        "pulumi stack export --show-secrets",
        "env -u PULUMI_CONFIG_PASSPHRASE",
    );
}

#[test]
fn upper_case_in_the_state_goes_with_upper_case_in_the_program() {
    let rig = Rig::healthy();
    rig.pipe("-r uppercase-locations");
    assert_eq!(
        (rig.changes(""), rig.changes(r#"SHOP='{"upper":true}'"#)),
        (2, 0)
    );
}

#[test]
fn the_backends_own_backup_is_converted_and_imported() {
    let rig = Rig::healthy();
    rig.sh(&format!(
        "stackmend apply {}.bak -o old.json && pulumi stack import --file old.json",
        crate::rig::CHECKPOINT
    ))
    .ok();
    assert_eq!(rig.changes(""), 4);
}
