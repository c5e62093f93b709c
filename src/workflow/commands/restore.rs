//! Finding the older copy that `restore` takes from, and planning with it.

use std::path::Path;

use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::json::SecretError;
use crate::plan::Plan;
use crate::plan::restore::RestoreScope;
use crate::plan::restore::{OLD_PASSPHRASE, plan_restore};
use crate::prose::prose;
use crate::pulumi::backend::Backend;
use crate::pulumi::rehearsal::Rehearsal;
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::store::file::Target;
use crate::workflow::context::Context;
use crate::workflow::inspect::backend::past::{under_present_name, updates_of};
use crate::workflow::inspect::backend::recovery::IN_BACKEND;
use crate::workflow::inspect::load::{Loaded, passphrase_in};
use crate::workflow::inspect::source::StateSource;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::once::ledger::Ledger;

pub struct RestoreRequest<'a> {
    /// A file, `-`, or the number of an update.
    pub from: &'a Path,
    pub wanted: RestoreScope<'a>,
    pub output: Option<&'a Path>,
}

impl RestoreRequest<'_> {
    pub fn plan(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        report: &mut EditReport,
    ) -> Result<Plan> {
        let passphrase = passphrase_in(OLD_PASSPHRASE)?.or(loaded.state.keys.passphrase.clone());
        let old = self
            .read_old(context, loaded)?
            .with_passphrase_if(passphrase.as_ref());
        context.note_secrets(&old);
        let piped = Place::of(&loaded.source, self.output) == Place::Stack;
        self.refuse_part_of_lost(loaded)?;
        // The import would fail after the stack was made again, and leave it empty.
        if piped
            && loaded.source.loss().is_some_and(|it| it.damaged.is_none())
            && let Err(closed @ (SecretError::NoPassphrase | SecretError::WrongPassphrase)) =
                old.keys.unlock()
        {
            return Err(closed.into());
        }
        let old = match loaded
            .source
            .stack()
            .filter(|_| piped && is_under_earlier_key(&old, &loaded.state))
        {
            Some(stack) => context
                .with_spinner("Opening its secrets, into memory", || {
                    Rehearsal::revealed(stack, &old)
                })
                .inspect(|opened| context.note_secrets(opened))
                .unwrap_or(old),
            None => old,
        };
        let planned = context.with_spinner("Planning", || {
            plan_restore(&loaded.state, &old, piped, self.wanted)
        })?;
        if piped && !planned.changes.is_empty() {
            report.warnings.extend(stale_records(loaded, &old));
        }
        Ok(planned)
    }

    fn refuse_part_of_lost(&self, loaded: &Loaded) -> Result<()> {
        let RestoreScope {
            selection,
            only_lost,
            path,
        } = self.wanted;
        if loaded.source.loss().is_some() && (!selection.is_empty() || only_lost || path.is_some())
        {
            return Err(Error::refused(
                "the whole stack is lost, so a part of a copy would not bring it back",
            )
            .hint("Leave out the selection."));
        }
        Ok(())
    }

    fn read_old(&self, context: Context<'_>, loaded: &Loaded) -> Result<State> {
        if let Some(key) = self
            .from
            .to_str()
            .and_then(|it| it.strip_prefix(IN_BACKEND))
        {
            return context.with_spinner("Reading the old state", || in_backend(loaded, key));
        }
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
            let old =
                context.with_spinner("Reading the old state", || updates.state_after(update))?;
            return Ok(under_present_name(old, &loaded.state));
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
                Error::input(format!("{} is a folder", source.name())).hint(prose!(
                    "Name one checkpoint in it; {} tells which.",
                    ShellCommand::stackmend("log").path(self.from)
                )),
            );
        }
        Ok(Loaded::load_with(context, &source, None, None)?.state)
    }
}

/// A stack whose backend keeps no tags has no records.
fn stale_records(loaded: &Loaded, old: &State) -> Option<Warning> {
    let ledger = Ledger::read(loaded.source.stack()?, &loaded.state).ok()?;
    let time = old
        .skeleton
        .get("manifest")
        .map_or("", |manifest| manifest.text("time"));
    let removals: Vec<ShellCommand> = ledger
        .recorded_since(time)
        .iter()
        .map(|tag| ledger.tag_command(&["rm", tag]))
        .collect();
    (!removals.is_empty()).then_some(Warning::StaleRecords(removals))
}

fn in_backend(loaded: &Loaded, key: &str) -> Result<State> {
    let backend = loaded
        .source
        .stack()
        .map(|it| Backend::of(&it.identity()?, it.cwd.as_deref()));
    let Some(backend) = backend
        .transpose()?
        .flatten()
        .filter(|it| it.is_of_project(key))
    else {
        return Err(Error::input(format!("`{IN_BACKEND}` takes a key of this project under `.pulumi/`, for a live stack that is not on Pulumi Cloud"))
            .hint("Give a file, or the number of an update."));
    };
    State::from_bytes(backend.storage.read(key)?).map_err(|error| error.at(key))
}

/// Such a copy has its own wrapped key, with which Pulumi can open it.
fn is_under_earlier_key(old: &State, now: &State) -> bool {
    old.keys.opener() == Opener::Pulumi
        && old.closed_secrets() > 0
        && now.keys.provider.is_usable()
        && old.skeleton.get("secrets_providers") != now.skeleton.get("secrets_providers")
}
