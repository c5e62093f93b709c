//! `stackmend history`.

use clap::ArgMatches;

use crate::cli::args::{BackupArgs, FormatArgs, SourceArgs};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::values::size;
use crate::cli::output::view::{Exit, View};
use crate::error::Result;
use crate::prose::prose;
use crate::state::urn::Urn;
use crate::words::count;
use crate::workflow::commands::history::{EntryReport, EntryStatus, HistoryReport, history};
use crate::workflow::report::{Report, Subject};

/// List past edits and their backups, and prune those
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend history [OPTIONS] [STATE]",
    after_help = "Examples:
  stackmend history state.json
  stackmend history --stack dev --prune 5"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Delete the backups of all but the last KEEP edits
    #[arg(long, value_name = "KEEP")]
    prune: Option<usize>,
    #[command(flatten)]
    backups: BackupArgs,
    #[command(flatten)]
    form: FormatArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let report = Report::of(
            &source,
            history(self.backups.context(), &source, self.prune),
        );
        Ok(self.form.printer().print(&report))
    }
}

impl View for HistoryReport {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        doc.heading(format!(
            "{}: {} on record",
            subject.name,
            count(self.entries.len(), "edit")
        ));
        if let Some(pruned) = self.pruned {
            doc.say(
                0,
                format!(
                    "Deleted {}, {}.",
                    count(pruned, "backup"),
                    size(self.pruned_bytes)
                ),
            );
        }
        doc.gap();
        for entry in &self.entries {
            describe_entry(doc, entry);
        }
        doc.gap();
        if !self.entries.is_empty() {
            let secrets = match self.plaintext_backups {
                0 => String::new(),
                backups => format!(", {backups} with plaintext secrets"),
            };
            doc.say(
                0,
                format!(
                    "{} in {}: {}{secrets}.",
                    count(self.backups, "backup"),
                    self.folder.display(),
                    size(self.backup_bytes)
                ),
            );
            let undo = subject.command("undo");
            doc.hint(
                0,
                prose!(
                    "{} goes back one edit, and `--to ID` to before that one. `--prune \
                     KEEP` here deletes older backups.",
                    undo
                ),
            );
        }
        if let Some(warning) = &self.warning {
            doc.warning(0, warning);
        }
    }
}

fn describe_entry(doc: &mut Doc, entry: &EntryReport) {
    let what = match entry.restores {
        Some(id) => format!("to before {id}"),
        None if entry.recipes == [entry.command.as_str()] => String::new(),
        None => entry.recipes.join(", "),
    };
    let status = match entry.status {
        EntryStatus::Done => "",
        EntryStatus::Undone => "  (undone)",
        EntryStatus::NotWritten => "  (not written)",
    };
    let id = format!("{:>3}", entry.id);
    let user = entry
        .user
        .as_ref()
        .map(|user| format!("{user}  "))
        .unwrap_or_default();
    let edit = format!("  {}  {user}{} {what}", entry.time, entry.command);
    doc.line(
        0,
        [
            (Tone::Strong, id.as_str()),
            (Tone::Plain, edit.trim_end()),
            (Tone::Warn, status),
        ],
    );
    let names: Vec<String> = entry
        .resources
        .iter()
        .take(4)
        .map(|urn| Urn::new(urn.as_str()).name().to_owned())
        .collect();
    match entry
        .resource_count
        .unwrap_or_default()
        .saturating_sub(names.len())
    {
        _ if names.is_empty() => {}
        0 => doc.line(5, [(Tone::Plain, names.join(", "))]),
        rest => doc.line(
            5,
            [(
                Tone::Plain,
                format!("{}, and {rest} more", names.join(", ")),
            )],
        ),
    }
    let Some(bytes) = entry.size else {
        return doc.line(5, [(Tone::Dim, "the backup is gone")]);
    };
    let backup = format!("backup {:.12}…, {}", entry.before, size(bytes));
    let plaintext = if entry.plaintext {
        ", holds plaintext secrets"
    } else {
        ""
    };
    doc.line(5, [(Tone::Dim, backup.as_str()), (Tone::Warn, plaintext)]);
}
