//! A release's archives, and the program in them as a plugin of the real CLI.

use crate::common::terminal::Terminal;
use crate::common::*;
use crate::rig::{CHECKPOINT, Rig, THREE, is_current_cli};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Packs the tests' own binary into `dist/`, and returns this machine's target.
pub fn pack(rig: &Rig) -> String {
    let system = if cfg!(target_os = "macos") {
        "apple-darwin"
    } else {
        "unknown-linux-gnu"
    };
    let target = format!("{}-{system}", std::env::consts::ARCH);
    rig.sh(&format!(
        "GZIP=-1 '{ROOT}/scripts/pack' '{BINARY}' {target} dist"
    ))
    .ok();
    target
}

#[test]
fn the_archive_installs_as_a_tool_plugin_that_asks_on_the_terminal() {
    let rig = Rig::drifted();
    let target = pack(&rig);
    let name = format!("stackmend-{target}-v{VERSION}");
    rig.sh(&format!("cd dist && shasum -a 256 -c SHA256SUMS && tar -xzf {name}.tar.gz && {name}/stackmend --version"))
        .ok()
        .says(VERSION);
    if !is_current_cli() {
        return println!(
            "The oldest CLI has no tool plugins; the run on the current one goes on from here."
        );
    }
    rig.sh(&format!("pulumi plugin install tool stackmend {VERSION} --file dist/pulumi-tool-stackmend-v{VERSION}-*.tar.gz"))
        .ok();
    let run = "pulumi plugin run stackmend --";
    rig.sh(&format!("{run} check --run-preview"))
        .ok()
        .says(&format!("{run} apply --stack dev"));
    rig.sh(&format!("{run} check --run-preview --gate"))
        .exits(1);
    rig.sh(&format!("{run} repair")).refuses("needs a terminal");

    let before = rig.read(CHECKPOINT);
    Terminal::of_script(&rig, &format!("{run} repair"))
        .at("(y/n)", "\x03")
        .ends(2);
    Terminal::of_script(&rig, &format!("{run} apply {THREE} </dev/null"))
        .at("(y/n)", "n\r")
        .ends(2);
    assert_eq!(rig.read(CHECKPOINT), before);
    Terminal::of_script(&rig, &format!("{run} apply {THREE}"))
        .at("(y/n)", "y\r")
        .ends(0);
    assert_eq!(rig.changes(""), 0);

    rig.write("s.json", fixture("drifted.json"));
    Terminal::of_script(&rig, &format!("{run} repair s.json"))
        .at("Ask the providers?", "n\r")
        .takes_the_last_of_four()
        .writes();
    rig.run("apply s.json -r strip-fingerprint-inputs --expect-no-changes")
        .ok();
}

#[test]
fn pulumi_reads_a_checkpoint_that_was_edited_in_place() {
    let rig = Rig::drifted();
    let before = rig.read(CHECKPOINT);
    rig.run(&format!("apply {CHECKPOINT} {THREE} --keep-checkpoint"))
        .ok();
    assert_eq!(rig.changes(""), 0);
    rig.run(&format!("undo {CHECKPOINT}")).ok();
    assert_eq!(rig.read(CHECKPOINT), before);
}
