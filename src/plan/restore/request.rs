//! Which kind of restore is asked for, and whether the old copy can serve.

use super::resealing::Resealing;
use super::selected::{RestoreScope, restore_selected};
use super::whole::restore_whole;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::state::State;

/// With `piped`, the result goes straight to Pulumi.
pub fn plan_restore(
    now: &State,
    old: &State,
    piped: bool,
    wanted: RestoreScope<'_>,
) -> Result<Plan> {
    refuse_foreign(now, old)?;
    let states = Resealing { now, old, piped };
    if wanted.selection.is_empty() && !wanted.only_lost && wanted.path.is_none() {
        restore_whole(states)
    } else {
        restore_selected(states, wanted)
    }
}

fn refuse_foreign(now: &State, old: &State) -> Result<()> {
    if old.is_redacted() && !now.is_redacted() {
        return Err(Error::refused(
            "the old copy is redacted, so its names and values are made up",
        )
        .hint("Restore from a real export, backup or checkpoint."));
    }
    match (now.stack_and_project(), old.stack_and_project()) {
        (Some(own), Some(other)) if own != other => Err(Error::refused(format!(
            "the old copy is of `{}/{}`, and the state is of `{}/{}`",
            other.1, other.0, own.1, own.0
        ))
        .hint(
            "If the stack was renamed since, make a renamed copy first, with the recipe \
             `rename-stack` and -o. To take resources from another stack, use `stackmend move`.",
        )),
        _ => Ok(()),
    }
}
