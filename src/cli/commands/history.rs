//! `stackmend history`.

use std::collections::{BTreeSet, HashSet};

use clap::ArgMatches;
use serde_json::json;

use crate::cli::args::{Backups, Output, Sources};
use crate::cli::output::doc::Tone;
use crate::cli::output::report::{Exit, Report};
use crate::cli::output::values::size;
use crate::cli::subject::Subject;
use crate::cli::terminal::working;
use crate::error::Result;
use crate::store::Store;
use crate::store::file::Target;
use crate::store::journal::{Entry, History};
use crate::words::count;

/// List past edits and their backups, and prune those
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend history [OPTIONS] <STATE>",
    after_help = "Examples:
  stackmend history state.json
  stackmend history --stack dev --prune 5"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Delete the backups of all but the last KEEP edits
    #[arg(long, value_name = "KEEP")]
    prune: Option<usize>,
    #[command(flatten)]
    backups: Backups,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [subject] = self.sources.exactly(matches)?;
        let report = Report::of(&subject).with(|report| {
            let (store, current) = self.locate(&subject)?;
            let history = store.history(current.as_deref())?;
            report.doc.heading(format!(
                "{}: {} on record",
                report.name,
                count(history.entries.len(), "edit")
            ));
            if let Some(keep) = self.prune.filter(|_| !history.entries.is_empty()) {
                let freed = store.prune(keep)?;
                report.doc.say(
                    0,
                    format!(
                        "Deleted {}, {}.",
                        count(freed.len(), "backup"),
                        size(freed.iter().sum())
                    ),
                );
                report.set("pruned", &freed.len());
            }
            list(report, &store, &history);
            Ok(())
        });
        Ok(self.output.printer().print(&report))
    }

    /// The subject's store, and the hash of what it holds now.
    fn locate(&self, subject: &Subject) -> Result<(Store, Option<String>)> {
        let folder = self.backups.backup_dir.as_deref();
        match subject {
            Subject::Stdin => Ok((Store::of_pipe(folder), None)),
            Subject::Stack(stack) => working("Asking Pulumi", || {
                Ok((
                    Store::of_stack(stack, folder)?,
                    Some(stack.export()?.input.sha256().to_owned()),
                ))
            }),
            Subject::File(path) => {
                let target = Target::new(path, folder)?;
                let current = working("Reading", || target.contents())?
                    .map(|contents| contents.sha256().to_owned());
                if current.is_none() && target.store.history(None)?.entries.is_empty() {
                    subject.read()?;
                }
                Ok((target.store, current))
            }
        }
    }
}

fn list(report: &mut Report, store: &Store, history: &History) {
    let in_effect: HashSet<u64> = history.in_effect().iter().map(|entry| entry.id).collect();
    let status = |entry: &Entry| match entry.landed {
        Some(false) => "not written",
        _ if in_effect.contains(&entry.id) || entry.restores.is_some() => "done",
        _ => "undone",
    };
    let mut rows = Vec::new();
    report.doc.gap();
    for entry in &history.entries {
        let (hash, what) = (
            entry.starting_point(),
            entry
                .restores
                .map_or(entry.recipes.join(", "), |id| format!("to before {id}")),
        );
        let (bytes, plaintext) = (
            store.backup_size(hash),
            entry.plaintext.iter().any(|other| other == hash),
        );
        let state = Some(status(entry))
            .filter(|status| *status != "done")
            .map(|status| format!("  ({status})"))
            .unwrap_or_default();
        let head = [
            (Tone::Strong, format!("{:>3}", entry.id)),
            (
                Tone::Plain,
                format!("  {}  {} {what}", entry.time, entry.command),
            ),
            (Tone::Warn, state),
        ];
        report.doc.line(0, head);
        let backup = bytes.map_or("the backup is gone".to_owned(), |bytes| {
            format!("backup {}…, {}", &hash[..12], size(bytes))
        });
        report.doc.line(
            5,
            [
                (Tone::Dim, backup.as_str()),
                (
                    Tone::Warn,
                    if plaintext && bytes.is_some() {
                        ", holds plaintext secrets"
                    } else {
                        ""
                    },
                ),
            ],
        );
        rows.push(json!({
            "id": entry.id, "time": entry.time, "command": entry.command, "recipes": entry.recipes, "status": status(entry),
            "restores": entry.restores, "before": hash, "after": entry.after,
            "backup": bytes.map(|_| store.backup_path(hash).to_string_lossy().into_owned()), "size": bytes, "plaintext": plaintext,
        }));
    }
    let hashes: BTreeSet<&str> = history
        .entries
        .iter()
        .flat_map(Entry::backups)
        .filter(|hash| store.backup_size(hash).is_some())
        .collect();
    let total: u64 = hashes
        .iter()
        .filter_map(|hash| store.backup_size(hash))
        .sum();
    let open = hashes
        .iter()
        .filter(|hash| {
            history
                .entries
                .iter()
                .any(|entry| entry.plaintext.iter().any(|other| other == *hash))
        })
        .count();
    report.doc.gap();
    if !history.entries.is_empty() {
        let secrets = if open > 0 {
            format!(", {open} with plaintext secrets")
        } else {
            String::new()
        };
        report.doc.say(
            0,
            format!(
                "{} in {}: {}{secrets}.",
                count(hashes.len(), "backup"),
                store.folder.display(),
                size(total)
            ),
        );
        let hint = "`stackmend undo STATE` goes back one edit, and `--to ID` to before that one. `--prune KEEP` here deletes older backups.";
        report
            .doc
            .labelled(0, Tone::Note, "hint:", report.personal(hint));
    }
    if !history.torn.is_empty() {
        let text = format!(
            "{} of the journal could not be read, from line {}. A run that is killed before its write leaves one; the rest is whole.",
            count(history.torn.len(), "line"),
            history.torn[0]
        );
        report.doc.labelled(0, Tone::Warn, "warning:", text);
    }
    report.set("entries", &rows);
    report.set("backup_bytes", &total);
}
