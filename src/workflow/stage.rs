//! Between a plan and its write: the check, the destination and the warnings.

use std::path::Path;

use super::context::Context;
use super::destination::Destination;
use super::edit_report::{EditReport, Progress};
use super::load::Loaded;
use super::warning::Warning;
use crate::error::Result;
use crate::plan::Plan;
use crate::state::State;

/// An edit that passed every check which needs no write.
pub struct Staged {
    pub loaded: Loaded,
    pub plan: Plan,
    pub destination: Destination,
}

#[derive(Clone, Copy, Default)]
pub struct StageOptions<'a> {
    /// Where to write in place of the source.
    pub output: Option<&'a Path>,
    /// Errors from before the edit may remain.
    pub force: bool,
}

/// Dry runs and real runs both come through here, so they refuse and warn alike.
pub fn stage(
    context: Context<'_>,
    loaded: Loaded,
    plan: Plan,
    options: StageOptions<'_>,
    report: &mut EditReport,
) -> Result<Staged> {
    plan.verdict.allow(options.force)?;
    report.progress = Progress::Allowed;
    let destination = Destination::new(context, &loaded, options.output)?;
    let staged = Staged {
        loaded,
        plan,
        destination,
    };
    report.warnings = staged.warnings();
    Ok(staged)
}

impl Staged {
    pub fn is_import(&self) -> bool {
        matches!(self.destination, Destination::Stack(..))
    }

    fn warnings(&self) -> Vec<Warning> {
        let before = &self.loaded.state;
        let mut warnings = Vec::new();
        if self.is_import() {
            warnings.extend(import_warning(before));
        } else if self.plan.after.has_plaintext_secrets() && !before.has_plaintext_secrets() {
            warnings.push(Warning::NewPlaintextSecret);
        }
        warnings
    }
}

/// What an import over `replaced` would end for good.
pub fn import_warning(replaced: &State) -> Option<Warning> {
    match replaced.pending.len() {
        0 => None,
        operations => Some(Warning::EndsPendingOperations(operations)),
    }
}
