//! What the return to a backup would change, its secrets too.

use super::report::UndoReport;
use crate::check::gate::verdict::breach;
use crate::error::Result;
use crate::json::differences;
use crate::plan::engine::change::Change;
use crate::pulumi::rehearsal::Rehearsal;
use crate::secrets::keyring::Opener;
use crate::secrets::mask::Mask;
use crate::state::State;
use crate::store::history::Entry;
use crate::workflow::commands::diff::StateDiff;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::warning::Warning;

pub fn backup_warnings(backup: &State, now: &State) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let provider = |state: &State| state.skeleton.get("secrets_providers").cloned();
    if provider(backup)
        .zip(provider(now))
        .is_some_and(|(then, now)| then != now)
    {
        warnings.push(Warning::OtherSecretsProvider);
    }
    if !backup.pending.is_empty() {
        warnings.push(Warning::BackupHasPendingOperations(backup.pending.len()));
    }
    warnings
}

/// `backup` with its secrets open, where only Pulumi can open them and does.
pub fn open_through_pulumi(context: Context<'_>, loaded: &Loaded, backup: &State) -> Option<State> {
    let is_closed = backup.keys.opener() == Opener::Pulumi && backup.closed_secrets() > 0;
    let stack = loaded.source.stack().filter(|_| is_closed)?;
    let open = || Rehearsal::revealed(stack, backup);
    context
        .with_spinner("Opening the backup's secrets, into memory", open)
        .ok()
}

/// Puts into the report what the return to `backup`, from before `entry`, changes.
pub fn compare_back(
    context: Context<'_>,
    now: &State,
    backup: &State,
    entry: &Entry,
    report: &mut UndoReport,
) -> Result<()> {
    context.note_secrets(backup);
    let diff = StateDiff::of(now, backup, &[], false)?;
    report.changes = diff.changes;
    if diff.not_comparable > 0 {
        report
            .changes
            .extend(closed_differences(now, backup, entry)?);
    }
    for change in &mut report.changes {
        "undo".clone_into(&mut change.recipe);
    }
    let breach = breach(now, &now.succeeded_by(backup.clone()));
    report
        .edit
        .warnings
        .extend(breach.map(|error| Warning::UndoBrings(error.message().to_owned())));
    Ok(())
}

/// The secrets that cannot be compared, in the resources that `entry` changed. Any of them may go back.
fn closed_differences(now: &State, backup: &State, entry: &Entry) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for urn in &entry.about.resources {
        let [present, old] = [now, backup].map(|state| {
            state
                .resources
                .iter()
                .find(|it| it.urn.as_str() == urn && !it.delete)
        });
        let Some((present, old)) = present.zip(old) else {
            continue;
        };
        let found = differences(&present.open(&now.keys)?, &old.open(&backup.keys)?);
        let closed = found.iter().filter(|it| it.is_uncertain());
        changes.extend(
            closed.map(|it| Change::masked(Some(present), it, &Mask::default(), |_| false)),
        );
    }
    Ok(changes)
}
