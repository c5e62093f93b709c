//! A result in the checkpoint that its state came in.

use super::State;
use crate::error::{Error, Result};
use crate::json::Json;

/// The bytes of `after` as a file: an export; or, if `before` keeps its checkpoint, that checkpoint
/// with only its deployment exchanged.
pub fn file_pieces<'s>(before: &'s State, after: &'s State) -> Vec<&'s str> {
    let mut pieces = after.pieces();
    let deployment = after.skeleton.document.field("deployment");
    let (Some(latest), Some(deployment)) = (&before.latest, deployment.and_then(Json::source))
    else {
        return pieces;
    };
    if let Some(first) = pieces.first_mut() {
        *first = first.strip_prefix(deployment.before()).unwrap_or(first);
    }
    if let Some(last) = pieces.last_mut() {
        *last = last.strip_suffix(deployment.after()).unwrap_or(last);
    }
    pieces.insert(0, latest.before());
    pieces.push(latest.after());
    pieces
}

/// Refuses a result that says something outside its deployment, which the kept checkpoint would not say.
pub fn refuse_misfit(before: &State, after: &State) -> Result<()> {
    if !before.keeps_checkpoint() {
        return Ok(());
    }
    let declared = before.skeleton.document.list("features");
    let mut needed = after.skeleton.document.list("features").iter();
    // Version 4 is version 3 with features.
    let has_other_schema = before.version.min(3) != after.version.min(3);
    let message = if after.is_redacted() {
        "the result is a redacted copy, whose names and values are made up"
    } else if has_other_schema || needed.any(|feature| !declared.contains(feature)) {
        "the result has another schema version or other features than the checkpoint declares"
    } else {
        return Ok(());
    };
    Err(Error::refused(message).hint(
        "Take a copy of this stack that the same Pulumi wrote, or choose single resources with -t.",
    ))
}
