//! The refresh that must follow the import of an adopted resource.

use super::prove::{refuse_another_object, refuse_vanished};
use super::rollback::Import;
use crate::error::{Error, ErrorKind, Result};
use crate::store::backups::Original;
use crate::workflow::context::Context;

pub(super) enum Refreshed {
    AsDeclared,
    /// The id is that of an object which the program did not mean.
    AnotherObject(Error),
}

/// Puts the refresh's result on record with the edit, so that `undo` takes both back.
pub(super) fn refresh(context: Context<'_>, import: &mut Import<'_>) -> Result<Refreshed> {
    let Some((stack, store)) = import.staged.live() else {
        return Ok(Refreshed::AsDeclared);
    };
    let plan = &import.staged.plan;
    let refreshed = context.with_spinner("Refreshing", || stack.refresh(&plan.to_refresh));
    import.now = stack.export()?;
    context.note_secrets(&import.now);
    store.conclude_with(import.entry, Original::of(&import.now));
    refreshed?;
    refuse_vanished(plan, &import.now)?;
    Ok(refuse_another_object(plan, &import.now)
        .map_or_else(Refreshed::AnotherObject, |()| Refreshed::AsDeclared))
}

pub(super) fn stays(error: Error, what: &str) -> Error {
    let hint = "Run no `up` before a preview is as you expect. The backup has the only record of the pending operations.";
    error
        .at(format!("the edit was imported, and {what}"))
        .with_kind(ErrorKind::Partial)
        .hint(hint)
}
