//! Finding the older copy that `restore` takes from, and planning with it.

use std::path::Path;

use super::updates::updates_of;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::plan::restore::{OLD_PASSPHRASE, Resealing, restore_selected, restore_whole};
use crate::state::State;
use crate::state::select::Selection;
use crate::store::file::Target;
use crate::workflow::context::Context;
use crate::workflow::destination::Place;
use crate::workflow::load::{Loaded, passphrase_in, pulumi_passphrase};
use crate::workflow::source::StateSource;

pub struct RestoreRequest<'a> {
    /// A file, `-`, or the number of an update.
    pub from: &'a Path,
    pub selection: &'a Selection,
    pub output: Option<&'a Path>,
}

impl RestoreRequest<'_> {
    pub fn plan(&self, context: Context<'_>, loaded: &Loaded) -> Result<Plan> {
        let passphrase = passphrase_in(OLD_PASSPHRASE)?.or(pulumi_passphrase()?);
        let old = self
            .read_old(context, loaded)?
            .with_passphrase_if(passphrase.as_ref());
        refuse_foreign(&loaded.state, &old)?;
        let states = Resealing {
            now: &loaded.state,
            old: &old,
            piped: Place::of(&loaded.source, self.output) == Place::Stack,
        };
        let planned = context.with_spinner("Planning", || {
            if self.selection.is_empty() {
                restore_whole(states)
            } else {
                restore_selected(states, self.selection)
            }
        });
        planned.map_err(|error| old.scrub(loaded.state.scrub(error)))
    }

    fn read_old(&self, context: Context<'_>, loaded: &Loaded) -> Result<State> {
        if let Some(version) = self.from.to_str().and_then(|text| text.parse::<u64>().ok())
            && !self.from.exists()
        {
            let updates = updates_of(context, &loaded.source)?;
            let unknown = || {
                Error::input(format!("there is no update {version}"))
                    .hint("`stackmend log STATE` lists them.")
            };
            let update = updates
                .all
                .iter()
                .find(|update| update.version == version)
                .ok_or_else(unknown)?;
            return context.with_spinner("Reading the old state", || updates.state_after(update));
        }
        let source = StateSource::of_path(self.from);
        if source.is_stdin() && loaded.source.is_stdin() {
            return Err(Error::input("standard input can be read only once")
                .hint("Save one of the states to a file."));
        }
        if let Place::File(result) = Place::of(&loaded.source, self.output)
            && Target::new(&result, context.backup_dir)?.is_file(self.from)
        {
            return Err(Error::refused(format!(
                "the result would go to {}, which is the copy to restore from",
                result.display()
            ))
            .hint("Name another file."));
        }
        if self.from.is_dir() {
            return Err(
                Error::input(format!("{} is a folder", source.name())).hint(format!(
                    "Name one checkpoint in it; `{}` tells which.",
                    ShellCommand::stackmend("log").path(self.from)
                )),
            );
        }
        Ok(Loaded::load_with(context, &source, None, None)?.state)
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
