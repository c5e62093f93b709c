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
    )?;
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

/// Refuses now what saving would refuse after the work. A recipe that a dry run saved may turn out to be the same.
pub fn refuse_taken(path: Option<&Path>) -> Result<()> {
    let is_generated = |path: &Path| {
        std::fs::read_to_string(path).is_ok_and(|text| text.starts_with("version: 1\nname: \""))
    };
    match path {
        Some(path) if path.exists() && !is_generated(path) => Err(crate::store::exists(path)),
        _ => Ok(()),
    }
}
