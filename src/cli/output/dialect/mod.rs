//! The commands in a report, as this user must type them.
//!
//! Advice is written for `pulumi` and `stackmend`. Someone who uses SST has no `pulumi` that reaches
//! their state, and someone who installed us as Pulumi's plugin has no `stackmend`. Text and JSON
//! both spell each command here, so that no message has to remember either.

mod sst;

use std::sync::{Mutex, MutexGuard, PoisonError};

use self::sst::SstStage;
use crate::cli::terminal::is_pulumi_plugin;
use crate::command::ShellCommand;
use crate::workflow::context::Provenance;

const AS_PLUGIN: &str = "pulumi plugin run stackmend --";

/// All that this run has read.
fn provenances() -> MutexGuard<'static, Vec<Provenance>> {
    static READ: Mutex<Vec<Provenance>> = Mutex::new(Vec::new());
    READ.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn learn(provenance: Provenance) {
    provenances().push(provenance);
}

/// The stage that all of this run is about.
pub fn sst_stage() -> Option<SstStage> {
    SstStage::of(&provenances())
}

pub fn spelled(command: &ShellCommand) -> String {
    let program = if is_pulumi_plugin() {
        AS_PLUGIN
    } else {
        "stackmend"
    };
    let for_sst = sst_stage().and_then(|stage| stage.translate(command, program));
    for_sst.unwrap_or_else(|| command.line(program))
}
