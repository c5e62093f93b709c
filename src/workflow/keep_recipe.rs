//! Saving an edit that was made by hand as a recipe.

use std::path::Path;

use crate::error::{Error, Result};
use crate::plan::derive::Derived;
use crate::state::State;
use crate::store::create_new;
use crate::words::at_most;
use crate::workflow::warning::Warning;

/// A resource has the same serial in `old` and in `new`. Returns what the recipe lacks.
pub fn keep_recipe(path: &Path, old: &State, new: &State) -> Result<Vec<Warning>> {
    if old.stack_and_project() != new.stack_and_project() {
        return Err(Error::refused(
            "the two states are of different stacks, so their difference is no edit",
        )
        .hint("Compare an export with an edited copy of it."));
    }
    let derived = Derived::of(
        old,
        new,
        &path.file_stem().unwrap_or_default().to_string_lossy(),
    )
    .map_err(|error| old.scrub(new.scrub(error)))?;
    create_new(path, &derived.text)?;
    let mut lacks = Vec::new();
    if !derived.left_out.is_empty() {
        lacks.push(format!(
            "The recipe does not {}.",
            at_most(10, derived.left_out).join("; nor ")
        ));
    }
    lacks.extend(derived.untested.map(|cause| {
        format!("The recipe has no test, since none could be made that passes: {cause}.")
    }));
    Ok(lacks.into_iter().map(Warning::RecipeFallsShort).collect())
}
