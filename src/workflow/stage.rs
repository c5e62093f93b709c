//! Between a plan and its write: the check, the destination and the warnings.

use std::path::Path;

use super::context::Context;
use super::destination::Destination;
use super::edit_report::{EditReport, Progress};
use super::load::Loaded;
use super::warning::Warning;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::state::State;
use crate::state::compare::{Delta, compare};
use crate::state::read::input::Input;
use crate::store::{Review, TagChange};
use crate::workflow::once::recording::Recording;
use crate::workflow::source::StateSource;
use crate::workflow::warning::Loss;

/// An edit that passed every check which needs no write.
pub struct Staged {
    pub loaded: Loaded,
    pub plan: Plan,
    pub destination: Destination,
    /// The reviewed plan that it belongs to.
    pub review: Option<Review>,
    /// The records that go with the import.
    pub recording: Option<Recording>,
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
        review: None,
        recording: None,
    };
    if staged.is_import() && staged.plan.after.is_redacted() {
        return Err(Error::refused(
            "the result is a redacted copy, whose names and values are made up",
        )
        .hint("Nothing forces this. Run the same edit on the real state."));
    }
    staged.refuse_other_stack()?;
    report.warnings = staged.warnings();
    Ok(staged)
}

impl Staged {
    /// The source's name; for a live stack with its project, since two projects may each have a `dev`.
    pub fn name(&self) -> String {
        match (&self.loaded.source, self.plan.after.stack_and_project()) {
            (StateSource::Stack(_), Some((stack, project))) => format!("stack {project}/{stack}"),
            (source, _) => source.name(),
        }
    }

    pub fn is_import(&self) -> bool {
        matches!(self.destination, Destination::Stack(..))
    }

    pub fn tag_changes(&self) -> &[TagChange] {
        self.recording
            .as_ref()
            .map_or(&[], |recording| &recording.changes)
    }

    /// A live stack's name is the backend's to change. With other URNs alone, Pulumi would no longer find or accept it.
    fn refuse_other_stack(&self) -> Result<()> {
        let Destination::Stack(live, _) = &self.destination else {
            return Ok(());
        };
        let before = self.loaded.state.stack_and_project();
        let Some((stack, project)) = self
            .plan
            .after
            .stack_and_project()
            .filter(|after| Some(*after) != before)
        else {
            return Ok(());
        };
        let identity = live.identity()?;
        if identity.stack() == stack && identity.project().is_none_or(|own| own == project) {
            return Ok(());
        }
        let organisation = identity
            .full_name
            .rsplit('/')
            .nth(2)
            .unwrap_or("organization");
        let rename = ShellCommand::new("pulumi")
            .args(["stack", "rename"])
            .arg(format!("{organisation}/{project}/{stack}"))
            .flag("--stack", &live.name);
        let message = format!(
            "the result is for `{project}/{stack}`, and the live stack is `{}`",
            identity.full_name
        );
        Err(Error::refused(message).hint(format!(
            "`{rename}` renames the stack together with its URNs. To copy it instead, write the \
             result to a file with -o."
        )))
    }

    fn warnings(&self) -> Vec<Warning> {
        let before = &self.loaded.state;
        let after = &self.plan.after;
        let mut warnings = Vec::from_iter(self.loaded.older_cli());
        if after.is_redacted() {
            warnings.push(Warning::RedactedResult);
        }
        if self.plan.hides_open_value {
            warnings.push(Warning::LeakedValueRemains);
        }
        if self.is_import() {
            warnings.extend(import_warning(before));
            if !self.plan.to_refresh.is_empty() {
                warnings.push(Warning::WillRefresh(self.plan.to_refresh.clone()));
            }
            return warnings;
        }
        let other_file = match &self.destination {
            Destination::File(file) if !file.in_place => Some(file),
            _ => None,
        };
        if after.has_plaintext_secrets() {
            if !before.has_plaintext_secrets() {
                warnings.push(Warning::NewPlaintextSecret);
            } else if let Some(file) = other_file {
                warnings.push(Warning::PlaintextOutput(file.given.clone()));
            }
        }
        if let Some(file) = other_file
            && let Some(replaced) = &file.replaced
        {
            warnings.extend(
                loss(replaced, after).map(|loss| Warning::ReplacesFile(file.given.clone(), loss)),
            );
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

/// What a file loses when `result` is written over it.
fn loss(replaced: &Input, result: &State) -> Option<Loss> {
    if replaced.bytes().is_empty() {
        return None;
    }
    let old =
        State::of_file(replaced).map(|old| old.with_passphrase_if(result.keys.passphrase.as_ref()));
    let Some(Ok(comparison)) = old.map(|old| compare(&old, result)) else {
        return Some(Loss::Everything);
    };
    let mut gone = Vec::new();
    let mut changed = Vec::new();
    for delta in comparison.deltas {
        match delta {
            Delta::Removed(old) => gone.push(old.urn.clone()),
            Delta::Changed { old, .. } => changed.push(old.urn.clone()),
            Delta::Added(_) => {}
        }
    }
    if gone.is_empty() && changed.is_empty() {
        return (!comparison.deployment.is_empty()).then_some(Loss::Settings);
    }
    Some(Loss::Resources { gone, changed })
}
