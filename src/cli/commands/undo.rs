//! `stackmend undo`.

use std::path::Path;

use clap::ArgMatches;

use crate::cli::args::{Backups, LIVE, Output, Sources};
use crate::cli::delivery::{import_command, tell_backups, warn_of_pending};
use crate::cli::output::doc::Tone;
use crate::cli::output::report::{Exit, Report};
use crate::cli::prompt::consent;
use crate::cli::proof;
use crate::cli::subject::Subject;
use crate::cli::terminal::working;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::input::Input;
use crate::store::backups::Original;
use crate::store::file::Target;
use crate::store::journal::{Entry, History};
use crate::store::{Intent, MOVE_IN, Store};
use crate::words::count;

/// Take back the last edit, or several
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend undo [OPTIONS] <STATE>",
    after_help = "Examples:
  stackmend undo state.json
  stackmend undo --stack dev --to 3"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Restore the state from before this entry of `history`; an undo's own entry redoes
    #[arg(long, value_name = "ID")]
    to: Option<u64>,
    /// Undo although the state changed since; it is backed up first
    #[arg(long)]
    force: bool,
    /// Import without asking
    #[arg(short, long, help_heading = LIVE)]
    yes: bool,
    #[command(flatten)]
    backups: Backups,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [subject] = self.sources.exactly(matches)?;
        let report = Report::of(&subject).with(|report| match &subject {
            Subject::File(path) => working("Restoring", || self.file(report, path)),
            Subject::Stack(_) => self.stack(report, &subject),
            Subject::Stdin => Err(Error::refused("what went through a pipe cannot be undone here").hint(
                "`stackmend history - --json` names each backup; import one with `pulumi stack import --file BACKUP`.",
            )),
        });
        Ok(self.output.printer().print(&report))
    }

    /// The entry to take back, unless `has_changed` since the edit that the state should still be.
    fn choose<'h>(
        &self,
        history: &'h History,
        name: &str,
        has_changed: impl FnOnce(&Entry) -> bool,
    ) -> Result<&'h Entry> {
        let entry = history.to_undo(self.to).map_err(|error| error.at(name))?;
        let expected = history
            .latest()
            .filter(|_| self.to.is_some())
            .unwrap_or(entry);
        if !self.force && has_changed(expected) {
            return Err(Error::refused(format!(
                "{name} changed since entry {}, and an undo would take those changes back too",
                expected.id
            ))
            .hint("To undo anyway, pass --force; what it holds now is backed up first."));
        }
        Ok(entry)
    }

    fn file(&self, report: &mut Report, path: &Path) -> Result<()> {
        let target = Target::new(path, self.backups.backup_dir.as_deref())?;
        let now = target.contents()?;
        let current = now.as_ref().map(Input::sha256);
        let history = target.store.history(current)?;
        let entry = self.choose(&history, &report.name, |expected| {
            current != Some(&expected.after)
        })?;
        let backup = Input::opaque(target.store.read_backup(entry.starting_point())?);
        let (before, restored) = (
            now.as_ref().map(Original::of_file),
            Original::of_file(&backup),
        );
        let intent = Intent {
            command: "undo",
            restores: Some(entry.id),
            ..Intent::default()
        };
        let receipt = target
            .prepare(
                before.unwrap_or(restored),
                before,
                &[restored.input.bytes()],
            )?
            .commit(&intent)?;
        report.doc.labelled(
            0,
            Tone::Good,
            "Done:",
            format!("Restored {} to {}.", report.name, describe(entry)),
        );
        tell_backups(report, &receipt);
        warn_of_move(report, entry);
        if let Some(state) = State::from_bytes(backup.bytes().to_vec())
            .ok()
            .filter(|state| state.foreign_form().is_none())
        {
            // A state without resources does not say whose it is, but the one that it replaced does.
            let replaced = now
                .filter(|_| state.resources.is_empty())
                .and_then(|now| State::from_bytes(now.bytes().to_vec()).ok());
            let effect = if state.resources.is_empty() {
                " It has no resources, so it empties that stack."
            } else {
                ""
            };
            report.doc.say(
                0,
                format!("If you had imported the edit, import this too.{effect}"),
            );
            report
                .doc
                .command(2, import_command(path, replaced.as_ref().unwrap_or(&state)));
        }
        Ok(())
    }

    fn stack(&self, report: &mut Report, subject: &Subject) -> Result<()> {
        let loaded = subject.load()?;
        let Some(stack) = loaded.subject.stack() else {
            return Ok(());
        };
        let store = working("Asking Pulumi which stack this is", || {
            Store::of_stack(stack, self.backups.backup_dir.as_deref())
        })?;
        let history = store.history(Some(loaded.state.input.sha256()))?;
        let entry = self.choose(&history, &report.name, |expected| {
            store.changed_since(expected, &loaded.state)
        })?;
        let backup = State::from_bytes(store.read_backup(entry.starting_point())?)?;
        report.introduce(&loaded.state);
        report.doc.say(
            0,
            format!(
                "The undo imports {}, with {}.",
                describe(entry),
                count(backup.resources.len(), "resource")
            ),
        );
        warn_of_pending(report, &loaded.state);
        warn_of_move(report, entry);
        if !backup.pending.is_empty() {
            let text = format!(
                "The backup has {}, which no import can bring back.",
                count(backup.pending.len(), "pending operation")
            );
            report.doc.labelled(0, Tone::Warn, "warning:", text);
        }
        self.output.printer().flush(report);
        consent(self.yes, &format!("Import into {}?", report.name))?;
        let receipt = proof::restore(
            stack,
            &store,
            &loaded.state,
            entry.id,
            entry.starting_point(),
        )?;
        report.doc.labelled(
            0,
            Tone::Good,
            "Done:",
            format!("Restored {}, and read it back.", report.name),
        );
        tell_backups(report, &receipt);
        Ok(())
    }
}

fn warn_of_move(report: &mut Report, entry: &Entry) {
    if entry.command == MOVE_IN {
        let text = "This takes moved resources out of their destination. Unless the source has them, or is undone too, they are in neither stack.";
        report.doc.labelled(0, Tone::Warn, "warning:", text);
    }
}

fn describe(entry: &Entry) -> String {
    let what = [entry.command.as_str(), &entry.recipes.join(", ")].join(" ");
    format!(
        "the state from before entry {} ({}, {})",
        entry.id,
        what.trim(),
        entry.time
    )
}
